"""Where a network of fitted models comes to rest."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array

_AT_REST = 1e-3
_EXACT = 1e-10
"""The distance from the fixed point, as a share of a gene's range, at which a gene counts as
settled, and at which further steps could change nothing."""


class Relaxation(NamedTuple):
    """The iteration x ← x + damping (f(x) − x), which keeps the fixed points of f."""

    damping: float = 0.5
    steps: int = 200
    averaged: int = 100
    """The result is the mean of so many last steps, so a network that oscillates gets its mean."""


class SteadyState(NamedTuple):
    levels: Array
    """[member, gene]."""
    settled: Array
    """[member, gene]: whether the level had stopped moving."""


def relax(
    drive: Callable[[Array], Array],
    start: Array,
    targets: Array,
    held: dict[int, float],
    span: Array | float,
    relaxation: Relaxation,
) -> SteadyState:
    """Iterate from `start` [member, gene], with some genes held at given levels.

    `drive` gives f(x) as [member, target], and `span` is each gene's range.
    """
    state, gap, total = start.copy(), np.zeros_like(start), np.zeros_like(start)
    genes, levels = list(held), list(held.values())
    state[:, genes] = levels
    for left in range(relaxation.steps - 1, -1, -1):
        gap[:, targets] = drive(state) - state[:, targets]
        gap[:, genes] = 0
        state += relaxation.damping * gap
        if (np.abs(gap) <= _EXACT * span).all():
            total += min(left + 1, relaxation.averaged) * state
            break
        if left < relaxation.averaged:
            total += state
    return SteadyState(total / relaxation.averaged, np.abs(gap) <= _AT_REST * span)
