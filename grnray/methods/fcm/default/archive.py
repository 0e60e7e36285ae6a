"""Rows of a shard's targets as they travel and are stored, and what an archive keeps of them."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.ensemble import Ensemble
from grnray.methods.fcm.pareto import standing

Rows: TypeAlias = Ensemble
"""The ensembles of several targets: each field has the target as one more first axis."""


def stacked(ensembles: Sequence[Ensemble]) -> Rows:
    return Rows(*map(np.stack, zip(*ensembles, strict=True)))


def unstacked(rows: Rows) -> list[Ensemble]:
    return [Ensemble(*fields) for fields in zip(*rows, strict=True)]


def pooled(parts: Sequence[Rows], capacity: int) -> Rows:
    """Join each target's rows, in new arrays with room for `capacity` terms."""

    def widened(array: Array, width: int, fill: int) -> Array:
        wide = np.full((*array.shape[:2], width), fill, array.dtype)
        wide[..., : array.shape[2]] = array
        return wide

    return Rows(
        structure=np.hstack([widened(p.structure, capacity, -1) for p in parts], dtype=int),
        weights=np.hstack([widened(p.weights, capacity + 1, 0) for p in parts]),
        score=np.hstack([p.score for p in parts]),
        niche=np.hstack([p.niche for p in parts]),
    )


def best(rows: Rows, score: Array, most: int) -> Rows:
    """Each target's `most` rows by a score [target, row], best first and with little padding.

    Rows with a score of -inf are left out.
    """
    order = np.argsort(-score, axis=1, kind="stable")[:, :most]
    at = np.arange(len(order))[:, None], order[:, : np.isfinite(score).sum(axis=1).max()]
    kept = np.isfinite(score[at])
    structure = np.where(kept[..., None], rows.structure[at], -1)
    width = (structure >= 0).sum(axis=2).max(initial=0)
    return Rows(
        structure=structure[..., :width].astype(np.int16),
        weights=rows.weights[at][..., : width + 1].copy(),
        score=np.where(kept, rows.score[at], -np.inf),
        niche=rows.niche[at],
    )


def distinct(niche: Array, score: Array) -> Array:
    """The score, with -inf for all but the best row of each niche."""
    at = np.arange(len(score))[:, None], np.lexsort((-score, niche), axis=1)
    repeated = np.zeros(score.shape, bool)
    repeated[at[0], at[1][:, 1:]] = np.diff(niche[at], axis=1) == 0
    return np.where(repeated, -np.inf, score)


def undominated(score: Array, regulators: Array) -> Array:
    """The score, with -inf for rows that another beats in score and in number of regulators."""
    front = np.full(score.shape, -np.inf)
    for target, alive in enumerate(np.isfinite(score)):
        rank, _ = standing(np.column_stack([-score[target, alive], regulators[target, alive]]))
        front[target, alive] = np.where(rank == 0, score[target, alive], -np.inf)
    return front
