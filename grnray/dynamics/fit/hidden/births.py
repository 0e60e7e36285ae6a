"""Start new groups from the targets whose residuals are most alike.

What a model leaves of a target is noise of its own, unless a regulator is missing. Then all of that
regulator's targets leave the same, each at its own lag. So founders are grown from the most alike
residuals, as in the iterative signature algorithm (Bergmann, Ihmels and Barkai 2003).
"""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics import timeline
from grnray.dynamics.fit.hidden import constants
from grnray.dynamics.fit.hidden.links import Links, earlier_points, messages, standardised
from grnray.dynamics.fit.hidden.members import Followed, Residuals


class Founders(NamedTuple):
    """[seed, founder]."""

    rows: Array
    shift: Array
    correlation: Array
    """With the other founders."""

    @property
    def strength(self) -> Array:
        return np.abs(self.correlation).mean(axis=1)


def births(observations: Observations, followed: Followed, rng: Generator) -> Iterator[Links]:
    """Strongest first, each as the group 0."""
    residuals = followed.residuals
    earlier, starts = earlier_points(observations), observations.starts[:-1]
    patterns, points = _patterns(residuals), np.arange(earlier.shape[1])
    # Whole series change places, so that targets still answer a treatment at the same time.
    turns = rng.choice(starts if len(starts) > 3 else points, (len(patterns), 1))
    shuffled = np.take_along_axis(patterns, (points + turns) % len(points), 1)
    by_chance = _grown(shuffled[:, earlier[::-1]], constants.NULL_SEEDS).strength
    found, taken = _grown(patterns[:, earlier[::-1]], constants.SEEDS), set[int]()
    strong = np.count_nonzero(found.strength > np.quantile(by_chance, constants.BY_CHANCE))
    for seed in np.argsort(-found.strength, kind="stable")[:strong]:
        rows, shift = found.rows[seed], found.shift[seed]
        if 3 * len(taken.intersection(rows)) >= len(rows):
            continue
        taken.update(rows)
        shift = (shift - round(shift.mean()) + constants.SHIFTS).clip(0, len(earlier) - 1)
        precision, potential = residuals.precision[rows], residuals.potential[rows]
        weights = found.correlation[seed] * (potential / (precision + 1e-9)).std(axis=1)
        moments = messages(precision, potential, weights[:, None], earlier[shift])
        straight = np.full(len(rows), constants.BENDS.index(0))
        genes, signs = followed.genes[rows], np.sign(weights, dtype=float)
        yield Links(genes, 0 * rows, shift, straight, signs, 0.0 * rows, moments)


def _patterns(residuals: Residuals) -> Array:
    """[target, point], in which neither an outlier nor what all targets share stands out."""
    patterns = standardised(np.tanh(residuals.white / constants.OUTLIER))
    left, sizes, right = np.linalg.svd(patterns, full_matrices=False)
    return left * np.minimum(sizes, constants.COMMON * np.median(sizes)) @ right


def _grown(shifted: Array, seeds: int) -> Founders:
    """From patterns [target, shift, point]: the founders that are most like each other."""
    shifted, rows = standardised(shifted), timeline.evenly(np.arange(len(shifted)), seeds)[:, None]
    parts, each = shifted[rows, constants.SHIFTS], np.arange(len(rows))[:, None]
    for turn in range(constants.GROWTH):
        total = parts.sum(axis=1, keepdims=True)
        alike = np.tensordot(standardised(total[:, 0]), shifted, (1, 2))
        if turn:
            alike[each, rows] = (shifted[rows] @ standardised(total - parts)[..., None])[..., 0]
        best = reduce(np.maximum, np.abs(alike).transpose(2, 0, 1))  # `max` is slow on a short axis
        rows = np.sort(np.argpartition(-best, constants.FOUNDERS)[:, : constants.FOUNDERS])
        shift = np.abs(alike[each, rows]).argmax(axis=2)
        most = np.median(best[each, rows], axis=1, keepdims=True)  # or the seed would rule
        parts = shifted[rows, shift] * alike[each, rows, shift].clip(-most, most)[..., None]
    others = standardised(parts.sum(axis=1, keepdims=True) - parts)
    return Founders(rows, shift, np.sum(shifted[rows, shift] * others, axis=2))
