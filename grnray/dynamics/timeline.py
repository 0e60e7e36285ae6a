"""What follows from the sampling alone: steps, delays, and when a treatment acts."""

import numpy as np

from grnray.data.arrays import Array, row_means
from grnray.data.study import Observations
from grnray.dynamics.constants import (
    LAG_RATIO,
    LONE_SPIKE,
    MOST_ENDS,
    SAMPLED_GENES,
    SCATTERED_STARTS,
    SHORTEST_LAG,
    WITHIN_STEP,
)


def segment_of_point(observations: Observations) -> Array:
    lengths = np.diff(observations.starts)
    return np.repeat(np.arange(len(lengths)), lengths)


def steps(observations: Observations) -> Array:
    """[point]: the time since the previous point in median steps, and 0 where a segment starts."""
    gaps = np.diff(observations.times, prepend=0.0) / observations.median_step()
    gaps[observations.starts[:-1]] = 0
    return np.maximum(gaps.round(9), 1e-9 * (gaps > 0))  # rounded, so that the unit cannot matter


def initial_variance(observations: Observations, start: float, steady: float) -> Array:
    """[point]: the extra variance of each segment's first state around the steady state."""
    extra = np.zeros(len(observations.times))
    extra[observations.starts[:-1]] = np.where(np.diff(observations.starts) > 1, start, steady)
    return extra


def has_steady_states(observations: Observations) -> bool:
    return bool((np.diff(observations.starts) == 1).any())


def starts_are_scattered(observations: Observations) -> bool:
    return start_scatter(observations) >= SCATTERED_STARTS


def start_scatter(observations: Observations) -> float:
    """The variance of the series' first samples, as a share of the gene's, in the median target.

    Only series with the same genes altered are compared, or a knockout's effects would pass for a
    scattered start and need no edge.
    """
    values = np.ma.masked_invalid(observations.values[evenly(observations.targets, SAMPLED_GENES)])
    first = observations.starts[: len(observations.series())]
    strains = observations.forced(np.unique(observations.altered[:, 1]))[:, first]
    strain = np.unique(np.r_[strains, [0 * first]], axis=1, return_inverse=True)[1].ravel()
    within = [values[:, first[strain == one]].var(axis=1) for one in strain]
    return float(
        np.ma.filled(np.ma.median(np.ma.mean(np.ma.stack(within), 0) / values.var(1)), 0.0)
    )


def unseen(observations: Observations, lags: Array, shares: Array) -> Array:
    """[point]: the share of the edges whose lag reaches back before their series' first sample."""
    step = steps(observations)
    clock = np.cumsum(step)
    elapsed = clock - clock[observations.starts[segment_of_point(observations)]]
    return (step > 0) * ((lags > elapsed[:, None] + 1e-6) @ shares)


def lie_apart(observations: Observations) -> bool:
    """Whether the median target spreads over twice as far between its series as within them."""
    values = np.ma.masked_invalid(observations.values[evenly(observations.targets, SAMPLED_GENES)])
    parts = [values[:, series] for series in observations.series()]
    between = np.ma.stack([part.mean(axis=1) for part in parts]).var(axis=0)
    within = np.ma.stack([part.var(axis=1) for part in parts]).mean(axis=0)
    return bool(np.ma.filled(np.ma.median(between / within), 0.0) > 4)


def fill_gaps(values: Array, observations: Observations, unmeasured: float = 0.0) -> Array:
    """Interpolate `values` [gene, point] within each series, or else take the gene's mean."""
    filled = np.where(np.isnan(values), row_means(values, unmeasured)[:, None], values)
    for series in observations.series():
        times, seen = observations.times[series], np.isfinite(values[:, series])
        for gene in np.flatnonzero(seen.any(axis=1) & ~seen.all(axis=1)):
            known = seen[gene]
            filled[gene, series] = np.interp(times, times[known], values[gene, series][known])
    return filled


def regulator_levels(observations: Observations) -> Array:
    """[regulator, point] without gaps. One sample is no evidence, so a lone spike is cut down."""
    levels = fill_gaps(observations.values[observations.regulators], observations)
    spiked, ordered = has_lone_spike(levels), np.sort(levels, axis=1)
    levels[spiked] = np.clip(levels[spiked], ordered[spiked, 1:2], ordered[spiked, -2:-1])
    return levels


