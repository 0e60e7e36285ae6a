"""Forecast each left-out sample from the earlier ones, with and without a network's edges.

Both forecasts of a target come from one model, that of `model.kalman`, with

    drive(t) = bias + own(t − 1) + own(t − 2) + the series' push and offset + delayed regulators

and the rival lacks only the last term, which is linear or quadratic. Weights, memory and noise are
fitted for each of the two by marginal likelihood, on the training points. Nobody knows the push or
the offset of a new series: the filter learns them from its earlier samples as it goes. So every row
of a whitened design reads only the past, and its residual is the error of a true forecast.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from grnray.analysis.constants import (
    MEMORIES,
    OFFSET_VARIANCES,
    PROCESS_SHARES,
    PUSH_VARIANCES,
    RIDGES,
    UNKNOWN_START,
)
from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics import timeline
from grnray.dynamics.kalman import kalman, whiten
from grnray.dynamics.scales import Scale
from grnray.settings import Settings

_OWN_INPUTS = 3
"""The bias and two earlier values."""


class ForecastFold(NamedTuple):
    """A fold, and the edges that were selected without its left-out points."""

    training: Array
    tested: Array
    regulator: Array
    target: Array
    lag: Array
    """In the input's unit of time."""
    transform: float
    push: Array
    """[point]: the share of the step before it that was treated."""


def forecast_errors(
    observations: Observations, fold: ForecastFold, settings: Settings, batch: Array
) -> dict[str, Array]:
    """`errors` [target, 2, point]: their sizes by its own past, and with its regulators.

    They are 0 where nothing was forecast.
    """
    errors = np.zeros((len(batch), 2, len(observations.times)))
    step = timeline.steps(observations)
    first = observations.starts[timeline.segment_of_point(observations)]
    for row, gene in zip(errors, batch, strict=True):
        values = np.where(observations.forced(gene), np.nan, observations.values[gene])
        if not (fold.training & (step > 0) & ~np.isnan(values)).any():
            continue
        y = Scale.fit(values[fold.training], fold.transform).forward(values)
        own, earlier = _carried(y, first), np.maximum(np.arange(len(y)) - [[1], [2]], first)
        edges = fold.target == gene
        regulators = [
            _delayed(observations, fold.training, first, *edge)
            for edge in zip(fold.regulator[edges], fold.lag[edges], strict=True)
        ]
        inputs = np.vstack(
            [np.ones(len(y)), own[earlier], *regulators, (np.square(regulators) - 1) / 2]
        )
        row[:] = fold.tested * np.abs(_errors(y, inputs, fold.push, step, first, fold.training))
    return {"errors": errors}


def _carried(standardised: Array, first: Array) -> Array:
    """Fill each gap with the series' last value, or the mean. To interpolate would look ahead."""
    points = np.arange(len(standardised))
    last = np.maximum.accumulate(np.where(np.isnan(standardised), first, points))
    return np.nan_to_num(standardised[last])


def _delayed(
    observations: Observations, training: Array, first: Array, gene: int, lag: float
) -> Array:
    """A regulator's level `lag` before each point, but no later than the previous sample."""
    values, delayed = observations.values[gene], np.zeros(len(first))
    seen = values[training & ~np.isnan(values)]
    if len(seen) and seen.std():
        level = _carried(
            (np.clip(values, seen.min(), seen.max()) - seen.mean()) / seen.std(), first
        )
        for series in observations.series():
            times = observations.times[series]
            read = np.minimum(times - np.nan_to_num(lag), np.r_[times[0], times[:-1]])
            delayed[series] = np.interp(read, times, level[series])
    return delayed


def _errors(
    y: Array, inputs: Array, push: Array, step: Array, first: Array, training: Array
) -> Array:
    """[2, point]: the errors of the most probable model without the regulators, and with them.

    Both are divided by the spread that the first one expects at that point, so that the onset of
    an unknown push counts for no more than any other sample.
    """
    usable = (step > 0) & ~np.isnan(y)
    fitted = training & usable
    best, errors, expected = np.full(2, -np.inf), np.zeros((2, len(y))), np.ones(len(y))
    widths = (0, _OWN_INPUTS), (1, (_OWN_INPUTS + len(inputs)) // 2), (1, len(inputs))
    for memory, share in product(MEMORIES, PROCESS_SHARES):
        noise = kalman(y, step, UNKNOWN_START * (step == 0), memory, share)
        rows = np.vstack([inputs, np.ones(len(y)), push])
        whiten(noise, rows)
        rows = np.vstack([noise.data, rows])
        for push_variance in PUSH_VARIANCES if push.any() else (0.0,):
            unpushed, wider = _without_offset(rows[:-1], rows[-1], first, push_variance)
            for offset_variance in OFFSET_VARIANCES:
                white, spread = _without_offset(unpushed[:-1], unpushed[-1], first, offset_variance)
                spread *= wider / np.where(usable, noise.scale, 1)
                for model, width in widths:
                    data, design = white[0], white[1 : 1 + width]
                    evidence, weights = _ridge(data[fitted], design[:, fitted])
                    if (evidence := evidence - np.log(spread[fitted]).sum()) > best[model]:
                        residual = usable * (data - weights @ design)
                        best[model], errors[model] = evidence, residual * spread
                        if model == 0:
                            expected = spread * np.sqrt(np.mean(residual[fitted] ** 2) + 1e-12)
    return errors / expected


def _without_offset(
    rows: Array, offset: Array, first: Array, variance: float
) -> tuple[Array, Array]:
    """Whiten `rows` again, for a weight of `offset` that each series draws anew.

    With sums over the series' earlier points, that weight has the variance u = v / (1 + v Σ o²)
    and the mean u Σ o x. So the innovation is x − o u Σ o x, with the spread √(1 + u o²).
    """

    def so_far(terms: Array) -> Array:
        before = np.zeros_like(terms)
        np.cumsum(terms[..., :-1], axis=-1, out=before[..., 1:])
        return before - before[..., first]

    doubt = variance / (1 + variance * so_far(offset**2))
    spread = np.sqrt(1 + doubt * offset**2)
    return (rows - offset * doubt * so_far(offset * rows)) / spread, spread


def _ridge(data: Array, design: Array) -> tuple[float, Array]:
    """The log marginal likelihood and the weights, at the best ridge λ and noise variance.

    That is −n/2 log(y'y − y'X (X'X + λ)⁻¹ X'y) − 1/2 log det(1 + X'X / λ), up to a constant.
    """
    sizes, rotation = np.linalg.eigh(design @ design.T)
    ridges = np.array(RIDGES)[:, None]
    overlap, shrunk = rotation.T @ (design @ data), np.maximum(sizes, 0) + ridges
    left = np.maximum(data @ data - (overlap**2 / shrunk).sum(axis=1), 1e-12)
    evidence = -(len(data) * np.log(left) + np.log(shrunk / ridges).sum(axis=1)) / 2
    return float(evidence.max()), rotation @ (overlap / shrunk[evidence.argmax()])
