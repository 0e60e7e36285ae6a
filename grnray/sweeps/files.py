"""A data set's files, which travel to its runs' tasks if they are small."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from grnray import __version__
from grnray.errors import InputError
from grnray.inputs.readers.containers import MATRIX
from grnray.run.early import LARGE_BYTES
from grnray.storage.location import Location


class Files(NamedTuple):
    parts: Mapping[str, Location]
    origin: str | None
    """Where an organism's files come from, if not from their repositories."""
    checksum: str | None = None
    """Only if the parts carry their content, so that any node can read them. See `RECIPE`."""

    def carried(self, protocol: Any) -> "Files":
        """With their content, and a checksum that also covers the `protocol` of their use.

        Large files, folders and a matrix whose names stand beside it are left to the driver. So is
        a file that cannot be read, which the readers explain.
        """
        with suppress(OSError, InputError):
            sizes = [0 if MATRIX.fullmatch(one.name) else one.size() for one in self.parts.values()]
            if all(sizes) and sum(sizes) < LARGE_BYTES:
                read = {part: one.read_bytes() for part, one in self.parts.items()}
                digests = {part: _digest(content) for part, content in read.items()}
                whole = json.dumps([__version__, protocol, digests], sort_keys=True).encode()
                parts = {part: Location(str(self.parts[part]), read[part]) for part in read}
                return Files(parts, None, _digest(whole))
        return self


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
