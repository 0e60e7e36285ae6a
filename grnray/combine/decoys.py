"""Decoys: candidates that look like regulators and regulate nothing.

Where some genes are no regulators, those are the decoys, as in proteomics (Elias and Gygi 2007).
Otherwise a regulator's decoy keeps all that the other genes can tell of it, which includes any
hidden common cause, and has the rest from another time, like a knockoff (Candès et al. 2018).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grnray.combine import constants
from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics import timeline
from grnray.dynamics.scales import Scale
from grnray.evidence.constants import DECOYS, SPECTRUM_GENES
from grnray.evidence.margin import has_bystanders


class Decoys(NamedTuple):
    observations: Observations
    """With the decoys as further genes, and as the last regulators."""
    origins: Array
    """[decoy]: the gene that it was made from."""
    models: Array
    """[decoy]: the regulator that it stands for, as a gene."""
    are_genes: bool


def add_decoys(observations: Observations, power: float, rng: np.random.Generator) -> Decoys:
    """`power` is the transform under which genes are predicted from each other."""
    regulators, values = observations.regulators, observations.values
    regulators = regulators[~np.isnan(values[regulators]).all(axis=1)]
    others = np.setdiff1d(observations.targets, regulators)
    fewest, most = DECOYS
    if are_genes := has_bystanders(observations):
        count = min(np.clip(len(regulators), fewest, most), len(others))
        models = np.resize(rng.permutation(regulators), count)
        origins = _matched(observations, models, others, rng)
        courses = values[origins]
    else:
        models = origins = timeline.evenly(regulators, most)
        courses = _knockoffs(observations, origins, power)
    variance = observations.variance
    extended = replace(
        observations,
        values=np.vstack([values, courses]),
        regulators=np.r_[observations.regulators, len(values) + np.arange(len(courses))],
        variance=None if variance is None else np.vstack([variance, variance[origins]]),
    )
    return Decoys(extended, origins, models, are_genes)


def _matched(
    observations: Observations, models: Array, others: Array, rng: np.random.Generator
) -> Array:
    """For each of the `models`, a different one of the `others` with about its relative spread."""
    values = np.ma.masked_invalid(observations.values)
    spread = values.std(axis=1) / (1 if observations.log_scale else values.mean(axis=1))
    spread = np.ma.filled(spread, 0)
    left, chosen = others[np.argsort(spread[others], kind="stable")], []
    for gene in models:
        place = np.searchsorted(spread[left], spread[gene]) + rng.integers(-2, 2)
        place = np.clip(place, 0, len(left) - 1)
        chosen.append(left[place])
        left = np.delete(left, place)
    return np.array(chosen, np.int64)


def _knockoffs(observations: Observations, genes: Array, power: float) -> Array:
    predictors = np.union1d(timeline.evenly(observations.targets, SPECTRUM_GENES), genes)
    values = timeline.fill_gaps(observations.values[predictors], observations)
    scales = [Scale.fit(course, power) for course in values]
    x = np.array([scale.forward(course) for scale, course in zip(scales, values, strict=True)])
    rows, starts, half = (
        np.searchsorted(predictors, genes),
        observations.starts[1:-1],
        x.shape[1] // 2,
    )
    own = unexplained(x, rows, _blocks(observations))
    shift = starts[np.abs(starts - half).argmin()] if len(observations.series()) > 1 else half
    decoys = x[rows] - own + np.roll(own, shift, axis=1)
    decoys = np.clip(decoys, x[rows].min(axis=1, keepdims=True), x[rows].max(axis=1, keepdims=True))
    return np.array([scales[row].back(decoy) for row, decoy in zip(rows, decoys, strict=True)])


def _blocks(observations: Observations) -> list[Array]:
    """Points that are predicted together: whole series, since a gene's next point gives it away."""
    segment, count = timeline.segment_of_point(observations), constants.KNOCKOFF_BLOCKS
    if len(observations.series()) < 3:
        return np.array_split(np.arange(len(segment)), min(count, len(segment)))
    return [np.flatnonzero(segment % count == block) for block in np.unique(segment % count)]


def unexplained(
    x: Array, rows: Array, blocks: list[Array], ridges: Array = constants.KNOCKOFF_RIDGES
) -> Array:
    """[row, point]: the error of a ridge regression on all other rows of `x`, fitted off the block.

    With the training points X and M = (XX' + λI)⁻¹, row g's error at a new point x is
    (Mx)_g / M_gg. For X = USV', λM = I − UU' + U diag(λ / (s² + λ)) U'. Each row takes its best λ.
    """
    errors = np.zeros((len(ridges), len(rows), x.shape[1]), np.float32)
    for block in blocks:
        train = timeline.evenly(
            np.setdiff1d(np.arange(x.shape[1]), block), constants.KNOCKOFF_POINTS
        )
        u, singular, _ = np.linalg.svd(x[:, train], full_matrices=False)
        inside, own = u.T @ x[:, block], u[rows]
        outside = x[rows][:, block] - own @ inside
        for error, ridge in zip(errors, ridges * max(len(x), len(train)), strict=True):
            kept = ridge / (singular**2 + ridge)
            diagonal = 1 - np.sum(own**2, axis=1) + own**2 @ kept
            error[:, block] = (outside + (own * kept) @ inside) / diagonal[:, None]
    return errors[np.sum(errors**2, axis=2).argmin(axis=0), np.arange(len(rows))]
