"""Small pieces of linear algebra, as loops: they compile and start far faster than NumPy's."""

from collections.abc import Callable
from typing import cast

import numpy as np

from grnray.data.arrays import Array
from grnray.jit.compiled import kernel, vector_kernel

_STRIDE = 64

any_int = cast(Callable[[int], int], np.int64)
"""Hides a constant from numba, which would compile the kernel that takes it once more for it."""


@vector_kernel
def dot(a: Array, b: Array) -> float:
    total = 0.0
    for t in range(len(a)):
        total += a[t] * b[t]
    return total


@vector_kernel
def span(row: Array) -> tuple[int, int]:
    """The start and the stop of a stretch outside which a row is 0."""
    first, stop = 0, len(row)
    while stop - first > _STRIDE and not dot(row[first : first + _STRIDE], row[first:]):
        first += _STRIDE
    while stop - first > _STRIDE and not dot(row[stop - _STRIDE : stop], row[stop - _STRIDE :]):
        stop -= _STRIDE
    return first, stop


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


@vector_kernel
def single(rows: Array) -> Array:
    """The same as float32."""
    narrow = np.empty((len(rows), rows.shape[1]), np.float32)
    for i in range(len(rows)):
        for t in range(rows.shape[1]):
            narrow[i, t] = rows[i, t]
    return narrow


@vector_kernel
def transposed(rows: Array) -> Array:
    """[point, row] as float32: the layout in which many inputs are tried at once."""
    across = np.empty((rows.shape[1], len(rows)), np.float32)
    for start in range(0, len(rows), 16):
        for t in range(rows.shape[1]):
            for c in range(start, min(start + 16, len(rows))):
                across[t, c] = rows[c, t]
    return across
