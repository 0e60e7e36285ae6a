"""The Kalman filter, the latent factors and the smoother against dense Gaussian algebra."""

import numpy as np
import pytest

from grnray.data.arrays import frozen
from grnray.dynamics.kalman import (
    kalman,
    own_past,
    smooth,
    whiten,
    whiten_across,
    with_latent_factors,
)
from grnray.runtime.jit.vectors import transposed
from tests.dynamics import twins
from tests.dynamics.twins import measurements, states

NOISES = pytest.mark.parametrize(
    ("memory", "share"), [(0.5, 0.5), (0.0, 1.0), (0.0, 0.3), (0.97, 0.1), (0.9, 1.0)]
)
POINTS = 37


@pytest.fixture
def segments():
    """Values with gaps, steps and initial variance of three series and two steady states."""
    rng = np.random.default_rng(0)
    y, step = rng.normal(size=POINTS), rng.choice([1, 1, 0.3, 2.5], POINTS)
    y[[0, 5, 6, 20, 34, 36]] = np.nan
    step[[0, 12, 15, 35, 36]] = 0
    return y, frozen(step), frozen(np.where(step == 0, rng.uniform(0, 4, POINTS), 0))


def whitened(noise, rows):
    white = rows.copy()
    whiten(noise, white)
    return white


@NOISES
@pytest.mark.parametrize("directions", [0, 3])
def test_whitening_gives_the_gaussian_likelihood(segments, memory, share, directions):
    rng, y = np.random.default_rng(1), segments[0]
    drives, factors = rng.normal(size=(5, POINTS)), rng.normal(size=(directions, POINTS))
    noise = with_latent_factors(kalman(*segments, memory, share), factors)
    response, covariance = measurements(*segments, memory, share, factors)

    ours = np.vstack([whitened(noise, drives), noise.data])
    theirs = np.vstack([drives @ response.T, y[~np.isnan(y)]])
    np.testing.assert_allclose(ours @ ours.T, theirs @ np.linalg.inv(covariance) @ theirs.T)
    assert noise.log_determinant == pytest.approx(np.linalg.slogdet(covariance)[1])
    assert not ours[:, np.isnan(y)].any()


@pytest.mark.parametrize("directions", [0, 3])
def test_whitening_across_equals_whitening_by_row(segments, directions):
    rng = np.random.default_rng(1)
    rows, slope = rng.normal(size=(40, POINTS)), rng.random(POINTS)
    noise = with_latent_factors(kalman(*segments, 0.6, 0.4), rng.normal(size=(directions, POINTS)))
    white, squares = whiten_across(noise, frozen(transposed(rows)), slope, 3, 38)
    expected = whitened(noise, slope * rows[3:38])
    np.testing.assert_allclose(white.T, expected, atol=1e-5)
    np.testing.assert_allclose(squares, (expected**2).sum(axis=1), rtol=1e-4)


@NOISES
def test_the_smoother_gives_the_conditional_mean(segments, memory, share):
    (y, *timing), drive = segments, np.random.default_rng(1).normal(size=POINTS)
    response, covariance = states(*timing, memory, share)
    mean, seen = response @ drive, ~np.isnan(y)
    surprise = np.linalg.solve(measurements(*segments, memory, share)[1], (y - mean)[seen])
    expected = mean + covariance[:, seen] @ surprise
    np.testing.assert_allclose(smooth(drive, *segments, memory, share), expected, atol=1e-10)


def test_a_free_start_takes_only_its_share_of_the_drive():
    model, (memory, share, _) = twins.model(), twins.NOISE
    y, variance = model.target(twins.TARGET).y, 4.0 * (model.step == 0)
    pull = model.starts_with(variance).pull
    assert set(pull[model.observations.starts[:4]]) == {0.5} and (pull != 1).sum() == 4
    drive = np.random.default_rng(0).normal(size=(1, len(y)))
    response, covariance = twins.measurements(y, model.step, variance, memory, share)
    residual = y[~np.isnan(y)] - response @ (pull * drive[0])
    noise = kalman(y, model.step, variance, memory, share, None, pull)
    whiten(noise, drive)
    expected = residual @ np.linalg.solve(covariance, residual)
    assert np.sum((noise.data - drive) ** 2) == pytest.approx(expected)


def test_the_own_past_is_the_expected_state_given_the_earlier_values():
    model, (memory, share, _) = twins.model(), twins.NOISE
    y, timing = model.target(twins.TARGET).y, (model.step, 3.0 * (model.step == 0), memory, share)
    past = own_past(kalman(y, *timing), y, model.step, 7.0)
    for t, step in enumerate(model.step):
        earlier = np.where(np.arange(len(y)) < t, y, np.nan)
        expected = smooth(np.zeros(len(y)), earlier, *timing)[t - 1] if step else 7
        assert past[t] == pytest.approx(expected)
