"""Simple and well-known ways to rank edges, which any method should be held against."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd

from grnray.data.arrays import Array, stream
from grnray.sweeps.peers.given import Given

TREES = 1_000
"""In each of dynGENIE3's forests, as published."""
_BLOCK = 256
_FLOOR = 1e-6


def correlation(given: Given) -> Iterator[pd.DataFrame]:
    """|Pearson's r| over all samples. It has no direction."""
    return _correlations(given, given.expression, given.expression)


def lagged_correlation(given: Given) -> Iterator[pd.DataFrame]:
    """|Pearson's r| of a regulator's level with its target's in the series' next sample."""
    start = _starts_of_steps(given.expression)
    return _correlations(given, given.expression.iloc[start], given.expression.iloc[start + 1])


def dyngenie3(given: Given) -> Iterator[pd.DataFrame]:
    """Huynh-Thu and Geurts 2018: a random forest learns each gene's production from the regulators.

        (x(t′) − x(t)) / (t′ − t) + α x(t) = f(regulators(t)), and α x = f(regulators) at rest

    An edge's score is its regulator's share of the forest's importances, without the gene's own.
    """
    from sklearn.ensemble import RandomForestRegressor

    levels, times = given.expression, _times(given.expression)
    start, rest = _starts_of_steps(levels), np.flatnonzero(np.isnan(times))
    inputs = levels[given.regulators].fillna(levels.mean()).to_numpy()[np.r_[start, rest]]
    decay = _decay_rates(levels)
    for number, target in enumerate(given.targets):
        x = levels[target].to_numpy()
        change = (x[start + 1] - x[start]) / (times[start + 1] - times[start])
        made = np.r_[change + decay[target] * x[start], decay[target] * x[rest]]
        if (known := ~np.isnan(made)).any():
            seed = stream(given.seed, number).integers(2**32)
            forest = RandomForestRegressor(TREES, max_features="sqrt", random_state=seed)
            share = forest.fit(inputs[known], made[known]).feature_importances_
            share = share * (np.array(given.regulators) != target)
            yield _pairs(given.regulators, [target], share / (share.sum() or 1))


def prior(given: Given) -> Iterator[pd.DataFrame]:
    """The prior's edges by their scores, and then the other pairs by their regulon's size."""
    assert given.prior is not None
    yield given.prior.assign(score=1 + given.prior["score"].rank(method="dense"), selected=True)
    for regulator, listed in given.prior.groupby("regulator")["target"]:
        others = pd.Index(given.targets).difference(listed.tolist())
        yield _pairs([regulator], others, len(listed) / len(given.targets)).assign(selected=False)


BASELINES: dict[str, Callable[[Given], Iterator[pd.DataFrame]]] = {
    "correlation": correlation,
    "lagged-correlation": lagged_correlation,
    "dyngenie3": dyngenie3,
    "prior": prior,
}
"""Each yields its pairs in parts, so that memory does not grow with the genes squared."""


def best_of(parts: Iterable[pd.DataFrame], most: int) -> pd.DataFrame:
    kept: list[pd.DataFrame] = []
    for part in parts:
        kept.append(part[part["regulator"] != part["target"]])
        if sum(map(len, kept)) > 2 * most:
            kept = [pd.concat(kept, ignore_index=True).nlargest(most, "score")]
    return pd.concat(kept or [_pairs([], [], 0.0)], ignore_index=True)


def _correlations(
    given: Given, causes: pd.DataFrame, effects: pd.DataFrame
) -> Iterator[pd.DataFrame]:
    right = _unit_columns(effects[given.targets])
    for first in range(0, len(given.regulators), _BLOCK):
        names = given.regulators[first : first + _BLOCK]
        r = (_unit_columns(causes[names]).T @ right).ravel().round(12)  # so that A, B ties B, A
        yield _pairs(names, given.targets, abs(r)).assign(sign=np.sign(r).astype(int))


def _unit_columns(levels: pd.DataFrame) -> Array:
    """A missing value counts as its gene's mean."""
    centred = (levels - levels.mean()).fillna(0).to_numpy()
    return centred / np.maximum(np.linalg.norm(centred, axis=0), np.finfo(float).tiny)


def _decay_rates(levels: pd.DataFrame) -> pd.Series:
    """α in x(t) = A exp(−α t) + the data's least value, from a series' highest to its lowest point.

    A gene takes the largest over the series.
    """
    courses = levels[~np.isnan(_times(levels))]
    logs, rates = (courses - courses.min().min()).clip(lower=_FLOOR).apply(np.log), []
    for _, series in logs.groupby(level="series", sort=False):
        series = series.droplevel("series").dropna(axis=1, how="all")
        rates.append((series.max() - series.min()) / (series.idxmax() - series.idxmin()).abs())
    return pd.DataFrame(rates, columns=levels.columns).max().fillna(0)


def _times(levels: pd.DataFrame) -> Array:
    return levels.index.get_level_values("time").to_numpy(float)


def _starts_of_steps(levels: pd.DataFrame) -> Array:
    """The rows that the next row follows in time."""
    series = levels.index.get_level_values("series")
    return np.flatnonzero((series[1:] == series[:-1]) & (np.diff(_times(levels)) > 0))


def _pairs(
    regulators: Iterable[object], targets: Iterable[object], score: Array | float
) -> pd.DataFrame:
    pairs = pd.MultiIndex.from_product([regulators, targets], names=["regulator", "target"])
    return pairs.to_frame(index=False).assign(score=score, sign=0)
