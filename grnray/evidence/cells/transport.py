"""Match cells to their likely descendants, since no cell is measured twice.

The match is entropic optimal transport between neighbouring times, as in Waddington-OT
(Schiebinger et al. 2019), solved by Sinkhorn's iteration (Cuturi 2013) in batches.
"""

from collections.abc import Iterable

import numpy as np

from grnray.data.arrays import Array
from grnray.data.cells import Step
from grnray.evidence.cells.constants import BLUR, DRIFT, RIDGE, SINKHORN_ROUNDS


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
