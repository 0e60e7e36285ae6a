"""Delays, shapes and pushes against their definitions in continuous time."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lsim

from grnray.data.arrays import frozen
from grnray.data.study import Observations
from grnray.dynamics import timeline
from grnray.dynamics.constants import HILL, PUSH_SIZE, THRESHOLDS, WITHIN_STEP
from grnray.dynamics.features import (
    ACTIVITY,
    SHAPES,
    Features,
    columns,
    decode,
    encode,
    hill,
    normalisation,
)

SERIES = ([0, 2, 4, 5, 9, 11, 13, 15], [3, 5, 7], [0, 2, 8, 10, 12])
STEP, LONGEST = 2, 4


@pytest.fixture
def observations():
    """Three uneven series, of which the second is a control, and a steady state."""
    rng = np.random.default_rng(0)
    even = Observations.from_series([rng.random((len(one), 2)) for one in (*SERIES, [0])])
    times = np.concatenate([*SERIES, [np.nan]])
    return replace(even, times=times, treated=np.array([True, False, True, False]))


def inputs_of(observations, protein_time, offset):
    delays = timeline.delays(observations, np.arange(LONGEST + 1), protein_time, offset)
    pushes = timeline.pushes(observations, 1, 9.5)
    signal = observations.values
    activity = np.cos(signal[1:].T).astype(np.float32), np.array([-1, 0])
    return Features(*map(frozen, (signal, *normalisation(signal), delays, pushes, *activity)))


def slow_delayed(times, level, constant, delay):
    """A first-order lag of one series that was at rest before, and then a pure delay."""
    if constant and len(times) > 1:
        fine = np.arange(times[0], times[-1] + 1)
        system = ([1], [constant, 1])
        activity = lsim(system, np.interp(fine, times, level) - level[0], fine - fine[0])[1]
        level = level[0] + np.interp(times, fine, activity)
    return np.interp(times - (delay - constant), times, level)


@pytest.mark.parametrize(("protein_time", "offset"), [(0.0, 0.0), (0.8, 0.25), (2.0, -0.3)])
def test_columns_equal_each_series_delayed_by_itself(observations, protein_time, offset):
    inputs = inputs_of(observations, protein_time, offset)
    runs = np.split(observations.values[1], observations.starts[1:-1])
    for lag in range(LONGEST + 1):
        delay = STEP * (lag + offset if lag else WITHIN_STEP)
        constant = min(STEP * protein_time, delay) if lag else delay
        delayed = np.concatenate(
            [
                slow_delayed(np.array(times, float), level, constant, delay)
                for times, level in zip((*SERIES, [0]), runs, strict=True)
            ]
        )
        shapes = np.arange(SHAPES)
        effect = hill(delayed[:, None], np.array(THRESHOLDS), HILL)
        expected = (effect - inputs.centre[1, :ACTIVITY]) * inputs.gain[1, :ACTIVITY]
        np.testing.assert_allclose(columns(inputs, encode(1, lag, shapes)), expected.T, atol=1e-9)


def test_a_column_does_not_depend_on_its_neighbours(observations):
    inputs = inputs_of(observations, 0.8, 0.0)
    parts = np.random.default_rng(0).integers(0, [4, LONGEST + 1, SHAPES], (60, 3)).T
    codes = encode(*parts)
    np.testing.assert_array_equal(decode(codes), parts)
    alone = [columns(inputs, np.array([code]))[0] for code in np.sort(codes)]
    np.testing.assert_array_equal(columns(inputs, np.sort(codes)), alone)


def test_a_push_is_the_treated_share_of_each_step(observations):
    pushes = columns(inputs_of(observations, 0.0, 0.0), encode(np.array([2, 3]), 0, 0)) / PUSH_SIZE
    assert pushes[0].tolist() == [0, 0.5, 1, 1, 1, 0.25, 0, 0] + [0] * 9
    assert pushes[1].tolist() == [0] * 11 + [0, 0.5, 1, 0.75, 0] + [0]
    assert timeline.treatment_ends(observations, 9).tolist() == [10, 11, 12, 13, 15]


def test_steps_do_not_depend_on_the_unit_of_time(observations):
    steps = timeline.steps(observations)
    assert steps.tolist() == [0, 1, 1, 0.5, 2, 1, 1, 1, 0, 1, 1, 0, 1, 3, 1, 1, 0]
    in_hours = replace(observations, times=observations.times / 60)
    np.testing.assert_array_equal(timeline.steps(in_hours), steps)


def test_an_activity_is_read_as_it_is_between_the_lags_of_its_regulator(observations):
    features = inputs_of(observations, 0.8, 0.25)
    lagged = encode(np.array(1), np.array([0, 1]), np.array(0))
    rows = columns(features, np.insert(lagged, 1, encode(1, 0, ACTIVITY)))
    np.testing.assert_array_equal(rows[1], features.activity[:, 0])
    np.testing.assert_array_equal(rows[[0, 2]], columns(features, lagged))
