"""Regulators whose courses are the same, as far as any data could tell."""

import numpy as np

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics.timeline import fill_gaps
from grnray.evidence.constants import ALIKE
from grnray.evidence.profiles import unit_rows

_BLOCK = 500


def leaders(observations: Observations, samples: float) -> Array:
    """[regulator]: the first regulator of its group, which for most is itself.

    With so many effective `samples`, the share 1 − r² in which two courses differ could not buy
    either of them half a nat. It is never more than `ALIKE`, however few the samples.
    """
    values = fill_gaps(observations.values[observations.regulators], observations)
    courses = unit_rows(values - values.mean(axis=1, keepdims=True)).astype(np.float32)
    leader, least = np.arange(len(courses)), np.sqrt(1 - min(1 / samples, ALIKE))
    for start in range(0, len(courses), _BLOCK):
        close = np.abs(courses[start : start + _BLOCK] @ courses[: start + _BLOCK].T) > least
        for row, earlier in zip(*np.nonzero(np.tril(close, start - 1)), strict=True):
            if leader[earlier] == earlier and leader[start + row] == start + row:
                leader[start + row] = earlier
    return leader
