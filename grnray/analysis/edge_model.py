"""How genes answer a regulator's loss if the network is as the user was shown it.

The fitted models may explain a target by other regulators than its selected ones, or with other
signs, where several move together. This model has only the edges. A regulator's activity a is the
signed mean of its targets, and a target's standardised log level follows

    Δz = Σ over its regulators of confidence × sign × r × Δa

for its correlation r with a. Its regulators share one whole response. A loss takes a to the low end
of its measured range, so nothing is predicted that lies far outside the data.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from grnray.analysis.prediction_constants import ACTIVITY_RANGE, LEAST_CORRELATION, RELAYS
from grnray.data.arrays import Array
from grnray.data.study import Study
from grnray.evidence.profiles import log_levels, unit_rows


class EdgeModel(NamedTuple):
    regulators: Array
    """Genes, sorted."""
    activity: Array
    """[regulator, point], with mean 0 and variance 1."""
    oriented: Array
    """[regulator]: whether any of its edges has a sign."""
    slopes: sparse.csr_array
    """[regulator, gene]: Δz for a Δa of 1."""
    coupling: Array
    """[regulator]: Δa for a Δz of 1 in its own mRNA."""
    spread: Array
    """[gene]: the standard deviation of its log level."""

    @classmethod
    def of(cls, study: Study, edges: pd.DataFrame) -> Self:
        """An edge without a sign goes with its regulon or against it, as its target does."""
        levels, names = log_levels(study.observations), pd.Index(study.genes)
        courses = unit_rows(levels - levels.mean(axis=1, keepdims=True))
        source, target = (
            names.get_indexer(pd.Index(edges[end])) for end in ("regulator", "target")
        )
        regulators, row = np.unique(source, return_inverse=True)
        confidence, stated = edges["confidence"].to_numpy(), edges["sign"].to_numpy()
        oriented = np.bincount(row, stated != 0) > 0

        def table(values: Array) -> sparse.csr_array:
            return sparse.csr_array((values, (row, target)), (len(regulators), len(names)))

        sign = np.where(oriented[row], stated, 1)
        for _ in range(2):
            activity = unit_rows(table(confidence * sign) @ courses)
            correlation = np.einsum("ep,ep->e", activity[row], courses[target])
            sign = np.where(stated == 0, np.sign(correlation), stated)
        size = confidence * np.maximum(sign * correlation, LEAST_CORRELATION)
        slopes = table(sign * size / np.maximum(np.bincount(target, size), 1)[target])
        coupling = np.maximum(np.sum(activity * courses[regulators], axis=1), 0)
        activity *= np.sqrt(levels.shape[1])
        return cls(regulators, activity, oriented, slopes, coupling, levels.std(axis=1))

    def room(self, activity: Array, direction: int) -> Array:
        """[regulator, time]: Δa from this `activity` to the end of its range, down or up."""
        end = np.percentile(self.activity, ACTIVITY_RANGE[direction > 0], axis=1, keepdims=True)
        return direction * np.maximum(direction * (end - activity), 0)

    def relayed(self) -> Array:
        """[regulator, regulator]: the second's Δa for a Δa of 1 in the first, which is held."""
        step = self.slopes[:, self.regulators].toarray() * self.coupling
        total = np.eye(len(step))
        for _ in range(RELAYS):
            total = total @ step
            np.fill_diagonal(total, 1)
        return total
