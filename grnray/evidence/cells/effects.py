"""Regress each target in a cell's descendants on the regulators, and on itself, in the cell.

This is Granger's test on matched cells. One regression takes in both how the mean moves and how
cells that are ahead in one gene come to be ahead in another. It needs only second moments, so the
cells pass through in batches.
"""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.data.cells import MatchedCells
from grnray.data.records import Summed
from grnray.dynamics.hubs import expected_chance
from grnray.evidence.cells import transport
from grnray.evidence.cells.constants import ECHO, LEAST_CONTRAST, OWN_SCALE, RIDGE, SAMPLING
from grnray.inputs.cells.matrix import spans
from grnray.settings import Settings


class Roles(NamedTuple):
    """Columns of the levels."""

    regulators: Array
    targets: Array


class Moments(NamedTuple):
    """x holds the regulators and a constant, u a target before a step, and y the same after it."""

    xx: Summed
    xu: Summed
    xy: Summed
    uu: Summed
    uy: Summed
    yy: Summed


class Products(NamedTuple):
    sums: Summed
    """x'x and x'y within cells, side by side."""


class Drift(NamedTuple):
    matrix: Array


def lagged_moments(
    cells: MatchedCells, roles: Roles, drift: Drift, settings: Settings, steps: Array
) -> Moments:
    """A task: the part of some steps."""
    size, targets = len(roles.regulators) + 1, len(roles.targets)
    xx, (xu, xy) = np.zeros((size, size)), np.zeros((2, size, targets))
    uu, uy, yy = np.zeros((3, targets))
    for step in map(cells.step, steps):
        before, after = cells.standardised(step.before), cells.standardised(step.after)
        before[:, cells.inputs] = after[0, cells.inputs]  # set during the step
        x = np.c_[before[:, roles.regulators], np.ones(len(before))]
        u, y = before[:, roles.targets], after[:, roles.targets]
        plan = transport.plan(cells.states[step.before] @ drift.matrix, cells.states[step.after])
        expected, weight = len(x) * plan @ y, step.weight / cells.weights.sum()
        weighted = x.T * (weight / len(x))
        xx += weighted @ x
        xu += weighted @ u
        xy += weighted @ expected
        uu += weight * (u * u).mean(axis=0)
        uy += weight * (u * expected).mean(axis=0)
        yy += weight * plan.sum(axis=0) @ (y * y)
    return Moments(xx, xu, xy, uu, uy, yy)


def lagged(moments: Moments, cells: int) -> Array:
    """[regulator, target]: each weight's t statistic for a single cell."""
    xx, xu, xy, uu, uy, yy = moments
    # Add u to the regression on x, with K = (x'x + ridge)⁻¹ and s = u'u − u'x K x'u:
    #   memory = (u'y − u'x K x'y) / s,   w = K x'y − memory K x'u,   Var(w) ∝ diag K + (K x'u)² / s
    inverse = _inverse(xx, cells)
    of_u, of_y = inverse @ xu, inverse @ xy
    schur = uu + RIDGE - np.einsum("rt,rt->t", xu, of_u)
    memory = (uy - np.einsum("rt,rt->t", xu, of_y)) / schur
    residual = yy - np.einsum("rt,rt->t", xy, of_y) - memory**2 * schur
    variance = (inverse.diagonal()[:, None] + of_u**2 / schur) * np.maximum(residual, 1e-4)
    return ((of_y - memory * of_u) / np.sqrt(variance))[:-1]


def simultaneous_moments(
    cells: MatchedCells, roles: Roles, settings: Settings, used: Array
) -> Products:
    """A task: the part of some cells."""
    genes = np.r_[roles.regulators, roles.targets]
    parts = (cells.standardised(used[rows]) for rows in spans(len(used), len(used) * len(genes)))
    products = (one[:, roles.regulators].T @ one[:, genes] for one in parts)
    return Products(sum(products, np.zeros(1)))


def simultaneous(products: Array, roles: Roles, cells: int) -> Array:
    """As `lagged`, but within each cell, for cells without an order: from partial correlations."""
    xx, xy = np.split(products / cells, [len(roles.regulators)], axis=1)
    inverse = _inverse(xx, cells)
    weights, spread = inverse @ xy, np.sqrt(inverse.diagonal())
    effects = weights / spread[:, None] / np.sqrt(np.maximum(1 - (xy * weights).sum(0), 1e-4))
    # A target that is among the regulators must not explain itself.
    _, as_regulator, as_target = np.intersect1d(*roles, return_indices=True)
    partial = (-inverse / np.outer(spread, spread) + np.eye(len(xx)))[:, as_regulator]
    effects[:, as_target] = partial / np.sqrt(1 - partial**2)
    return effects


def _inverse(products: Array, cells: int) -> Array:
    return np.linalg.inv(products + (RIDGE + len(products) / cells) * np.eye(len(products)))


def rivals(effects: Array, roles: Roles, directed: bool) -> Array:
    """[regulator, target]: the largest other effect on the target, or the reverse effect."""
    size = abs(effects)
    second, first = np.sort(np.r_[size, 0 * size[:1]], axis=0)[-2:]
    largest = np.asarray(np.where(size == first, second, first))
    if directed:
        _, as_regulator, as_target = np.intersect1d(*roles, return_indices=True)
        both = np.ix_(as_regulator, as_target)
        largest[both] = np.maximum(largest[both], size[both].T)
    return largest


def log_factors(effects: Array, rivals: Array, possible: Array, cells: int) -> Array:
    """[regulator, target]: log Bayes factors against an empirical null (Efron 2004).

    With many cells every effect is significant, since the model is only roughly right. So what
    counts is how far one stands out: effects are a mixture of two Laplace distributions, whose
    scales are fitted by EM. A target whose effects are all large has a wider null.

    A regulator's own regulator, or its target, picks up part of a strong effect, and can stand far
    out of that null. Such echoes are as common as edges, at a scale that follows their `rivals`:

        factor = Laplace(real) / ((1 − chance) Laplace(null) + chance Laplace(echo))
    """
    size, chance = abs(effects), expected_chance(len(effects))
    own = np.sqrt((size**2 * possible).sum(axis=0) / np.maximum(possible.sum(axis=0), 1)) + 1e-12
    gain = (np.median(own) / own) ** OWN_SCALE
    size *= gain
    sample = np.sort(size[possible])
    sample = sample[:: 1 + len(sample) // 1_000_000]
    if not sample.any():
        return np.zeros(size.shape)
    least = SAMPLING / np.sqrt(cells)
    null = max(sample.mean() / 2, least)
    real = 4 * null
    for _ in range(100):
        log_factor = sample * (1 / null - 1 / real) - np.log(real / null)
        belief = 1 / (1 + (1 - chance) / chance * np.exp(-log_factor))
        null = max(np.average(sample, weights=1 + 1e-9 - belief), least)
        real = max(np.average(sample, weights=belief), LEAST_CONTRAST * null)
    echo = np.clip(ECHO * gain * rivals, null, real / LEAST_CONTRAST)
    no_edge = np.logaddexp(
        np.log((1 - chance) / null) - size / null, np.log(chance / echo) - size / echo
    )
    return possible * (-np.log(real) - size / real - no_edge)
