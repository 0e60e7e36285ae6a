"""Data Error: run a map from each first point, and compare its states with the data."""

import numpy as np

from grnray.data.arrays import Array
from grnray.methods.fcm.constants import STEEPNESS
from grnray.methods.fcm.paper import lanes
from grnray.methods.fcm.paper.courses import BLOCK, Courses
from grnray.methods.fcm.paper.sigmoid import sigmoid
from grnray.runtime.jit.compiled import kernel
from grnray.runtime.jit.vectors import dot


def new_states(courses: Courses) -> Array:
    """Room for the states of `data_error`, with the first points in place."""
    states = lanes.aligned_zeros(*courses.given.shape)
    states[:] = np.nan_to_num(courses.given)
    return states


@kernel
def data_error(genome: Array, courses: Courses, states: Array) -> float:
    """Return the mean squared error of a free run, and leave the run in `states`."""
    size = BLOCK * states.shape[2]
    flat, given, expected = states.ravel(), courses.given.ravel(), courses.expected.ravel()
    total, misses = 0.0, np.empty(size, np.float32)
    for block in range(len(courses.bounds) - 1):
        for step in range(courses.bounds[block] + 1, courses.bounds[block + 1]):
            _weigh(genome, courses.sources, courses.tiles, states, step)
            for offset in range(size):
                cell = np.uint64(step * size + offset)  # a signed index would stop vectorisation
                level = sigmoid(np.float32(STEEPNESS) * flat[cell])
                flat[cell] = level if np.isnan(given[cell]) else given[cell]
                miss = level - expected[cell]
                misses[offset] = np.float32(0) if np.isnan(miss) else miss
            total += dot(misses, misses)
    return total / courses.judged


@kernel
def _weigh(genome: Array, sources: Array, tiles: int, states: Array, step: int) -> None:
    """Write to `states[step]` each target's weighted sum of the step before, in a block of runs."""
    row = states.shape[2]
    for tile in range(tiles):
        a = b = c = d = e = lanes.zeros()
        for regulator in range(len(sources)):
            weights = lanes.load(genome, (tile * len(sources) + regulator) * lanes.WIDTH)
            level = (step - 1) * BLOCK * row + sources[regulator]
            a = lanes.add_scaled(a, weights, states, level)
            b = lanes.add_scaled(b, weights, states, level + row)
            c = lanes.add_scaled(c, weights, states, level + 2 * row)
            d = lanes.add_scaled(d, weights, states, level + 3 * row)
            e = lanes.add_scaled(e, weights, states, level + 4 * row)
        start = step * BLOCK * row + tile * lanes.WIDTH
        lanes.store(states, start, a)
        lanes.store(states, start + row, b)
        lanes.store(states, start + 2 * row, c)
        lanes.store(states, start + 3 * row, d)
        lanes.store(states, start + 4 * row, e)
