"""Which runs of a sweep get all the cores in turn, as `infer` would, and not one core each."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from grnray.run.cost import Place, estimate, most_workers
from grnray.run.plan import Plan

LONG_SECONDS = 120.0
"""A run that takes longer on one core is worth checkpoints. A run that is one task has none."""
_MARGIN = 1.25
"""For the sake of those checkpoints, a sweep may take this much longer."""


class Length(NamedTuple):
    """A run's estimated seconds. A peer's are unknown, and count as none."""

    alone: float = 0.0
    """On one core."""
    driver: float = 0.0
    """What no further core shortens, if it is spread."""
    work: float = 0.0
    workers: int = 1
    """The most that can share the work."""

    @classmethod
    def of(cls, plan: Plan) -> Self:
        alone, one, two = (
            estimate(plan.study, plan.settings, place).seconds
            for place in (Place(1), Place(1, on_ray=True), Place(2, on_ray=True))
        )
        work = 2 * (one - two)
        return cls(alone, one - work, work, most_workers(plan.study, plan.settings))


def spreads_first(lengths: Sequence[Length], cores: int) -> bool:
    """Whether to spread the first of these runs, which come longest first."""
    alone, driver, work, workers = np.array([*lengths, Length()]).T
    as_tasks = np.maximum(alone, alone[::-1].cumsum()[::-1] / cores)
    spread = np.r_[0, (driver + work / np.minimum(workers, cores))[:-1].cumsum()]
    seconds = spread + as_tasks  # by the number of runs that are spread
    long = np.sum(alone > LONG_SECONDS)
    return bool(seconds.min() < seconds[0] or (long and seconds[long] <= _MARGIN * seconds[0]))
