"""Arrays whose rows are compressed where they are computed, and joined without decompressing."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from grnray.data.arrays import Array


class Frames(NamedTuple):
    """Some rows of an array, as Zstandard frames. Those of several shards may be `gathered`."""

    content: Array
    """As uint8."""
    places: Array
    """[frame, 3]: its first row in the whole array, its number of rows, and its bytes."""
    empty: Array
    """The array without any row."""

    @classmethod
    def of(cls, values: Array, rows: Array) -> Self:
        """A frame for each stretch of consecutive `rows`."""
        cuts = np.flatnonzero(np.diff(rows) != 1) + 1
        frames = [compressed(one) for one in np.split(values, cuts)]
        places = [(one[0], len(one)) for one in np.split(rows, cuts)]
        content = np.frombuffer(b"".join(frames), np.uint8)
        return cls(content, np.column_stack([places, [*map(len, frames)]]), values[:0])

    @property
    def shape(self) -> tuple[int, ...]:
        return int(self.places[:, 1].sum()), *self.empty.shape[1:]

    def joined(self) -> bytes:
        """Frames in a row decompress as one (RFC 8878, section 3.1), so this is the whole array."""
        first, _, sizes = self.places.T
        frames = np.split(self.content, sizes.cumsum()[:-1])
        return b"".join(frames[one].data for one in np.argsort(first))


def compressed(values: Array) -> bytes:
    return bytes(pa.compress(values.tobytes(), "zstd"))
