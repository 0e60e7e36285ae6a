"""Cut lineages into bins along pseudotime, and test whether their order means anything."""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.inputs.cells.constants import BINS, LEAST_CELLS, PERMUTATIONS, SHARED, SIGNIFICANT
from grnray.inputs.cells.matrix import group_means


class Trajectory(NamedTuple):
    """[cell]: where each lies."""

    time: Array
    """NaN for a cell that is not used."""
    weights: Array
    """[cell, lineage], with a sum of 1."""
    condition: Array
    """A number."""

    def kinds(self) -> Array:
        """[cell]: a number shared by those that only pseudotime tells apart, or -1."""
        traits = np.c_[self.condition, self.weights.argmax(axis=1), self.weights > 0]
        kind = np.unique(traits, axis=0, return_inverse=True)[1].ravel()
        return np.where(np.isnan(self.time), -1, kind)


class Course(NamedTuple):
    condition: int
    lineage: int
    bins: list[int]


class Bins(NamedTuple):
    of_cell: Array
    """[cell]: its bin, or -1."""
    courses: list[Course]
    """Each bin is in one. A branch gets its first bin from another in `with_forks`."""


def ticks(time: Array, most: int) -> Array:
    """[cell]: which of at most so many equally full stretches it is in, or -1.

    Ranks serve, since a pseudotime's unit means nothing. Equal times stay together.
    """
    known = ~np.isnan(time)
    rank = np.searchsorted(np.sort(time[known]), time[known])
    tick = np.full(len(time), -1)
    tick[known] = np.unique(rank * most // known.sum(), return_inverse=True)[1]
    return tick


def cut(trajectory: Trajectory, count: int) -> Bins:
    """At most `count` bins a lineage. A stretch that lineages share belongs to the first."""
    tick, of_cell, courses = ticks(trajectory.time, count), np.full(len(trajectory.time), -1), []
    made = 0
    for condition in np.unique(trajectory.condition[tick >= 0]).tolist():
        own = np.where(trajectory.condition == condition, tick, -1)
        stretches = [np.flatnonzero(own == one) for one in range(tick.max() + 1)]
        owners = [_owners(trajectory.weights[cells]) for cells in stretches]
        for lineage in range(trajectory.weights.shape[1]):
            parts = [cells[of == lineage] for cells, of in zip(stretches, owners, strict=True)]
            if bins := _filled_up(parts):
                for number, cells in enumerate(bins, made):
                    of_cell[cells] = number
                courses.append(Course(condition, lineage, list(range(made, made + len(bins)))))
                made += len(bins)
    return Bins(of_cell, courses)


def _owners(weights: Array) -> Array:
    """[cell]: the one lineage that each cell of a stretch counts for."""
    overlap = weights.T @ weights
    shared = overlap > SHARED * np.sqrt(np.outer(overlap.diagonal(), overlap.diagonal()))
    leader = np.arange(len(shared))
    for lineage in np.flatnonzero(shared.diagonal()):
        leader[lineage] = leader[shared[lineage].argmax()]
    return (weights @ np.eye(len(leader))[leader]).argmax(axis=1)


def _filled_up(parts: list[Array]) -> list[Array]:
    """Join neighbours until each has enough cells."""
    bins, pending = [], np.empty(0, int)
    for cells in parts:
        pending = np.r_[pending, cells]
        if len(pending) >= LEAST_CELLS:
            bins.append(pending)
            pending = pending[:0]
    return [*bins[:-1], np.r_[bins[-1], pending]] if bins else []


def best_cut(trajectory: Trajectory, states: Array) -> Bins:
    """The bins whose means best predict a cell that is left out of them."""

    def error(bins: Bins) -> float:
        used = bins.of_cell >= 0
        group = bins.of_cell[used]
        size = np.bincount(group)[group]
        squares = ((states[used] - group_means(states[used], group)[group]) ** 2).sum(axis=1)
        return float(np.mean(squares * (size / (size - 1)) ** 2))

    return min((cut(trajectory, count) for count in BINS), key=error)


def with_forks(bins: Bins, time: Array, states: Array) -> list[Course]:
    """Start each course that begins late at the most similar bin that comes just before it."""
    centre, used = group_means(states, bins.of_cell), bins.of_cell >= 0
    first, last = np.full(len(centre), np.inf), np.full(len(centre), -np.inf)
    np.minimum.at(first, bins.of_cell[used], time[used])
    np.maximum.at(last, bins.of_cell[used], time[used])
    middle, forked = group_means(time[:, None], bins.of_cell)[:, 0], []
    for course in bins.courses:
        start = course.bins[0]
        earlier = [
            [one for one in other.bins if middle[one] < first[start] and last[one] < middle[start]]
            for other in bins.courses
            if other.condition == course.condition
        ]
        ends = [some[-1] for some in earlier if some]
        fork = sorted(ends, key=lambda one: ((centre[one] - centre[start]) ** 2).sum())[:1]
        forked.append(course._replace(bins=fork + course.bins))
    return forked


def is_ordered(states: Array, tick: Array, kind: Array) -> bool:
    """Whether cells of one kind differ more between ticks than if those were shuffled."""
    used = np.flatnonzero(kind >= 0)
    used = used[np.argsort(kind[used], kind="stable")]
    kind = kind[used]
    group = np.unique(kind * (tick.max() + 1) + tick[used], return_inverse=True)[1]
    centred, size = states[used] - group_means(states[used], kind)[kind], np.bincount(group)

    def between(group: Array) -> float:
        return float(size @ (group_means(centred, group) ** 2).sum(axis=1))

    rng = np.random.default_rng(0)
    null = [between(group[np.argsort(kind + rng.random(len(kind)))]) for _ in range(PERMUTATIONS)]
    return bool(between(group) > (1 + 1e-9) * np.mean(null) + SIGNIFICANT * np.std(null))
