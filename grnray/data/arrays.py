"""Named arrays: the one form in which numbers reach workers, checkpoints and result folders."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = Mapping[str, Array]


def to_arrow(arrays: Arrays) -> pa.Table:
    """Wrap numeric arrays, without copying them, in a table of one row and a column each."""
    fields, columns = [], []
    for name, array in arrays.items():
        flat = np.ascontiguousarray(array).reshape(-1)
        if flat.dtype.kind == "b":  # Arrow would pack booleans into bits, which needs a copy
            flat = flat.view(np.uint8)
        elif flat.dtype.kind == "c":
            flat = flat.view(flat.real.dtype)
        kind = pa.from_numpy_dtype(flat.dtype)
        values = pa.Array.from_buffers(kind, len(flat), [None, pa.py_buffer(flat)])
        field, offsets = _column(name, np.shape(array), array.dtype, kind, len(flat))
        fields.append(field)
        columns.append(pa.Array.from_buffers(field.type, 1, [None, offsets], children=[values]))
    return pa.Table.from_arrays(columns, schema=pa.schema(fields))


@lru_cache(1024)
def _column(
    name: str, shape: tuple[int, ...], dtype: np.dtype[Any], kind: pa.DataType, size: int
) -> tuple[pa.Field, pa.Buffer]:
    """Its field, and the offsets of its one list."""
    layout = {"shape": json.dumps(shape), "dtype": dtype.name}
    return pa.field(name, pa.large_list(kind), metadata=layout), pa.py_buffer(
        np.array([0, size], np.int64)
    )


def from_arrow(table: pa.Table) -> dict[str, Array]:
    """Return read-only views of the arrays that `to_arrow` wrapped."""
    return {
        field.name: column.chunk(0)
        .values.to_numpy(zero_copy_only=True)
        .view(field.metadata[b"dtype"].decode())
        .reshape(json.loads(field.metadata[b"shape"]))
        for field, column in zip(table.schema, table.columns, strict=True)
    }


def opened(file: bytes) -> pa.Table:
    """The table in an Arrow file. It is checked, since the file may be anybody's."""
    table = pa.ipc.open_file(file).read_all()
    table.validate(full=True)
    return table


def stream(seed: int, *keys: int) -> np.random.Generator:
    """The random stream of one piece of work, whoever runs it and whenever."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=keys))


def frozen(array: Array) -> Array:
    """A read-only view, as workers get: a kernel is compiled anew for arrays that are not."""
    view = np.asarray(array, order="C").view()
    view.flags.writeable = False
    return view


def row_means(values: Array, unmeasured: float = np.nan) -> Array:
    """[row]: the mean of the values that are there, or `unmeasured` if there is none."""
    seen = np.isfinite(values).sum(axis=1)
    return np.where(seen > 0, np.nansum(values, axis=1) / np.maximum(seen, 1), unmeasured)


def joined(parts: Sequence[Arrays]) -> dict[str, Array]:
    """Concatenate the arrays of each name along their first axis."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def section(arrays: Arrays, prefix: str) -> dict[str, Array]:
    """The arrays that are named `prefix.name`, by their name."""
    start = f"{prefix}."
    return {key.removeprefix(start): one for key, one in arrays.items() if key.startswith(start)}
