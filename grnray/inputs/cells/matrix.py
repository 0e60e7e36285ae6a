"""A matrix of cells and genes that is only ever seen in sparse pieces."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from grnray.data.arrays import Array

PIECE = 4_000_000
"""About how many stored values a piece has."""


class Piece(NamedTuple):
    """Either all genes of some cells, or all cells of some genes."""

    cells: slice
    genes: slice
    values: sparse.csr_array


class Moments(NamedTuple):
    """[group, gene]."""

    mean: Array
    variance: Array


@dataclass(frozen=True, eq=False)
class CellMatrix:
    """[cell, gene]. Each call of `pieces` goes through it once, in order."""

    shape: tuple[int, int]
    pieces: Callable[[], Iterator[Piece]]

    @classmethod
    def of(cls, values: Array | sparse.csr_array) -> Self:
        """A matrix in memory."""
        cells, genes = values.shape

        def pieces() -> Iterator[Piece]:
            for rows in spans(cells, values.size):
                yield Piece(rows, slice(0, genes), sparse.csr_array(values[rows], dtype=np.float32))

        return cls((cells, genes), pieces)

    def mapped(self, change: Callable[[Array, Array, Array], Array]) -> Self:
        """With `change(values, their cells, their genes)` in place of the values that aren't 0."""

        def pieces() -> Iterator[Piece]:
            for cells, genes, old in self.pieces():
                rows = np.repeat(np.arange(cells.start, cells.stop), np.diff(old.indptr))
                data = change(old.data, rows, old.indices + genes.start).astype(np.float32)
                new = sparse.csr_array((data, old.indices, old.indptr), old.shape)
                yield Piece(cells, genes, new)

        return type(self)(self.shape, pieces)

    def take(self, genes: Array) -> sparse.csr_array:
        """[cell, gene] for these genes, in their order."""
        wanted, places = np.unique(genes, return_inverse=True)
        parts = [
            values[:, wanted[(wanted >= span.start) & (wanted < span.stop)] - span.start]
            for _, span, values in self.pieces()
        ]
        stack = sparse.hstack if parts[0].shape[0] == self.shape[0] else sparse.vstack
        taken = sparse.csr_array(stack(parts, format="csr"))
        return taken if np.array_equal(wanted, genes) else taken[:, places]

    def totals(self, genes: Array) -> Array:
        """[cell]: the sum over the genes that the mask marks."""
        totals = np.zeros(self.shape[0])
        for cells, span, values in self.mapped(lambda x, *_: np.nan_to_num(x)).pieces():
            totals[cells] += values @ genes[span].astype(float)
        return totals

    def moments(self, group: Array) -> Moments:
        """Within each group [cell]. Those of group -1 are left out."""
        members = indicator(group)
        first, second = np.zeros((2, members.shape[0], self.shape[1]))
        for cells, genes, values in self.pieces():
            # With rows on the left too, SciPy need not transpose the piece.
            own, exact = members[:, cells].tocsr(), values.astype(np.float64)
            first[:, genes] += (own @ exact).toarray()
            exact.data **= 2
            second[:, genes] += (own @ exact).toarray()
        sizes = np.maximum(members.sum(axis=1), 1)[:, None]
        return Moments(first / sizes, np.maximum(second / sizes - (first / sizes) ** 2, 0))


def spans(length: int, stored: int) -> list[slice]:
    """Cut an axis so that a matrix with so many stored values falls into pieces."""
    size = max(1, length * PIECE // max(stored, 1))
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def indicator(group: Array) -> sparse.csc_array:
    """[group, member]: 1 where the member belongs. Group -1 has no row."""
    members = np.flatnonzero(group >= 0)
    entries = np.ones(len(members)), (group[members], members)
    return sparse.csc_array(entries, shape=(group.max() + 1, len(group)))


def group_means(values: Array, group: Array) -> Array:
    """[group, column] of dense values [member, column]."""
    members = indicator(group)
    return members @ values / np.maximum(members.sum(axis=1), 1)[:, None]
