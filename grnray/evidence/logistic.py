"""Learning what each kind of evidence is worth, by logistic regression on the prior's own edges."""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.hubs import logistic
from grnray.evidence import constants

_PINNED = 1e-4
"""The prior spread of a weight that is held where it is."""


class Examples(NamedTuple):
    """Pairs of a known gene and a regulon."""

    evidence: Array
    """[pair, kind]."""
    listed: Array
    multiplicity: Array
    """How many pairs each stands for."""

    @classmethod
    def drawn(
        cls, evidence: Array, listed: Array, log_odds: Array, rng: np.random.Generator
    ) -> "Examples":
        """Every listed pair, and a sample of the rest that favours those with high rough odds."""
        interest = np.sqrt(logistic(log_odds.astype(float)))
        chance = np.where(
            listed, 1, np.minimum(constants.UNLISTED_PAIRS * interest / (interest.sum() or 1), 1)
        )
        kept = rng.random(len(chance)) < chance
        return cls(evidence[kept].astype(float), listed[kept], 1 / chance[kept])


class LogisticFit(NamedTuple):
    weights: Array
    """The intercept, then one for each kind."""
    log_posterior: float

    def log_odds(self, evidence: Array) -> Array:
        return self.weights[0] + evidence @ self.weights[1:]


def fit_pu_logistic(
    examples: Examples,
    mean: Array,
    spread: Array,
    coverage: Array | float = 1.0,
    stray: Array | float = 0.0,
) -> LogisticFit:
    """Fit P(listed) = stray + (coverage − stray) σ(w'x) by Fisher scoring. w has normal priors.

    A prior lists only some of a gene's true edges. So σ is the chance of a true edge, and the
    coverage is the chance that one is listed (Elkan and Noto 2008). A false one is listed with the
    `stray` chance.
    """
    design = np.column_stack([np.ones(len(examples.listed)), examples.evidence])
    listed, count = examples.listed, examples.multiplicity

    def chances(weights: Array) -> Array:
        return logistic(np.clip(design @ weights, -30, 30))

    def log_posterior(weights: Array) -> float:
        expected = stray + (coverage - stray) * chances(weights)
        surprise = np.sum(((weights - mean) / spread) ** 2) / 2
        return float(count @ np.log(np.where(listed, expected, 1 - expected)) - surprise)

    weights, reached = mean.astype(float), log_posterior(mean)
    for _ in range(50):
        true = chances(weights)
        expected, slope = stray + (coverage - stray) * true, (coverage - stray) * true * (1 - true)
        weight = count * slope / (expected * (1 - expected))
        gradient = design.T @ (weight * (listed - expected)) - (weights - mean) / spread**2
        information = design.T * (weight * slope) @ design
        step = np.linalg.solve(information + np.diag(spread**-2.0), gradient)
        while (after := log_posterior(weights + step)) < reached - 1e-6:
            step /= 2
        weights, gain, reached = weights + step, after - reached, after
        if gain < 1e-2:
            break
    return LogisticFit(weights, reached)


def fit_bounded(
    examples: Examples, mean: Array, spread: Array, most: Array, *noise: Array
) -> LogisticFit:
    """The same, with each weight but the intercept between 0 and its `most`.

    Leaving a gene out lowers what its own regulons seem to say, which a negative weight would
    turn into a way to read its listing.
    """
    least, centre = np.r_[-np.inf, np.zeros(len(mean) - 1)], mean.copy()
    usual, spread = spread, spread.copy()
    while True:
        weights, reached = fit_pu_logistic(examples, centre, spread, *noise)
        bounded, free = np.clip(weights, least, most), spread > _PINNED
        if not (outside := free & (bounded != weights)).any():
            surprise = np.sum(((centre - mean) / usual) ** 2) / 2
            return LogisticFit(np.where(free, weights, centre), reached - surprise)
        centre[outside], spread[outside] = bounded[outside], _PINNED


def fit_from_sizes(examples: Examples, kinds: int) -> LogisticFit:
    """Weigh the first so many kinds of `neighbours.evidence`. The first, the size, counts once."""
    mean, spread = np.zeros(kinds + 1), np.full(kinds + 1, constants.EVIDENCE_SPREAD)
    mean[1], spread[1] = 1, _PINNED
    chosen = examples._replace(evidence=examples.evidence[:, :kinds])
    return fit_bounded(chosen, mean, spread, np.full(kinds + 1, np.inf))
