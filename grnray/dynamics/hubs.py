"""The prior that few regulators own most edges, with its strength estimated from all targets.

Each regulator has its own chance of regulating a target. The log odds of these chances are normal
across regulators; their spread is the hub strength. Bayes factors multiply over targets, so a
table [regulator, chance] that is summed over batches says all there is to know about the chances:

    log p(data | chance π) = Σ over targets of log(1 − π + π × Bayes factor)

This is empirical Bayes for the inclusion probability (George and Foster 2000), one per regulator.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.constants import (
    CHANCE_DEPTH,
    CHANCE_GRID,
    COMPRESSION,
    DENSEST,
    DENSITY_SLACK,
    DENSITY_SPREAD,
    HIGHEST_CHANCE,
    HUB_STRENGTH_PRIOR,
    HUB_STRENGTHS,
    NATS_PER_SAMPLE,
    REGULATORS_PER_GENE,
)


def expected_chance(regulators: int) -> float:
    return min(REGULATORS_PER_GENE / regulators, HIGHEST_CHANCE)


def usual_odds(regulators: int) -> float:
    """The log odds of an edge before any evidence."""
    return float(logit(expected_chance(regulators)))


def samples_needed(regulators: int) -> float:
    """Naming two of R regulators takes 2 ln R nats."""
    return 2 / NATS_PER_SAMPLE * math.log(max(regulators, 2))


def grid(regulators: int) -> Array:
    """The log odds at which the likelihood of a regulator's chance is tabulated."""
    return np.linspace(np.log(expected_chance(regulators)) - CHANCE_DEPTH, 0, CHANCE_GRID)


def likelihood(log_factors: Array) -> Array:
    """[regulator, chance]: the log-likelihood of one target's log Bayes factors [regulator]."""
    chance = logistic(grid(len(log_factors))).astype(np.float32)
    factors = np.exp(np.clip(log_factors, -30, 30), dtype=np.float32)
    return np.log1p((factors[:, None] - 1) * chance)


def logistic(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(-log_odds))


def logit(chance: Array | float) -> Array:
    return np.log(chance / (1 - np.asarray(chance)))


def compressed(log_odds: Array) -> Array:
    """Log odds in their order, but growing only logarithmically once they are well above even."""
    return np.where(log_odds > 0, COMPRESSION * np.arcsinh(log_odds / COMPRESSION), log_odds)


def normalised(log_weights: Array) -> Array:
    """Weights that sum to 1 along the last axis."""
    weights = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def with_counts(log_factors: Array, log_odds: Array) -> Array:
    """`likelihood`, and two more columns: each edge's probability under these prior odds, and 1."""
    present = logistic(np.clip(log_factors + log_odds, -30, 30))
    return np.c_[likelihood(log_factors), present, np.ones(len(present))].astype(np.float32)


class Hubs(NamedTuple):
    """What the targets say about each regulator's chance."""

    posterior: Array
    """[regulator, chance]."""
    strength: float
    grid: Array

    @classmethod
    def from_counts(cls, table: Array, strength: float | str) -> Self:
        """As `estimate`, from a sum of `with_counts`, and with no more edges than those allow.

        A Bayes factor holds only while the rival regulators keep their odds. Where samples are few,
        rivals share the same evidence, and raising all their odds at once would count it for each.
        So the posterior is tilted by exp(−λ chance), until the density has risen no further than an
        EM step would take it, with some slack.
        """
        found, present, targets = cls.estimate(table[:, :-2], strength), *table.T[-2:]
        most, chance = DENSITY_SLACK * np.sum(present / targets), logistic(found.grid)
        posterior = found.posterior
        for tilt in np.geomspace(0.1, 1e4, 64):
            if np.sum(posterior @ chance) <= most:
                break
            posterior = normalised(np.log(found.posterior + 1e-300) - tilt * chance)
        return found._replace(posterior=posterior)

    @classmethod
    def estimate(cls, table: Array, strength: float | str) -> Self:
        """Choose the most probable density and, if it is `auto`, strength for a summed table."""
        log_odds = grid(len(table))
        if strength == 0:  # one chance for all
            density = np.log(logistic(log_odds) / expected_chance(len(table)))
            surprise = np.where(density > np.log(DENSEST), np.inf, density / DENSITY_SPREAD)
            return cls(
                np.tile(normalised(table.sum(0) - surprise**2 / 2), (len(table), 1)), 0.0, log_odds
            )
        strengths = HUB_STRENGTHS if isinstance(strength, str) else np.array([strength])
        middles = np.linspace(log_odds[0], log_odds[-1], 48)
        middle, spread = (one.ravel() for one in np.meshgrid(middles, strengths))
        priors = normalised(-(((log_odds - middle[:, None]) / spread[:, None]) ** 2) / 2) + 1e-12
        density = np.log(priors @ logistic(log_odds) / expected_chance(len(table)))
        surprise = (density / DENSITY_SPREAD) ** 2
        surprise += ((spread - HUB_STRENGTH_PRIOR[0]) / HUB_STRENGTH_PRIOR[1]) ** 2
        surprise[density > np.log(DENSEST)] = np.inf
        best = np.argmax(np.log(normalised(table) @ priors.T).sum(0) - surprise / 2)
        return cls(normalised(table + np.log(priors[best])), float(spread[best]), log_odds)

    def log_odds(self) -> Array:
        """[regulator]: the prior log odds of one more edge."""
        chance = self.posterior @ logistic(self.grid)
        return np.log(chance / (1 - chance))

    def edge_odds(self, regulator: Array, log_factor: Array) -> Array:
        """The posterior log odds of edges whose Bayes factors went into the table."""
        present, absent = np.zeros((2, *log_factor.shape))
        factor = np.exp(np.clip(log_factor, -300, 300), dtype=float)
        for log_odds, weight in zip(self.grid, self.posterior.T, strict=True):
            odds = np.exp(log_odds) * factor
            share = weight[regulator] / (1 + odds)
            present += share * odds
            absent += share
        return np.log(present) - np.log(absent)
