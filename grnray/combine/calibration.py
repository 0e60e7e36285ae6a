"""From the dynamics' posterior odds to odds that allow for the model's being wrong.

Calibration only ever lowers an edge: there are false ones that no negative control imitates.
"""

from typing import NamedTuple, Self

import numpy as np

from grnray.combine import constants
from grnray.data.arrays import Array
from grnray.data.column import Column
from grnray.data.study import Observations
from grnray.dynamics.hubs import Hubs, compressed, logistic, logit, usual_odds


class Curve(NamedTuple):
    """The log odds that decoys leave to an edge: intercept + slope × compressed(the model's)."""

    intercept: float = 0.0
    slope: float = 1.0
    ceiling: float = 1.0
    """Every confidence is multiplied by this."""

    def of(self, log_odds: Array) -> Array:
        """The odds of a chance c σ(x) are c / (1 − c + exp(−x))."""
        lowered = np.minimum(log_odds, self.intercept + self.slope * compressed(log_odds))
        return np.log(self.ceiling) - np.log(1 - self.ceiling + np.exp(-lowered.clip(-300)))


class Calibration(NamedTuple):
    samples: float
    """What the measurements count for."""
    leader: Array
    """[regulator]: the first of the regulators that the data can't tell from it."""
    spiked: Array
    """Genes whose course is one sample, which is no evidence of their regulators."""
    causes: Column | None = None
    """The chance that a hidden cause of both genes explains what an edge would."""
    curve: Curve = Curve()

    @classmethod
    def none(cls, regulators: int) -> Self:
        """For a model that is taken as exact."""
        return cls(np.nan, np.arange(regulators), np.empty(0, np.int64))

    def terms(self, observations: Observations, genes: Array, found: Column, hubs: Hubs) -> Array:
        """[2, gene, regulator]: what the dynamics add to the usual log odds, calibrated and bare.

        Negative controls can't test an activity, which only a prior's edges can vouch for. So
        those may give weight to the bare Bayes factors too.
        """
        usual = usual_odds(count := len(hubs.posterior))
        bare = compressed(usual + found.dense(count))
        return np.array([self.log_odds(observations, genes, found, hubs), bare]) - usual

    def log_odds(
        self, observations: Observations, genes: Array, found: Column, hubs: Hubs
    ) -> Array:
        """[gene, regulator], from the Bayes factors that were `found` for these genes."""
        log_odds = self.curve.of(self.discounted(observations, genes, found, hubs))
        sizes = np.bincount(self.leader)[self.leader]
        if len(shared := np.flatnonzero(sizes > 1)):  # a group has at most one edge's credit
            together = self.leader[shared, None] == self.leader[shared]
            credit = np.minimum(logistic(log_odds[:, shared]) @ together, 1)
            log_odds[:, shared] = logit(credit / sizes[shared])
        return log_odds

    def discounted(
        self, observations: Observations, genes: Array, found: Column, hubs: Hubs
    ) -> Array:
        """Take off the evidence that a wrong model would give too. Weak edges keep their odds.

        No model fits a strong regulator exactly, and genes that track it pick up the rest. That
        grows with the target's other evidence, and with the samples, without end.
        """
        count, exact = len(hubs.posterior), hubs.edge_odds(found.source, found.value)
        log_odds = found.spread(exact, hubs.log_odds() + found.rest[:, None])
        if np.isnan(self.samples):
            return log_odds
        evidence, doubt = np.maximum(found.dense(count), 0), np.zeros(log_odds.shape)
        tolerance = constants.MISFIT_SHARE * (evidence.sum(axis=1, keepdims=True) - evidence)
        tolerance += constants.LEAST_EFFECT * max(self.samples - constants.AMPLE_SAMPLES, 0)
        if self.causes:
            doubt = self.causes.rows(observations.targets.searchsorted(genes)).dense(count)
        doubt[np.isin(genes, self.spiked)] = 1
        beyond = np.maximum(log_odds - constants.WEAK, 0)
        least = constants.LEAST_SLOPE * np.log1p(beyond)
        return log_odds - beyond + np.maximum(beyond * (1 - doubt) - tolerance, least)

    def within_group(self, observations: Observations, genes: Array) -> Array:
        """[gene, regulator]: the gene itself, or one that the data can't tell from it."""
        own = np.full(len(observations.values), -1)
        own[observations.regulators] = self.leader
        return own[genes, None] == self.leader
