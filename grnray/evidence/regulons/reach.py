"""How far a prior reaches beyond the genes that it lists.

Evidence is weighed on known genes, and each of those has a regulator in the prior. A prior on three
factors must not hand one of the three to every gene. So a new edge is discounted by the chance that
its target is like the known genes at all. If the prior lists a share c of such genes, and s is the
share of known genes among those that behave like the target, that is (1 − c) / c × s / (1 − s).
"""

from typing import NamedTuple, Self

import numpy as np

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics.hubs import logit
from grnray.dynamics.timeline import evenly
from grnray.evidence.constants import EVIDENCE_SPREAD, LANDMARKS, LEAST_REACH
from grnray.evidence.logistic import Examples, fit_pu_logistic
from grnray.evidence.profiles import Profiles
from grnray.evidence.regulons.known import Known
from grnray.evidence.regulons.neighbours import SparseGP, moments


def usual_reach(observations: Observations, known: Known) -> float:
    """The log of that chance for an average gene. It may exceed 0."""
    listed = len(np.unique(known.row))
    return float(np.log(listed / max(len(observations.targets) - listed, 0.5)) - logit(LEAST_REACH))


class Reach(NamedTuple):
    """A Gaussian process that tells known genes from the others."""

    sample: Known
    """Both sorts, with the known ones as its one regulon."""
    process: SparseGP
    weights: Array

    @classmethod
    def of(cls, observations: Observations, profiles: Profiles, known: Known) -> Self:
        listed = known.genes[np.unique(known.row)]
        sorts = [
            evenly(sort, LANDMARKS // 2)
            for sort in (listed, np.setdiff1d(observations.targets, listed))
        ]
        genes, zeros = np.concatenate(sorts), np.zeros(len(sorts[0]), np.int64)
        sample = Known(genes, zeros[:1], np.arange(len(zeros)), zeros, zeros)
        process = SparseGP.solved(profiles, genes, moments(profiles, sample, genes, genes))
        examples = Examples(
            process.predict(profiles, sample, genes), np.isin(genes, listed), np.ones(len(genes))
        )
        even = np.log(len(sorts[0]) / max(len(sorts[1]), 0.5))
        intercept, slope = fit_pu_logistic(
            examples, np.array([even, 0]), np.full(2, EVIDENCE_SPREAD)
        ).weights
        return cls(
            sample,
            process,
            np.array([intercept - even + usual_reach(observations, known), max(slope, 0)]),
        )

    def log_chance(self, profiles: Profiles, genes: Array) -> Array:
        return np.minimum(
            self.weights[0]
            + self.weights[1] * self.process.predict(profiles, self.sample, genes)[:, 0],
            0,
        )
