"""The filters that run side by side, against dense algebra and against one filter at a time."""

from itertools import product

import numpy as np
import pytest

from grnray.dynamics.constants import BIAS_RIDGE, SETTLING_RATE
from grnray.dynamics.fit.linear import fit_linear
from grnray.dynamics.fit.noise_grid import noise_evidence
from grnray.dynamics.kalman import kalman
from tests.dynamics import twins


def test_the_evidence_for_a_noise_is_its_marginal_likelihood():
    model, regression = twins.model(), twins.regression(regulators=2)
    y, timing = model.target(twins.TARGET).y, (model.step, model.dynamics.initial_variance)
    memories, shares = model.dynamics.noise_grid[:2]
    table = noise_evidence(regression, y, *timing, memories, shares, *np.ones((2, len(y))))

    drives = (
        np.vstack([np.full(len(y), BIAS_RIDGE**-0.5), regression.columns]) / regression.ridge**0.5
    )
    seen, is_start = y[~np.isnan(y)], (model.step == 0) & (np.r_[model.step[1:], 0] > 0)
    for (i, memory), (j, share) in product(enumerate(memories), enumerate(shares)):
        felt = np.where(is_start, min((1 - memory) / SETTLING_RATE, 1) ** 2, 1)
        _, covariance = twins.measurements(y, *timing, memory, share, felt * drives)
        rss = seen @ np.linalg.solve(covariance, seen) + regression.floor
        expected = -regression.samples / 2 * np.log(rss) - np.linalg.slogdet(covariance)[1] / 2
        assert table[i, j] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_each_lane_is_the_filter_with_its_own_variances_and_starts(seed):
    model, regression, rng = twins.model(), twins.regression(), np.random.default_rng(seed)
    y, (memories, shares, _) = model.target(twins.TARGET).y, model.dynamics.noise_grid
    extra, measurement, pull = rng.uniform(0.2, 3, (3, len(y)))
    table = noise_evidence(regression, y, model.step, extra, memories, shares, measurement, pull)
    for (i, memory), (j, share) in product(enumerate(memories), enumerate(shares)):
        noise = kalman(y, model.step, extra, memory, share, measurement, pull)
        fit = fit_linear(regression, noise, regression.columns)
        assert table[i, j] == pytest.approx(fit.log_evidence - noise.log_determinant / 2)
