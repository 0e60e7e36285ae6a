"""Where a peer's run is kept."""

from contextlib import suppress
from typing import Any

from grnray.analysis.ranked_list import RankedList
from grnray.errors import InputError
from grnray.storage.location import Location

LOG = "log.txt"


def finished(folder: Location, identity: dict[str, Any], overwrite: bool) -> bool:
    """Whether this run's ranking is there. Raises `InputError` if that of other inputs is."""
    if overwrite:
        return False
    theirs: dict[str, Any] = {}
    with suppress(InputError):
        theirs = RankedList.read(folder).run
    differing = [key for key in ("code", "inputs", "max_edges") if theirs.get(key) != identity[key]]
    if theirs and set(differing) - {"code"}:
        raise InputError(
            f"{folder} holds another run: its inputs or max_edges differ. "
            "Choose another -o, or replace that run with --overwrite."
        )
    return not differing


def keep_log(folder: Location, log: bytes) -> None:
    """That of the last attempt, if it printed anything."""
    if log:
        (folder / LOG).write_bytes(log)
    else:
        (folder / LOG).delete()
