"""The sampler of linear models against enumeration."""

from itertools import product

import numpy as np
import pytest
from scipy.special import softmax

from grnray.dynamics.fit.linear import fit_linear
from grnray.dynamics.fit.sampler import sample_linear
from grnray.dynamics.inclusion import empty_inclusion
from grnray.methods.neighbourhood import judged_alone
from tests.dynamics import twins


def test_the_sampler_reaches_the_posterior_of_enumeration():
    regression = twins.regression(regulators=4, pushes=1)
    regression = regression._replace(samples=12.0)  # so that it has doubts
    regression = regression._replace(log_prior=np.linspace(0.5, -0.5, len(regression.source)))
    options = [
        [-1, *np.flatnonzero(regression.source == one)] for one in np.unique(regression.source)
    ]
    models = [[column for column in choice if column >= 0] for choice in product(*options)]
    scores, weights = np.zeros(len(models)), np.zeros((len(models), len(regression.source)))
    for row, inputs in enumerate(models):
        evidence, fitted = twins.slow_linear(regression, inputs)
        scores[row], weights[row, inputs] = (
            evidence + regression.log_prior[inputs].sum(),
            fitted[1:],
        )
    present = softmax(scores) @ (weights != 0)

    inclusion, held = empty_inclusion(regression), np.full(7, -1)
    sample_linear(regression, held, 3000, inclusion, np.random.default_rng(0))
    assert np.count_nonzero((present > 0.1) & (present < 0.9)) >= 4
    np.testing.assert_allclose(inclusion.present, present, atol=0.01)
    np.testing.assert_allclose(inclusion.effect, softmax(scores) @ weights, atol=0.01)
    np.testing.assert_allclose(
        inclusion.absent[:5], 1 - np.bincount(regression.source, inclusion.present)
    )
    assert sorted(held[held >= 0]) in models


@pytest.mark.parametrize("seed", range(3))
def test_after_many_swaps_its_odds_are_those_of_a_fresh_fit(seed):
    regression = twins.regression(regulators=4, pushes=1)._replace(samples=12.0)
    held, rng = np.full(7, -1), np.random.default_rng(seed)
    before, after = empty_inclusion(regression), empty_inclusion(regression)
    sample_linear(regression, held.copy(), 500, before, np.random.default_rng(seed))
    sample_linear(regression, held, 501, after, rng)
    last = 501 * np.array(after) - 500 * np.array(before)

    inputs = np.sort(held[held >= 0])
    fit = fit_linear(regression, regression.noise, regression.columns[inputs])
    fresh = judged_alone(regression, fit._replace(owner=np.r_[fit.owner[0], inputs]))
    np.testing.assert_allclose(last, fresh, atol=1e-3)
