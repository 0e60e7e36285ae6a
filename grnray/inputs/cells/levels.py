"""From counts or other values to levels that compare across cells, and on to each cell's state."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from grnray.data.arrays import Array
from grnray.errors import InputError
from grnray.inputs.cells.batches import Batches
from grnray.inputs.cells.constants import COMMON_PAIRS, COMPONENTS, GENOME, LARGEST_LOG, STATE_GENES
from grnray.inputs.cells.matrix import CellMatrix, group_means, spans


class Survey(NamedTuple):
    """What the values of the measured genes are like."""

    whole: bool
    lowest: float
    highest: float
    missing: int

    @classmethod
    def of(cls, matrix: CellMatrix, measured: Array) -> "Survey":
        whole, lowest, highest, missing = True, 0.0, 0.0, 0
        for _, genes, values in matrix.pieces():
            data = values.data if measured.all() else values.data[measured[genes][values.indices]]
            known = data[~np.isnan(data)]
            whole = whole and bool((np.floor(known) == known).all())
            lowest, highest = float(known.min(initial=lowest)), float(known.max(initial=highest))
            missing += len(data) - len(known)
        return cls(whole, lowest, highest, missing)

    def scale(self, stated: str) -> str:
        """`counts`, `linear`, or `log` for values that need no logarithm."""
        if np.isinf([self.lowest, self.highest]).any():
            raise InputError("Some cells have infinite values. Take log(1 + x), not log(x).")
        if stated in ("counts", "linear") and self.lowest < 0:
            raise InputError(
                f"The cells have values as low as {self.lowest:g}, so they can't be {stated}. Use "
                "--scale log, or choose the layer of counts with --set data.layer=NAME."
            )
        if stated == "ct":
            raise InputError("For single cells, turn cycles into levels first: the limit minus Ct.")
        if stated == "auto" and self.lowest >= 0 and self.whole:
            return "counts"
        if stated in ("auto", "linear"):
            return "linear" if self.lowest >= 0 and self.highest > LARGEST_LOG else "log"
        return stated


def depths(counts: CellMatrix, measured: Array, group: Array) -> Array:
    """[cell]: its depth beside the median cell's, which is 0 if it has no count at all."""
    if measured.sum() < GENOME:
        return _panel_depths(counts.take(np.flatnonzero(measured)).toarray(), group)
    totals = counts.totals(measured)
    return totals / np.median(totals[totals > 0]) if totals.any() else totals


def _panel_depths(counts: Array, group: Array) -> Array:
    """Among few genes, depth is only what most pairs of them have in common within a group.

    With r = count ÷ its group's mean, Cov(r_g, r_h) = Var(depth) = v for unrelated genes. The best
    linear estimate is then 1 + Σ w_g (r_g − 1) / (1 / v + Σ w_g), where 1 / w_g = Var(r_g) − v.
    """
    counts = np.nan_to_num(counts)
    usual = group_means(counts, group)[group] * (group >= 0)[:, None]
    deviation, size = counts - usual, usual.T @ usual
    covariance = (deviation * (usual > 0)).T @ (deviation * (usual > 0)) / np.maximum(size, 1e-9)
    pairs = covariance[np.triu(size > 0, 1)]
    shared = np.quantile(pairs, COMMON_PAIRS) if len(pairs) else 0
    if shared <= 0:
        return np.ones(len(counts))
    # Var(r) = 1 / mean + dispersion, as for a negative binomial.
    dispersion = np.diag(covariance) - usual.sum(0) / np.maximum(np.diag(size), 1e-9) - shared
    weight = 1 / (1 + np.maximum(dispersion, 0) * usual)  # w ÷ mean
    return 1 + (weight * deviation).sum(1) / (1 / shared + (weight * usual).sum(1))


def logarithms(matrix: CellMatrix, depth: Array, measured: Array) -> CellMatrix:
    """log(1 + value ÷ depth), which keeps zeros and tames bursts. Inputs have no depth."""
    scale = (1 / np.where(depth > 0, depth, 1)).astype(np.float32)
    return matrix.mapped(
        lambda values, cells, genes: np.log1p(values * np.where(measured[genes], scale[cells], 1))
    )


def most_variable(levels: CellMatrix, used: Array) -> sparse.csr_array:
    """[cell, gene] for the genes from which states are read."""
    genes = np.arange(levels.shape[1])
    if len(genes) > STATE_GENES:
        variance = levels.moments(used - 1).variance[0]
        genes = np.sort(np.argsort(-variance, kind="stable")[:STATE_GENES])
    return levels.take(genes)


def states(levels: sparse.csr_array, used: Array, batches: Batches | None = None) -> Array:
    """[cell, component]: the principal components of the used cells' standardised levels."""
    cells, genes = levels.shape
    blocks, total, products = spans(cells, cells * genes), np.zeros(genes), np.zeros((genes, genes))
    batch = batches.batch if batches else np.zeros(cells, int)
    offsets = batches.offsets(CellMatrix.of(levels)) if batches else np.zeros((1, genes))
    for rows in blocks:
        block = (levels[rows].toarray() - offsets[batch[rows]])[used[rows]]
        total, products = total + block.sum(0), products + block.T @ block
    mean = total / used.sum()
    covariance = products / used.sum() - np.outer(mean, mean)
    gain = inverse_spread(mean, np.diag(covariance))
    axes = np.linalg.eigh(covariance * np.outer(gain, gain))[1][:, -COMPONENTS:] * gain[:, None]
    centres = (mean + offsets) @ axes
    return np.concatenate([levels[rows] @ axes for rows in blocks]) - centres[batch]


def inverse_spread(mean: Array, variance: Array) -> Array:
    """What standardises a gene; 0 if it is flat but for rounding."""
    varies = variance > 1e-10 * mean**2
    return varies / np.sqrt(np.where(varies, variance, 1))
