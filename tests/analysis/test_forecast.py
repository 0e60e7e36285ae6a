from dataclasses import replace

import numpy as np
import pytest

from grnray.analysis import forecast
from grnray.analysis.forecast import ForecastFold, forecast_errors
from grnray.data.study import Observations

POINTS = np.arange(6 * 20)
TESTED = POINTS >= 80


def experiment(push=0.0):
    """Gene 0 drives gene 1, which a treatment pushes by a new amount in each series."""
    rng, series = np.random.default_rng(0), []
    for _ in range(6):
        values, amount = rng.normal(size=(20, 3)), push * rng.choice([-1, 1])
        for t in range(1, 20):
            values[t, 1] = 0.5 * values[t - 1, 1] + values[t - 1, 0] + amount + 0.3 * values[t, 1]
        series.append(values)
    return Observations.from_series(series)


def errors(observations, regulator=0, lag=1.0):
    edge = np.array([regulator]), np.array([1]), np.array([lag])
    fold = ForecastFold(~TESTED, TESTED, *edge, 1.0, (POINTS % 20 > 0) * 1.0)
    return forecast_errors(observations, fold, None, np.array([1]))["errors"][0]


@pytest.mark.parametrize("push", [0, 3])
def test_only_the_true_regulator_helps_even_under_an_unknown_push(push):
    own, network = errors(experiment(push)).sum(axis=1)
    assert network < 0.55 * own
    own, network = errors(experiment(push), regulator=2).sum(axis=1)
    assert network == pytest.approx(own, rel=0.05)


@pytest.mark.parametrize("lag", [0.0, 1.0, 1.5])
def test_a_forecast_reads_neither_its_own_sample_nor_later_ones_nor_other_tested_series(lag):
    before = experiment()
    before.values[:2, 88] = np.nan
    values = before.values.copy()
    values[0, 89:] += 5
    values[1, 90:] *= -3
    old, new = errors(before, lag=lag), errors(replace(before, values=values), lag=lag)
    assert np.flatnonzero(old[0, :90]).tolist() == [*range(81, 88), 89]
    np.testing.assert_allclose(new[:, :90], old[:, :90])
    assert not np.allclose(new[:, 90], old[:, 90])


def test_learning_an_offset_is_whitening_by_the_cholesky_factor():
    rng, first = np.random.default_rng(0), np.repeat([0, 4], [4, 5])
    rows, offset = rng.normal(size=(2, 9)), rng.random(9)
    factor = np.linalg.cholesky(
        np.eye(9) + 3 * np.outer(offset, offset) * (first[:, None] == first)
    )
    white, spread = forecast._without_offset(rows, offset, first, 3.0)
    np.testing.assert_allclose(white, np.linalg.solve(factor, rows.T).T)
    np.testing.assert_allclose(spread, factor.diagonal())
