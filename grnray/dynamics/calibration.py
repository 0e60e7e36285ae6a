"""From the model's posterior odds to confidences that allow for the model's being wrong."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from grnray.data.arrays import Array
from grnray.dynamics import constants
from grnray.dynamics.hubs import compressed, logistic


class Curve(NamedTuple):
    """The log odds that decoys leave to an edge: intercept + slope × compressed(the model's)."""

    intercept: float = 0.0
    slope: float = 1.0
    ceiling: float = 1.0
    """Every confidence is multiplied by this."""


class PairChances(NamedTuple):
    """[pair]: a chance for some pairs, which is 0 for all others."""

    target: Array
    source: Array
    chance: Array

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))

    def times(self, factor: float) -> Self:
        return self._replace(chance=factor * self.chance)

    def of(self, source: Array, target: Array) -> Array:
        listed = pd.Index(self.target.astype(np.int64) << 32 | self.source)
        wanted = pd.Index(target.astype(np.int64) << 32 | source)
        return np.append(self.chance, 0)[listed.get_indexer(wanted)]


class Calibration(NamedTuple):
    curve: Curve
    causes: PairChances
    """That a hidden cause of both genes explains what an edge would."""
    samples: float
    """What the measurements count for."""
    leader: Array
    """[regulator]: the first of the regulators that the data can't tell from it."""
    spiked: Array
    """Genes whose course is one sample, which is no evidence of their regulators."""
    exclusive: PairChances = PairChances.none()
    """That a pair is an edge, from its exclusive likeness alone."""

    def discounted(self, source: Array, target: Array, log_factor: Array, log_odds: Array) -> Array:
        """Take off the evidence that a wrong model would give too. Weak edges keep their odds.

        No model fits a strong regulator exactly, and genes that track it pick up the rest. That
        grows with the target's other evidence, and with the samples, without end.
        """
        evidence = np.maximum(log_factor, 0)
        others = np.bincount(target, evidence)[target] - evidence
        tolerance = constants.MISFIT_SHARE * others
        tolerance += constants.LEAST_EFFECT * max(self.samples - constants.AMPLE_SAMPLES, 0)
        doubt = self.causes.of(source, target)
        doubt[np.isin(target, self.spiked)] = 1
        beyond = np.maximum(log_odds - constants.WEAK, 0)
        return (
            log_odds - beyond + np.maximum(beyond * (1 - doubt) - tolerance, 0.1 * np.log1p(beyond))
        )

    def confidence(
        self, regulators: Array, source: Array, target: Array, log_factor: Array, log_odds: Array
    ) -> Array:
        """Decoys only ever lower a confidence: there are false edges that they do not imitate."""
        exclusive = self.exclusive.of(source, target) * logistic(compressed(log_odds))
        log_odds = self.discounted(source, target, log_factor, log_odds)
        by_decoys = self.curve.intercept + self.curve.slope * compressed(log_odds)
        confidence = self.curve.ceiling * logistic(np.minimum(log_odds, by_decoys))
        confidence = np.maximum(confidence, exclusive)
        sizes = np.bincount(self.leader, minlength=len(self.leader))[self.leader[source]]
        if (shared := sizes > 1).any():  # a group has at most one edge's credit, and none within
            group, genes = self.leader[source[shared]], target[shared]
            credit = pd.Series(confidence[shared]).groupby([group, genes]).transform("sum")
            within = (
                np.append(self.leader, -1)[pd.Index(regulators).get_indexer(pd.Index(genes))]
                == group
            )
            confidence[shared] = np.minimum(credit.to_numpy(), 1) / sizes[shared] * ~within
        return confidence
