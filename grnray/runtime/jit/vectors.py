"""Small pieces of linear algebra, as loops: they compile and start far faster than NumPy's."""

from collections.abc import Callable
from typing import cast

import numpy as np

from grnray.data.arrays import Array
from grnray.runtime.jit.arithmetic import LANES, fma, sum_in_lanes
from grnray.runtime.jit.compiled import kernel

_STRIDE, _LOCAL = 64, 8

any_int = cast(Callable[[int], int], np.int64)
"""Hides a constant from numba, which would compile the kernel that takes it once more for it."""


@kernel
def dot(a: Array, b: Array) -> float:
    """Both are contiguous and of one type, and `b` is at least as long."""
    whole = len(a) - len(a) % LANES
    result = sum_in_lanes((a, b), whole) if whole else 0.0
    for t in range(whole, len(a)):
        result = fma(a[np.uint64(t)], b[np.uint64(t)], result)
    return result


@kernel
def sum_of(a: Array) -> float:
    whole = len(a) - len(a) % LANES
    result = sum_in_lanes((a,), whole) if whole else 0.0
    for t in range(whole, len(a)):
        result += a[np.uint64(t)]
    return result


@kernel
def span(row: Array) -> tuple[int, int]:
    """The start and the stop of a stretch outside which a row is 0."""
    first, stop = 0, len(row)
    while stop - first > _STRIDE and not dot(row[first : first + _STRIDE], row[first:]):
        first += _STRIDE
    while stop - first > _STRIDE and not dot(row[stop - _STRIDE : stop], row[stop - _STRIDE :]):
        stop -= _STRIDE
    return first, stop


@kernel
def local_span(row: Array) -> tuple[int, int]:
    """The `span` if it is a small part of the row, as for a push among many series. Else all."""
    first, stop = span(row)
    return (first, stop) if _LOCAL * (stop - first + _STRIDE) < len(row) else (0, len(row))


@kernel
def cholesky(gram: Array, order: Array) -> Array:
    """The lower factor of `gram` with its rows and columns in `order`."""
    lower = np.zeros((len(order), len(order)))
    for i in range(len(order)):
        for j in range(i + 1):
            rest = gram[order[i], order[j]]
            for m in range(j):
                rest -= lower[i, m] * lower[j, m]
            if j < i:
                lower[i, j] = rest / lower[j, j]
            else:  # collinear inputs leave nothing but rounding error here
                lower[i, i] = np.sqrt(max(rest, 1e-15 * gram[order[i], order[i]]))
    return lower


@kernel
def multiply(vector: Array, matrix: Array, out: Array) -> None:
    """`vector @ matrix` in single precision."""
    out[:] = 0
    for t in range(0, len(vector), 2):  # two rows at a time halve the stores
        one, two = matrix[t], matrix[min(t + 1, len(vector) - 1)]
        a, b = np.float32(vector[t]), np.float32(vector[t + 1] if t + 1 < len(vector) else 0)
        for j in range(len(out)):
            out[j] = fma(a, one[j], fma(b, two[j], out[j]))


@kernel
def single(rows: Array) -> Array:
    """The same as float32."""
    narrow = np.empty((len(rows), rows.shape[1]), np.float32)
    for i in range(len(rows)):
        for t in range(rows.shape[1]):
            narrow[i, t] = rows[i, t]
    return narrow


@kernel
def transposed(rows: Array) -> Array:
    """[point, row] as float32: the layout in which many inputs are tried at once."""
    across = np.empty((rows.shape[1], len(rows)), np.float32)
    for first in range(0, len(across), _STRIDE):  # in tiles, which stay in the cache
        for start in range(0, len(rows), 16):
            tile = rows[start : start + 16]
            for t in range(first, min(first + _STRIDE, len(across))):
                out = across[t, start : start + 16]
                for c in range(len(out)):
                    out[c] = tile[c, t]
    return across
