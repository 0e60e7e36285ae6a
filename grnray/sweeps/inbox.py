"""Where a sweep's tasks write their results if they see its folder, for the driver to rename."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from grnray.storage.location import Content, Location
from grnray.storage.staging import STAGING

_INBOXES = ".grnray-inbox"


class Inbox(NamedTuple):
    path: Path
    """Its name is random, so a process that sees it has the very same disk as the driver."""

    def put(self, files: Mapping[str, Content]) -> Location | None:
        """A new folder with these files. None if that fails, or the driver would not own it."""
        staged = self.path / f"{secrets.token_hex(8)}{STAGING}"
        with suppress(OSError):
            staged.mkdir()
            if staged.stat().st_uid == self.path.stat().st_uid:
                for name, content in files.items():
                    with (staged / name).open("xb") as file:  # nobody looks before the renaming
                        file.write(content)
                        file.flush()
                        os.fsync(file.fileno())
                return Location(staged)
        with suppress(OSError):
            Location(staged).delete()
        return None


@contextmanager
def open_inbox(sweep: Location) -> Iterator[Inbox | None]:
    """The caller holds the sweep's lock. A bucket has none, since it cannot rename a folder."""
    if not sweep.local:
        yield None
        return
    (path := sweep.local.absolute() / _INBOXES / secrets.token_hex(8)).mkdir(parents=True)
    try:
        yield Inbox(path)
    finally:
        with suppress(OSError):  # a task is still writing, and the next sweep clears it
            Location(path.parent).delete()
