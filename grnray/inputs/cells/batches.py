"""Each gene's offset in each batch, as far as like cells in different batches show it.

This is least squares for level = group + batch, as in limma's removeBatchEffect. The offsets are
taken off wherever levels are averaged or made dense, so that the matrix itself stays sparse.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from grnray.data.arrays import Array
from grnray.inputs.cells.matrix import CellMatrix, indicator


class Batches(NamedTuple):
    batch: Array
    """[cell]: a number."""
    group: Array
    """[cell]: a number shared by those that should be alike, or -1 for one that is not used."""
    counts: Array
    """[group, batch]: N, the numbers of cells."""
    inverse: Array
    """[batch, batch]: that of diag(batch sizes) − N' diag(group sizes)⁻¹ N, where it has one."""

    @classmethod
    def of(cls, batch: Array, group: Array) -> Self:
        counts = (indicator(group) @ indicator(batch).T).toarray()
        information = np.diag(counts.sum(axis=0)) - counts.T / counts.sum(axis=1) @ counts
        sizes, axes = np.linalg.eigh(information)
        shown = sizes > 1  # a contrast needs more than one cell's worth of evidence
        return cls(batch, group, counts, axes[:, shown] / sizes[shown] @ axes[:, shown].T)

    @property
    def are_shown(self) -> bool:
        return bool(self.inverse.any())

    def offsets(self, levels: CellMatrix) -> Array:
        """[batch, gene], with a mean of 0 over the cells."""
        sums = np.zeros((len(self.inverse), levels.shape[1]))
        if not self.are_shown:
            return sums
        sizes = self.counts.sum(axis=0)
        means = levels.moments(np.where(self.group < 0, -1, self.batch)).mean
        sums[: len(means)] = sizes[: len(means), None] * means
        offsets = self.inverse @ (sums - self.counts.T @ levels.moments(self.group).mean)
        return np.asarray(offsets - np.average(offsets, axis=0, weights=sizes))

    def shares(self, sample: Array) -> sparse.csr_array:
        """[sample, batch]: the share of its cells."""
        counts = indicator(sample) @ indicator(self.batch).T
        return sparse.csr_array(counts / counts.sum(axis=1)[:, None])
