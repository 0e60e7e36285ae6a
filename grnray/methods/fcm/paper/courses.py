"""Observations arranged for free runs, several at a time."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics.timeline import fill_gaps
from grnray.errors import InputError
from grnray.methods.fcm.paper import lanes
from grnray.methods.fcm.paper.scaling import MIDDLE, state_range

BLOCK = 5
"""How many runs go through the matrix product together. Their sums just fill AVX2's registers."""


class Courses(NamedTuple):
    """Runs in blocks of `BLOCK`, one block's steps after another's.

    The nodes are the targets, padding up to a whole tile, and the regulators that are no targets.
    """

    given: Array
    """[step, run, node]: a state that comes from the data, or NaN where the map computes it."""
    expected: Array
    """[step, run, node]: what the map should compute, or NaN where it is not judged."""
    points: Array
    """[step, run]: the point of the observations, or -1 past the end of a run."""
    bounds: Array
    """[block + 1]: the step at which each block starts."""
    sources: Array
    """[regulator]: its node."""
    tiles: int
    """How many tiles the targets fill."""
    judged: int
    """How many values are expected."""


def arrange(observations: Observations) -> Courses:
    """Lay out every run. A steady state is one step that should lead back to its start.

    First points, regulators that are no targets and knocked-out genes are given, with gaps filled.
    """
    scaled = state_range(observations.values).forward(observations.values)
    filled = fill_gaps(scaled, observations, MIDDLE)
    targets = observations.targets
    inputs = np.setdiff1d(observations.regulators, targets)
    tiles = -(-len(targets) // lanes.WIDTH)
    node = np.full(len(scaled), -1)
    node[targets] = np.arange(len(targets))
    node[inputs] = tiles * lanes.WIDTH + np.arange(len(inputs))

    points, bounds = _blocks(observations.starts)
    given = lanes.aligned_zeros(*points.shape, tiles * lanes.WIDTH + len(inputs))
    expected = lanes.aligned_zeros(*given.shape)
    given[..., node[inputs]] = filled.T[:, inputs][points]
    held = observations.forced(targets).T[points] != 0
    held[bounds[:-1]] = True
    given[..., : len(targets)] = np.where(held, filled.T[:, targets][points], np.nan)
    expected[:] = np.nan
    unjudged = held | (points < 0)[..., None]
    expected[..., : len(targets)] = np.where(unjudged, np.nan, scaled.T[:, targets][points])
    judged = int(np.isfinite(expected).sum())
    if not judged:
        raise InputError(
            "No target is measured after the first time point: there is nothing to fit."
        )
    return Courses(given, expected, points, bounds, node[observations.regulators], tiles, judged)


def _blocks(starts: Array) -> tuple[Array, Array]:
    """Group runs of like length. Return `Courses.points` and `Courses.bounds`."""
    runs = [np.arange(a, b) if b - a > 1 else np.array([a, a]) for a, b in pairwise(starts)]
    runs.sort(key=len, reverse=True)
    bounds = np.cumsum([0, *map(len, runs[::BLOCK])])
    points = np.full((bounds[-1], BLOCK), -1)
    for number, run in enumerate(runs):
        block, place = divmod(number, BLOCK)
        points[bounds[block] : bounds[block] + len(run), place] = run
    return points, bounds
