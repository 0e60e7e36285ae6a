"""The altered data on which a result is inferred again: with a part left out, or shuffled."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.data.wording import count
from grnray.dynamics.timeline import segment_of_point
from grnray.errors import InputError

_FEWEST_TIMES = 4
"""Three to learn from, and one to forecast."""


class Fold(NamedTuple):
    """[point] as bool. No series has a training point after one that is left out."""

    training: Array
    tested: Array


def make_folds(observations: Observations, most: int) -> tuple[list[Fold], str]:
    """At most so many folds, and a sentence that says what they leave out.

    Replicates leave together: with its twin in sight, any gene that tells the time would forecast
    a series. A single condition therefore gives up its last third, piece by piece.
    """
    series, times = observations.series(), observations.times
    timed = np.arange(len(times)) < series[-1].stop
    condition = observations.condition[segment_of_point(observations)]
    conditions = np.unique(condition[timed])
    if len(conditions) > 1:
        number = min(most, len(conditions))
        parts = [timed & np.isin(condition, conditions[first::number]) for first in range(number)]
        what = count(len(series), "series")
        if len(conditions) < len(series):
            what = f"{len(conditions)} conditions, each with its replicates,"
        how = "in turn" if number == len(conditions) else f"in {number} groups (--folds sets that)"
        return [Fold(~part, part) for part in parts], f"The {what} were left out {how}."
    moments = np.unique(times[timed])
    if len(moments) < _FEWEST_TIMES:
        raise InputError(
            f"One condition at {len(moments)} times has nothing to spare. To validate it takes "
            f"{_FEWEST_TIMES} times, or a second condition."
        )
    end = moments[-(len(moments) // 3) :]
    pieces = np.array_split(end, min(most, len(end)))
    folds = [Fold(~(timed & (times >= one[0])), timed & np.isin(times, one)) for one in pieces]
    return folds, (
        f"There is one condition, so its end was left out: {len(end)} of {len(moments)} times, "
        f"forecast by {count(len(folds), 'refit')} on earlier times."
    )


def only(observations: Observations, kept: Array) -> Observations:
    """The points that `kept` marks, without series that lose all but one or targets left flat."""
    segment, before = segment_of_point(observations), np.diff(observations.starts)
    lengths = np.bincount(segment[kept], minlength=len(before))
    stays = lengths >= np.minimum(before, 2)
    kept = kept & stays[segment]
    altered = observations.altered[stays[observations.altered[:, 0]]]
    values = np.ascontiguousarray(observations.values[:, kept])
    variance = observations.variance
    unforced = np.where(
        observations.forced(observations.targets)[:, kept], np.nan, values[observations.targets]
    )
    targets = observations.targets[np.fmax.reduce(unforced, 1) > np.fmin.reduce(unforced, 1)]
    part = replace(
        observations,
        values=values,
        variance=None if variance is None else np.ascontiguousarray(variance[:, kept]),
        times=observations.times[kept],
        starts=np.r_[0, np.cumsum(lengths[stays])],
        condition=np.unique(observations.condition[stays], return_inverse=True)[1],
        treated=observations.treated[stays],
        altered=np.c_[np.cumsum(stays)[altered[:, 0]] - 1, altered[:, 1:]],
        targets=targets,
    )
    return _with_prior(part, part.prior, np.isin(part.prior[:, 1], targets))


def shuffled_times(observations: Observations, rng: np.random.Generator) -> Observations:
    """Each series' samples in a random order, which replicates share so that they still agree."""
    order = np.arange(len(observations.times))
    moment = np.unique(observations.times, return_inverse=True)[1]
    keys = rng.random((observations.condition.max() + 1, moment.max() + 1))
    for series, condition in zip(observations.series(), observations.condition, strict=False):
        order[series] = series.start + np.argsort(keys[condition, moment[series]])
    variance = observations.variance
    return replace(
        observations,
        values=observations.values.take(order, axis=1),
        variance=None if variance is None else variance.take(order, axis=1),
    )


def shuffled_prior(observations: Observations, rng: np.random.Generator) -> Observations:
    """The targets swap their known regulators. Regulons keep their sizes and their overlaps."""
    renamed = np.arange(len(observations.values))
    renamed[observations.targets] = rng.permutation(observations.targets)
    prior = observations.prior.copy()
    prior[:, 1] = renamed[prior[:, 1]]
    return _with_prior(observations, prior, prior[:, 0] != prior[:, 1])


def _with_prior(observations: Observations, prior: Array, kept: Array) -> Observations:
    order = np.lexsort((prior[:, 1], prior[:, 0]))
    rows, sign, score = order[kept[order]], observations.prior_sign, observations.prior_score
    return replace(
        observations,
        prior=prior[rows],
        prior_sign=None if sign is None else sign[rows],
        prior_score=None if score is None else score[rows],
    )
