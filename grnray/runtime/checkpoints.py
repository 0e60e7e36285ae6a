"""Finished pieces of work, kept in a folder while a run goes on."""

import re
import secrets
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from grnray.runtime.backend import LostError
from grnray.runtime.checkpoint_files import Slot, bucket_access, decoded
from grnray.runtime.packing import Packed
from grnray.storage.location import PARTIAL, Location

_NAME = re.compile(r"[\w-]*-[0-9a-f]{16}-\w+\.arrows|\.running-[0-9a-f]{16}")
_BACKLOG = 64
_BYTES_PER_SECOND, _BURST_SECONDS = 4e6, 16
"""Islands can make states far faster than this. Writing them all here would slow the run."""


def remove_checkpoints(folder: Location) -> None:
    """Delete the checkpoints, and their folder unless it holds something else."""
    files = folder.list() if folder.is_dir() else None
    ours = [one for one in files or () if _NAME.fullmatch(one.name) or PARTIAL.fullmatch(one.name)]
    for one in [folder] if ours == files else ours:
        one.delete()


class Checkpoints:
    """Gives workers a `slot` to write to, and writes in the background what they do not.

    Without a folder nothing is kept.
    """

    def __init__(self, folder: Location | None) -> None:
        self._folder = Location(folder.local.absolute()) if folder and folder.local else folder
        self._present = {one.name for one in folder.list()} if folder else set()
        self._writers = ThreadPoolExecutor(4, "checkpoints")
        self._writing: deque[Future[None]] = deque()
        self._last: dict[str, Future[None]] = {}
        self._paid_until = 0.0
        self._marker: Location | None = None
        self._access = bucket_access()
        self.damaged = 0

    def load(self, name: str) -> dict[str, Packed] | None:
        if not self._folder or f"{name}.arrows" not in self._present:
            return None
        saved = decoded((self._folder / f"{name}.arrows").read_bytes())
        self.damaged += saved is None
        return saved

    def slot(self, name: str, needs: str = "") -> Slot | None:
        """None if the checkpoint has to wait for another, as `save` explains."""
        if not (self._folder and all(write.done() for write in self._earlier(name, needs))):
            return None
        if not self._marker:
            self._marker = self._folder / f".running-{secrets.token_hex(8)}"
            self._marker.write_bytes(b"")
        return Slot(self._folder / f"{name}.arrows", self._marker, self._access)

    def note(self, name: str) -> None:
        """A worker has written it."""
        self._present.add(f"{name}.arrows")

    def save(self, name: str, fetch: Callable[[], bytes | None], needs: str = "") -> None:
        """Write what `fetch` returns, if no worker has. Raises the error of an earlier write.

        It lands only after its own predecessor, and after the checkpoint that it `needs`: without
        that one it would be of no use, and would have replaced one that is. Those that need one
        come a whole epoch at a time, so they do not wait for room: their caller heeds `behind`.
        """
        if self._folder:
            self.flush(leave=len(self._writing) if needs else _BACKLOG)
            file, earlier = self._folder / f"{name}.arrows", self._earlier(name, needs)
            self._last[name] = self._writers.submit(self._write, file, fetch, earlier)
            self._writing.append(self._last[name])

    @property
    def wanted(self) -> bool:
        return self._folder is not None

    @property
    def behind(self) -> bool:
        """Whether work finishes faster than it can be written, or than is worth writing."""
        waiting = sum(not write.done() for write in self._writing)
        return waiting >= _BACKLOG // 2 or self._paid_until > time.monotonic() + _BURST_SECONDS

    def flush(self, leave: int = 0) -> None:
        while self._writing and (len(self._writing) > leave or self._writing[0].done()):
            self._writing.popleft().result()

    def close(self) -> None:
        """Finish the writes that are under way, and bar the workers from starting any more."""
        self._writers.shutdown()
        if self._marker:
            with suppress(OSError):
                self._marker.delete()

    def _earlier(self, *names: str) -> list[Future[None]]:
        return [self._last[name] for name in names if name in self._last]

    def _write(
        self, file: Location, fetch: Callable[[], bytes | None], earlier: list[Future[None]]
    ) -> None:
        with suppress(LostError):  # the scheduler meets the same loss, and repeats the work
            if (content := fetch()) is not None:
                cost = len(content) / _BYTES_PER_SECOND
                self._paid_until = max(self._paid_until, time.monotonic()) + cost
                for write in earlier:  # writers start in order, so these are under way or done
                    write.result()
                file.write_bytes(content)
            self._present.add(file.name)
