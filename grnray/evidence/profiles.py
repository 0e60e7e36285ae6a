"""Genes as points, in spaces where those that share regulators lie close together.

A few trends, such as growth or stress, dominate any experiment and are shared by genes that have
nothing else in common. Shrinking them lets the finer co-variation count.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics import timeline
from grnray.evidence import constants


class Profiles(NamedTuple):
    """[gene, coordinate] as float32. The rows of the first two have length 1."""

    shrunk: Array
    """The course about each series' own mean, with each singular value s shrunk to √s."""
    whitened: Array
    """The course, with s turned to s / √(s² + f²) for a floor f at the level of the noise."""
    traits: Array
    """The gene's level, spread and roughness, standardised."""

    @classmethod
    def of(cls, observations: Observations) -> Self:
        values = log_levels(observations)
        within, stops = values.copy(), [series.stop for series in observations.series()]
        for part in filter(np.size, np.split(within, stops, axis=1)):  # steady states come last
            part -= part.mean(axis=1, keepdims=True)
        spread = values.std(axis=1) + 1e-9
        steps = np.diff(values, axis=1)[:, timeline.steps(observations)[1:] > 0]
        roughness = np.sqrt(np.mean(steps**2, axis=1)) / spread + 1e-3
        traits = np.column_stack([values.mean(axis=1), np.log(spread), np.log(roughness)])
        targets = observations.targets
        traits = (traits - traits[targets].mean(axis=0)) / (traits[targets].std(axis=0) + 1e-3)
        courses = values - values.mean(axis=1, keepdims=True)
        return cls(
            _respectrum(within, targets, np.sqrt),
            whitened(courses, targets),
            traits.astype(np.float32),
        )

    def positions(self, genes: Array) -> Array:
        """Coordinates in which the Gaussian process's kernel is exp(−distance²)."""
        course, traits = np.sqrt(np.array(constants.KERNEL_PRECISIONS, np.float32))
        return np.hstack([course * self.whitened[genes], traits * self.traits[genes]])


def log_levels(observations: Observations) -> Array:
    """[gene, point] on a log scale and without gaps. A gene that was never measured is 0."""
    values = timeline.fill_gaps(observations.values, observations)
    if observations.log_scale:
        return values
    offset = constants.PROFILE_OFFSET * values.mean(axis=1, keepdims=True)
    return np.log2(np.where(offset > 0, values + offset, 1))


def whitened(courses: Array, targets: Array) -> Array:
    """`Profiles.whitened`, from courses about their means."""
    return _respectrum(
        courses, targets, lambda s: s / np.hypot(s, constants.WHITENING_FLOOR * np.median(s))
    )


def unit_rows(rows: Array) -> Array:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12)


def _respectrum(courses: Array, targets: Array, shrink: Callable[[Array], Array]) -> Array:
    courses = unit_rows(courses)
    courses -= courses[targets].mean(axis=0)
    sample = timeline.evenly(targets, constants.SPECTRUM_GENES)
    _, singular, axes = np.linalg.svd(courses[sample], full_matrices=False)
    kept = np.flatnonzero(singular > 1e-6 * singular[0] + 1e-12)[: constants.MOST_COORDINATES]
    if not len(kept):
        return np.zeros((len(courses), 1), np.float32)
    gain = shrink(singular[kept]) / singular[kept]
    return unit_rows(courses @ axes[kept].T * gain).astype(np.float32)
