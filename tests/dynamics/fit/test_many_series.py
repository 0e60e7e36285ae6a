"""With many series, kernels skip the points that a push does not reach. Their twins skip none."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import grnray
from grnray.data.arrays import frozen
from grnray.data.records import from_table, to_table
from grnray.dynamics import timeline
from grnray.dynamics.constants import PUSH_SIZE
from grnray.dynamics.features import encode
from grnray.dynamics.fit.hyperparameters import Hyperparameters
from grnray.dynamics.fit.linear import fit_linear
from grnray.dynamics.fit.sampler import sample_linear
from grnray.dynamics.fit.treatments import open_treatments, overlaps_by_condition
from grnray.dynamics.inclusion import empty_inclusion
from grnray.dynamics.likelihood import overlaps
from grnray.dynamics.regression import Model, Noise
from grnray.inputs.prepare import prepare
from grnray.methods.neighbourhood import judged_alone
from grnray.runtime.jit.vectors import local_span, transposed
from grnray.settings import Settings
from tests.dynamics import twins

SLOW = Noise(memory=0.9, process_share=0.3, size=0.5)
"""A push is then felt long after it has ended."""


@cache
def problem(offsets):
    """A model of 30 series, and one target's regression on 3 regulators and all pushes."""
    settings, made = Settings(), grnray.simulate(genes=5, series=30, times=70)
    observations = prepare(made.expression, settings.data).observations
    hyper = Hyperparameters.initial(observations, settings)
    hyper = replace(hyper, treatment_end=float(observations.times[3]), offsets=offsets)
    dynamics = hyper.dynamics(observations, timeline.regulator_levels(observations))
    dynamics = replace(dynamics, start_scatter=0.0, factor_variance=0.0)
    model = Model(*(from_table(type(part), to_table(part)) for part in (observations, dynamics)))
    codes = np.r_[encode(np.arange(1, 4), 1, 0), encode(model.regulators + np.arange(30), 0, 0)]
    regression = model.regression(model.target(0), SLOW, codes)
    assert len(regression.noise.factors) == (30 if offsets else 0)
    assert np.ptp(local_span(regression.columns[-1])) < 200
    return model, regression


def slow_whitened(noise, rows):
    white, mean = np.empty_like(rows), 0
    for t in range(rows.shape[1]):
        mean = noise.carry[t] * mean + noise.intake[t] * rows[:, t]
        white[:, t] = noise.scale[t] * mean
    return white - white @ noise.factors.T @ noise.factors


@pytest.mark.parametrize("offsets", [0.0, 0.5])
def test_a_fit_and_its_overlaps_equal_dense_algebra(offsets):
    regression, held = problem(offsets)[1], [7, 0, 20, 21, 2, 32]
    noise, white = regression.noise, slow_whitened(regression.noise, regression.columns)
    fit = fit_linear(regression, noise, regression.columns[held])
    design = np.vstack([slow_whitened(noise, np.ones((1, len(noise.data)))), white[held]])
    weights = np.linalg.solve(design @ design.T + np.diag(fit.ridges), design @ noise.data)
    np.testing.assert_allclose(fit.weights, weights)
    np.testing.assert_allclose(fit.white, [*design, noise.data - weights @ design], atol=1e-9)
    overlap = overlaps(noise, fit, regression.across)
    np.testing.assert_allclose(overlap.products, fit.white @ white.T, rtol=1e-4, atol=1e-3)
    np.testing.assert_allclose(overlap.squares, (white**2).sum(axis=1), rtol=1e-4)


@pytest.mark.parametrize("offsets", [0.0, 0.5])
def test_the_samplers_odds_are_those_of_a_fresh_fit(offsets):
    regression = problem(offsets)[1]._replace(samples=60.0, log_prior=np.zeros(33))
    held, inclusion = np.full(33, -1), empty_inclusion(regression)
    sample_linear(regression, held, 1, inclusion, np.random.default_rng(0))
    inputs = np.sort(held[held >= 0])
    fit = fit_linear(regression, regression.noise, regression.columns[inputs])
    fresh = judged_alone(regression, fit._replace(owner=np.r_[fit.owner[0], inputs]))
    assert np.count_nonzero(inputs > 2) > 3
    np.testing.assert_allclose(inclusion, fresh, atol=1e-3)


@pytest.mark.parametrize("offsets", [0.0, 0.5, None])
def test_all_conditions_at_once_equal_each_push_on_its_own(offsets):
    model, regression = (twins.model(), twins.regression()) if offsets is None else problem(offsets)
    treatments = open_treatments(model.observations, 0.0, Settings())
    fit = fit_linear(regression, regression.noise, regression.columns[:2])
    each = np.stack([timeline.pushes(model.observations, 0.0, end) for end in treatments.ends], 1)
    across = frozen(transposed(PUSH_SIZE * np.concatenate(each)))
    found = overlaps_by_condition(regression.noise, fit, treatments)
    for ours, theirs in zip(found, overlaps(regression.noise, fit, across), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-3)
