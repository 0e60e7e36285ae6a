"""Whether a regulon's course is more than the scatter of its samples.

Its score in a sample is the sum of its targets' levels, with their signs. A regulon is one
observation of each sample, however many targets it has: genes that vary together from mouse to
mouse are no separate witnesses. The test is an analysis of variance, in which each replicate has
its own offset. The course is expanded in cosines of the samples' order, and the first k of them
are tested against the others and the residuals,

    F = (|first k|² / k) / ((|others|² + |residuals|²) / their degrees of freedom),

for a trend, a smooth course and any course, with Bonferroni's correction. Without replicates the
last is a jump from the first time to a smooth course, so that a course counts for being smooth.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from grnray.analysis.conditions import Condition
from grnray.data.arrays import Array
from grnray.data.study import Observations


class Contrast(NamedTuple):
    """How a response is made from samples. One that several series share stands once."""

    samples: Array
    """Points of `Observations`."""
    weights: Array
    """[sample, time]: the change from the first time, or the difference between conditions."""
    residuals: Array
    """[sample, degree of freedom], orthonormal: what neither time nor replicate explains."""
    offsets: Array
    """[sample, degree of freedom]: differences between replicates that vary as much as that
    between the conditions' means does by chance. Empty unless that difference counts."""
    absolute: bool

    def replicated(self) -> bool:
        return bool(self.residuals.shape[1])


def contrast_of(
    observations: Observations, one: Condition, base: Condition | None, times: Array, absolute: bool
) -> Contrast:
    sides = [(one, 1), (base, -1)] if base else [(one, 1)]
    parts = [[*side.weights(observations, times)] for side, _ in sides]
    points = [np.r_[*(series for series, _ in part)] for part in parts]
    sample = pd.factorize(
        np.array([hash(observations.values[:, at].tobytes()) for at in np.concatenate(points)])
    )[0]
    member = np.split(np.eye(sample.max() + 1)[sample], [len(points[0])])
    weights, residuals, offsets = np.zeros((sample.max() + 1, len(times))), [], []
    for (side, sign), part, own in zip(sides, parts, member, strict=False):
        weights += sign * own.T @ np.vstack([share for _, share in part])
        design = np.hstack(side.design(observations))
        inverse, replicates = np.linalg.pinv(design, 1e-9), len(side.series)
        residuals.append(own.T - own.T @ design @ inverse)
        offsets.append(
            own.T @ inverse[-replicates:].T @ _basis(np.eye(replicates) - 1 / replicates)
        )
    spread = np.sqrt(sum(1 / len(side.series) for side, _ in sides))
    return Contrast(
        np.concatenate(points)[np.unique(sample, return_index=True)[1]],
        weights if absolute else weights - weights[:, :1],
        _basis(np.hstack(residuals)),
        spread * np.hstack(offsets)[:, : None if absolute else 0],
        absolute,
    )


def course_p_values(scores: Array, contrast: Contrast) -> Array:
    """[regulon], from `scores` [regulon, sample]. 1 if the design leaves nothing to test with."""
    weights, times = _apart_from_residuals(contrast), contrast.weights.shape[1]
    cosines = np.cos(np.pi * np.outer(np.arange(times) + 0.5, np.arange(times)) / times)
    # Without replicates, the scatter in time has to judge a constant difference too.
    first = 0 if contrast.absolute and not contrast.offsets.size else 1
    whole = np.hstack([_basis(weights @ cosines[:, first:]), contrast.residuals])
    shapes, tests = [cosines[:, : k + 1] for k in {first, max(2, -(-times // 3))}], []
    if contrast.replicated():
        shapes.append(cosines)
    else:  # a response may jump at the start, and be smooth from then on
        shapes.append(np.c_[cosines[:, : times // 3 + 1], np.arange(times) == 0])
    for shape in shapes:
        signal = _basis(weights @ (shape - first * shape.mean(axis=0)))
        noise = _basis(whole - signal @ (signal.T @ whole))
        if signal.size and noise.size:
            tests.append(_f_test(scores @ signal, scores @ noise))
    if contrast.offsets.size:
        level = contrast.weights.mean(axis=1, keepdims=True)
        tests.append(_f_test(scores @ level, scores @ contrast.offsets))
    return np.minimum(len(tests) * np.min(tests, axis=0), 1) if tests else np.ones(len(scores))


def time_p_values(scores: Array, contrast: Contrast, centred: bool) -> Array:
    """[regulon, time]: t tests of the change at each time. 0 without replicates to object."""
    if not contrast.replicated():
        return np.zeros((len(scores), contrast.weights.shape[1]))
    weights, degrees = _apart_from_residuals(contrast), contrast.residuals.shape[1]
    varying = weights - weights.mean(axis=1, keepdims=True)
    weights = varying if centred else weights
    within = np.sum((varying if contrast.offsets.size else weights) ** 2, axis=0)
    variance = _mean_square(scores @ contrast.residuals)[:, None] * within + 1e-18
    if contrast.offsets.size:  # Satterthwaite's degrees of freedom
        between = _mean_square(scores @ contrast.offsets)[:, None]
        shares = variance**2 / degrees + between**2 / contrast.offsets.shape[1]
        variance = variance + between
        degrees = variance**2 / shares
    return np.asarray(fdtrc(1, degrees, (scores @ weights) ** 2 / variance))


def _apart_from_residuals(contrast: Contrast) -> Array:
    """A sample that series share would otherwise sway both sides of the test."""
    return contrast.weights - contrast.residuals @ (contrast.residuals.T @ contrast.weights)


def _f_test(signal: Array, noise: Array) -> Array:
    ratio = _mean_square(signal) / (_mean_square(noise) + 1e-18)
    return np.asarray(fdtrc(signal.shape[1], noise.shape[1], ratio))


def _mean_square(rows: Array) -> Array:
    return np.asarray(np.mean(rows**2, axis=1))


def _basis(columns: Array) -> Array:
    """Orthonormal columns with the same span."""
    left, singular, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, singular > 1e-7]
