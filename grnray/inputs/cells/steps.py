"""Which cells may be the descendants of which: those of the next time, or the next pseudotimes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from grnray.data.arrays import Array
from grnray.data.cells import PooledCells, Step
from grnray.inputs.cells.constants import AT_REST, BATCH, STEPS

Pair = tuple[Array, Array]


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
