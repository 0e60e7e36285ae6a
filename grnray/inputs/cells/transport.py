"""Match cells to their likely descendants, since no cell is measured twice.

The match is entropic optimal transport between neighbouring times, as in Waddington-OT
(Schiebinger et al. 2019), solved by Sinkhorn's iteration (Cuturi 2013) in batches.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.data.cells import PooledCells
from grnray.inputs.cells.constants import AT_REST, BATCH, BLUR, DRIFT, RIDGE, SINKHORN_ROUNDS, STEPS

Pair = tuple[Array, Array]


class Step(NamedTuple):
    """Cells, and others that were caught a little later."""

    before: Array
    after: Array
    weight: float


def plan(before: Array, after: Array) -> Array:
    """[cell before, cell after]: a joint distribution with even margins, from their states.

    It minimises the mean of |x − y|² − ε × entropy. Given the margins, only −2 x·y matters, for
    centred x and y, and ε is a share of its spread.
    """
    affinity = (before - before.mean(axis=0)) @ (after - after.mean(axis=0)).T
    affinity /= BLUR * affinity.std() + 1e-12
    affinity -= affinity.max(axis=1, keepdims=True)
    kernel = np.exp(affinity - affinity.max(axis=0)) + 1e-100
    row = np.ones(len(before))
    for _ in range(SINKHORN_ROUNDS):
        column = 1 / (len(after) * (row @ kernel))
        row = 1 / (len(before) * (kernel @ column))
    return row[:, None] * kernel * column


def drift(states: Array, steps: Iterable[Step]) -> Array:
    """[component, component]: how a cell's state foretells its descendants', by least squares.

    Plain transport expects a cell to stay where it is. Matching it again from where this map
    sends it follows the dynamics better.
    """
    size = states.shape[1] + 1
    xx, xy = np.zeros((size, size)), np.zeros((size, size - 1))
    for step in steps:
        before, after = states[step.before], states[step.after]
        x = np.c_[before, np.ones(len(before))]
        xx += step.weight * x.T @ x / len(x)
        xy += step.weight * x.T @ plan(before, after) @ after
    fitted = np.linalg.solve(xx + (RIDGE * xx[-1, -1] + 1e-9) * np.eye(size), xy)[:-1]
    return DRIFT * fitted + (1 - DRIFT) * np.eye(size - 1)


def steps(cells: PooledCells, courses: Sequence[Sequence[str]]) -> Iterator[Step]:
    """The steps along courses of samples, in batches. One counts for more if the cells move."""
    spread = np.sqrt(cells.states.var(axis=0).sum()) + 1e-12
    whole = _between_snapshots(cells, courses) if cells.ticks is None else _along(cells, courses)
    for before, after in whole:
        if min(len(before), len(after)) > 1:
            parts = -(-max(len(before), len(after)) // BATCH)
            moved = cells.states[after].mean(axis=0) - cells.states[before].mean(axis=0)
            weight = np.sqrt(len(before) * len(after)) / parts
            weight *= AT_REST + np.linalg.norm(moved) / spread
            for part in range(parts):
                yield Step(_share(before, part, parts), _share(after, part, parts), weight)


def _share(cells: Array, part: int, parts: int) -> Array:
    """The smaller side is cut into fewer parts, which serve several times."""
    own = min(parts, max(1, 4 * len(cells) // BATCH))
    return cells[part % own :: own]


def _between_snapshots(cells: PooledCells, courses: Sequence[Sequence[str]]) -> Iterator[Pair]:
    """An input shows its effect only against a step without it: the start is taken as at rest."""
    if cells.inputs:
        for start in dict.fromkeys(course[0] for course in courses):
            yield (cells.members[start][::2], cells.members[start][1::2])
    for before, after in dict.fromkeys(pair for course in courses for pair in pairwise(course)):
        yield (cells.members[before], cells.members[after])


def _along(cells: PooledCells, courses: Sequence[Sequence[str]]) -> Iterator[Pair]:
    """Windows that overlap by half, so that it matters little where they are cut."""
    assert cells.ticks is not None
    width = 1 + int(cells.ticks.max() >= STEPS)
    for course in courses:
        own = np.concatenate([cells.members[sample] for sample in course])
        for start in range(cells.ticks.max() + 1):
            window = (cells.ticks[own] - start) // width
            yield (own[window == 0], own[window == 1])
