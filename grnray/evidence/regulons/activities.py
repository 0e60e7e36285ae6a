"""A regulator's activity, read from the genes that it regulates.

As in network component analysis (Liao et al. 2003), a gene's course is a loading times an activity,
plus noise. Here each gene follows one regulon or none, and EM finds out which: listed genes that
do not follow drop out, and unlisted ones that do are taken in.
"""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics.constants import FIRST_ACTIVITY_SHARE
from grnray.dynamics.fit.activities import RegulonCourses
from grnray.evidence import constants
from grnray.evidence.profiles import log_levels, unit_rows
from grnray.evidence.regulons.known import Known
from grnray.runtime.work import Runner
from grnray.settings import Settings

_BLOCK = 2000
"""Genes at a time, which bounds the memory."""


class Estimates(NamedTuple):
    courses: Array
    """[batch, regulon, point], with mean 0 and variance 1; all 0 for a regulon without genes."""


def folds(observations: Observations) -> Array:
    """[gene]: deal the genes out by their mean level, which does not depend on their order."""
    rank = np.argsort(np.argsort(np.nansum(observations.values, axis=1), kind="stable"))
    return rank % constants.ACTIVITY_FOLDS


def of_coherent(
    observations: Observations, known: Known, p_values: Array, reliability: float, runner: Runner
) -> RegulonCourses | None:
    """The activities of the regulons whose genes move together. A doubtful prior gives fewer."""
    if not (usable := p_values < constants.COHERENT * reliability).any():
        return None
    targets, fold = observations.targets, folds(observations)
    work = [targets[fold[targets] != left] for left in range(constants.ACTIVITY_FOLDS + 1)]
    (courses,) = gathered(runner.map("activities", estimate, [observations, known], work))
    if not (usable := usable & courses.any(axis=2).all(axis=0)).any():
        return None
    sources = known.sources[usable]
    silent = np.isnan(observations.values[observations.regulators[sources]]).all(axis=1)
    share = np.where(silent, 1, FIRST_ACTIVITY_SHARE)
    courses, own = courses[:, usable], log_levels(observations)[observations.regulators[sources]]
    own = unit_rows(own - own.mean(axis=1, keepdims=True))
    now, later = (np.sum(np.roll(own, lag, 1) * unit_rows(courses[-1]), axis=1) for lag in (0, 2))
    alike = np.where(np.abs(now) > np.abs(later), now, later)
    signed = np.bincount(known.regulon, known.sign != 0)[usable] > 0
    up = np.where(signed, 1, np.sign(alike) * (np.abs(alike) > constants.OWN_COURSE))
    return RegulonCourses(sources, courses, share, p_values[usable], up.astype(np.int8), fold)


def estimate(
    observations: Observations, known: Known, settings: Settings, genes: Array
) -> Estimates:
    """A task: the activities that these genes, and no others, imply."""
    known, values = known.among(genes), log_levels(observations)
    courses = unit_rows(values - values.mean(axis=1, keepdims=True)).astype(np.float32)
    signs = np.where(known.sign < 0, -1, 1)
    listed = known.table(signs).T @ courses[known.genes]
    sums, loadings = listed, known.table(signs).toarray()
    for _ in range(constants.ACTIVITY_ROUNDS if len(known.genes) else 0):
        sums, loadings = _refined(courses, known, genes, sums, loadings)
    # Up is the direction in which most of the prior's signs hold. No sign counts as activation.
    agreement = np.sum(sums * listed, axis=1, keepdims=True)
    scale = np.where(agreement < 0, -1, 1) * np.sqrt(courses.shape[1])
    return Estimates((scale * unit_rows(sums))[None].astype(np.float32))


def _refined(
    courses: Array, known: Known, genes: Array, sums: Array, loadings: Array
) -> tuple[Array, Array]:
    """One step of EM. `loadings` [known gene, regulon] are the listed genes' parts in `sums`.

    A gene that correlates by c with a regulon's other genes has the likelihood (1 − c²) ** (−d / 2)
    against following none, where d is the number of directions in which the genes vary.
    """
    sample = courses[genes[:: -(-len(genes) // _BLOCK)]]
    directions = len(sample) ** 2 / np.sum((sample @ sample.T) ** 2)  # (Σλ)² / Σλ²
    sizes = np.bincount(known.regulon, minlength=len(known.sources))
    listed_sums, found_sums, found = np.zeros_like(sums), np.zeros_like(sums), np.zeros(len(sums))
    updated = np.zeros_like(loadings)
    for block in np.array_split(genes, -(-len(genes) // _BLOCK)):
        places, is_listed = known.places(block), known.rows(block) > 0
        own = loadings[places] * is_listed
        products = courses[block] @ sums.T
        squares = np.sum(sums**2, axis=1) - 2 * own * products + own**2
        correlation = np.clip(
            (products - own) / np.sqrt(np.maximum(squares, 0) + 1e-3), -0.99, 0.99
        )
        agrees = known.rows(block, known.sign) * correlation >= 0
        prior = np.where(
            is_listed, np.where(agrees, 1, constants.WRONG_SIGN), sizes / len(genes) / 2
        )
        odds = prior * (1 - correlation.astype(float) ** 2) ** (-min(directions, 100) / 2)
        parts = (odds / (1 + odds.sum(axis=1, keepdims=True)) * correlation).astype(np.float32)
        updated[places[places >= 0]] = (parts * is_listed)[places >= 0]
        listed_sums += (parts * is_listed).T @ courses[block]
        found_sums += (parts * ~is_listed).T @ courses[block]
        found += np.abs(parts * ~is_listed).sum(axis=0)
    # Found genes never outweigh the listed ones, or a regulon would drift to the largest trend.
    restraint = np.minimum(np.abs(updated).sum(axis=0) / (found + 1e-9), 1).astype(np.float32)
    return listed_sums + restraint[:, None] * found_sums, updated
