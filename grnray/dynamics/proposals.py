"""Informed proposals (Zanella 2020): changes to a model, drawn by the evidence they promise."""

import numpy as np
from numpy.random import Generator

from grnray.data.arrays import Array
from grnray.dynamics.constants import DROP_CHANCE, MUTATION_POWER
from grnray.dynamics.likelihood import Fit, Overlaps, Regression, alternatives
from grnray.runtime.jit.chance import draw
from grnray.runtime.jit.compiled import kernel
from grnray.runtime.jit.elementary import exp
from grnray.runtime.jit.vectors import any_int, sum_of


@kernel
def odds_of_adding(
    regression: Regression, fit: Fit, overlap: Overlaps, dropped: int, power: float
) -> tuple[Array, Array, float]:
    """Return each input's odds in place of `dropped`, its weight, and the odds of adding none.

    Below 1, `power` evens the odds out. Sources that the fit already reads get 0.
    """
    gains, weights, _ = alternatives(regression, fit, overlap, dropped)
    taken = np.zeros(len(gains), np.bool_)
    for column in fit.owner:
        if column >= 0 and column != dropped:
            taken[regression.source[column]] = True
    best, source, log_prior = np.float32(0), regression.source, regression.log_prior
    for j in range(len(gains)):
        gains[j] = -np.inf if taken[source[j]] else power * (gains[j] + log_prior[j])
        best = max(best, gains[j])
    for j in range(len(gains)):
        gains[j] = exp(gains[j] - best) * np.float32(gains[j] > -np.inf)
    return gains, weights, np.exp(-np.float64(best))


@kernel
def pick(odds: Array, none: float, rng: Generator) -> int:
    """Draw an index in proportion to `odds`, or -1 in proportion to `none`."""
    total = sum_of(odds)
    left = rng.random() * (total + none)
    return index_at(odds, left) if left < total else -1


@kernel
def index_at(odds: Array, level: float) -> int:
    """Where the running sum of `odds` passes a level. It is never an index without odds."""
    found = -1
    for j in range(len(odds)):
        if odds[j] > 0:
            found, level = j, level - odds[j]
            if level < 0:
                break
    return found


@kernel
def propose(
    regression: Regression, fit: Fit, overlap: Overlaps, rng: Generator
) -> tuple[int, int, float]:
    """Draw a promising change: the input to drop, the input to add and its weight. -1 is none."""
    dropped = any_int(-1)
    if rng.random() < DROP_CHANCE:
        dropped = max(fit.owner[draw(len(fit.owner), rng)], -1)
    odds, weights, none = odds_of_adding(regression, fit, overlap, dropped, MUTATION_POWER)
    if dropped >= 0:
        odds[dropped] = 0
    added = pick(odds, none * (dropped >= 0), rng)
    return dropped, added, np.float64(weights[added]) if added >= 0 else 0.0
