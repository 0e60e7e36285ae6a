"""The conditions of a study, and each gene's mean course under one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from grnray.analysis.constants import MOST_TIMES
from grnray.data.arrays import Array
from grnray.data.study import Observations, Study
from grnray.data.wording import some
from grnray.dynamics.timeline import evenly, interpolation
from grnray.errors import InputError
from grnray.inputs.readers.names import match


class Condition(NamedTuple):
    """Series that are replicates."""

    name: str
    series: Array
    """Segments of `Observations`."""
    treated: bool

    def times(self, observations: Observations) -> Array:
        """The times at which any replicate was sampled."""
        points = observations.series()
        return evenly(
            np.unique(np.r_[*(observations.times[points[n]] for n in self.series)]), MOST_TIMES
        )

    def design(self, observations: Observations) -> tuple[Array, Array]:
        """[point, time] and [point, replicate], over the points of its series in their order.

        A sample is the course at its time plus its replicate's offset.
        """
        points = observations.series()
        own = [observations.times[points[n]] for n in self.series]
        replicate = np.repeat(np.eye(len(own)), [len(times) for times in own], axis=0)
        return interpolation(self.times(observations), np.concatenate(own)).T, replicate

    def weights(self, observations: Observations, times: Array) -> Iterator[tuple[slice, Array]]:
        """Each replicate's points, and their parts [point, time] in the mean course.

        The course is the least-squares fit of `design`, so a missing sample neither bends it nor
        makes a step. Where replicates share no time, the flattest such course with the smallest
        offsets is taken. It is linear between the samples and level beyond them.
        """
        knots, design = self.times(observations), np.hstack(self.design(observations))
        inverse = np.linalg.pinv(design, 1e-9)
        free, unit = np.eye(len(inverse)) - inverse @ design, np.eye(len(inverse))
        penalty = np.vstack([np.diff(unit[: len(knots)], axis=0), unit[len(knots) :]])
        inverse -= free @ np.linalg.pinv(penalty @ free, 1e-9) @ penalty @ inverse
        parts, start = inverse[: len(knots)].T @ interpolation(knots, times), 0
        parts[abs(parts) < 1e-12] = 0
        points = observations.series()
        for series in (points[n] for n in self.series):
            yield series, parts[start : (start := start + series.stop - series.start)]

    def mean(self, observations: Observations, values: Array, times: Array) -> Array:
        """[gene, time], from `values` [gene, point] without gaps."""
        parts = self.weights(observations, times)
        return np.asarray(sum(values[:, series] @ weights for series, weights in parts))


def conditions_of(study: Study) -> list[Condition]:
    """In the order of the input. A series without a condition goes by its own name."""
    observations = study.observations
    named = {one["name"]: one["condition"] for one in study.summary.get("series", [])}
    numbers = observations.condition[: len(observations.series())]
    groups = (np.flatnonzero(numbers == number) for number in dict.fromkeys(numbers.tolist()))
    return [
        Condition(
            named.get(study.runs[series[0]])
            or ("all" if len(series) > 1 else study.runs[series[0]]),
            series,
            bool(observations.treated[series].any()),
        )
        for series in groups
    ]


def find_condition(study: Study, name: str, option: str) -> Condition:
    conditions = conditions_of(study)
    names = [one.name for one in conditions]
    (place,) = match([str(name)], names)
    if place < 0:
        raise InputError(f"{option} names {name!r}, but the conditions are {some(names, 30)}.")
    return conditions[place]