def has_lone_spike(values: Array) -> Array:
    """[gene]: whether one sample holds nearly all of its variance."""
    squares = np.nan_to_num(values - row_means(values, 0.0)[:, None]) ** 2
    return squares.max(axis=1) > LONE_SPIKE * squares.sum(axis=1)


def short_lags(observations: Observations) -> Array:
    """The lags below a median step that uneven samples can resolve: some of their own steps."""
    gaps = np.diff(observations.times, prepend=0.0) / observations.median_step()
    lags = [1.0]
    for gap in np.unique(gaps[steps(observations) >= SHORTEST_LAG])[::-1]:
        if gap * LAG_RATIO <= lags[-1]:
            lags.append(gap)
    return np.array(lags[1:])


def delays(observations: Observations, lags: Array, protein_time: float, offset: float) -> Array:
    """[lag, 4, point]: how to turn a regulator's level into its protein's at each lag.

    Protein follows the level, taken as linear between samples, with a time constant. Rows 0 to 2
    weigh the previous protein, the previous level and the present level. Row 3 is the fractional
    point at which protein is then read, so that the mean delay is `lag + offset`, with
    less of the offset for a lag within a step. Before its
    first point a segment is taken to have been at rest, so no lag reaches into another.
    """
    step = steps(observations)
    inside = step > 0
    clock = np.cumsum(np.where(inside, step, 1))
    earliest = clock[observations.starts[segment_of_point(observations)]]
    table = np.zeros((len(lags), 4, len(step)))
    for lag, (kept, previous, present, position) in zip(lags, table, strict=True):
        delay = (
            lag + offset * min(lag, 1) if lag else WITHIN_STEP * lags[1:].min(initial=lags.any())
        )
        constant = min(protein_time, delay) if lag else delay
        present[:] = 1
        if constant:
            kept[inside] = np.exp(-step[inside] / constant)
            present[inside] = 1 - (1 - kept[inside]) * constant / step[inside]
            previous[:] = 1 - kept - present
        read = np.maximum(clock - (delay - constant), earliest)
        position[:] = np.interp(read, clock, np.arange(len(step)))
    return table


def offsets(observations: Observations) -> Array:
    """[series, point]: 1 within it."""
    return (segment_of_point(observations) == np.arange(len(observations.series()))[:, None]) * 1.0


def pushes(observations: Observations, start: float, end: float) -> Array:
    """[treated condition, point]: the share of the step before a point that was treated."""
    times = observations.times
    before = np.roll(times, 1)
    inside = steps(observations) > 0
    share = np.zeros(len(times))
    overlap = np.minimum(times, end) - np.maximum(before, start)
    share[inside] = np.maximum(overlap[inside], 0) / (times - before)[inside]
    condition = treated_as(observations)
    return (condition == np.arange(condition.max() + 1)[:, None]) * share


def treated_as(observations: Observations) -> Array:
    """[point]: its place among the treated conditions, or -1."""
    conditions = np.unique(observations.condition[observations.treated])
    place = np.where(observations.treated, np.searchsorted(conditions, observations.condition), -1)
    return place[segment_of_point(observations)]


def treatment_ends(observations: Observations, start: float) -> Array:
    """The times at which a treatment may end. The last means that it never does."""
    treated = observations.treated[segment_of_point(observations)] & (steps(observations) > 0)
    times = np.unique(observations.times[treated & (observations.times > start)])
    return evenly(times, MOST_ENDS)


def evenly(items: Array, most: int) -> Array:
    """At most so many items, evenly spaced from the first to the last."""
    return items[np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)]


def replicate_groups(observations: Observations) -> Array:
    """[point]: a number shared by the points of one condition and time."""
    segment = segment_of_point(observations)
    moment = np.unique(np.nan_to_num(observations.times, nan=np.inf), return_inverse=True)[1]
    return np.unique(observations.condition[segment] * len(segment) + moment, return_inverse=True)[
        1
    ]


def interpolation(knots: Array, times: Array) -> Array:
    """[knot, time]: each knot's part in a broken line at these times."""
    return np.array([np.interp(times, knots, unit) for unit in np.eye(len(knots))])
