"""Linear models of a target. They estimate the shared dynamics, screen candidates and seed."""

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.constants import BIAS_RIDGE
from grnray.dynamics.kalman import Filter, whiten
from grnray.dynamics.likelihood import BIAS, Fit, Regression, gauss_newton, misfit
from grnray.runtime.jit.compiled import kernel


@kernel
def fit_linear(regression: Regression, noise: Filter, rows: Array) -> Fit:
    """Fit a bias and all of `rows` [input, point] under a filter. Inputs own weights in order."""
    k, n = len(rows) + 1, rows.shape[1]
    white, weights = np.zeros((k + 1, n)), np.zeros(k)
    ridges, owner = np.full(k, regression.ridge), np.arange(-1, k - 1)
    ridges[0], owner[0] = BIAS_RIDGE * regression.ridge, BIAS
    for i in range(k):
        for t in range(n):
            white[i, t] = rows[i - 1, t] if i else 1.0
    whiten(noise, white[:k])
    filtered = Regression(noise, *regression[1:])
    rss = misfit(filtered, white, weights, ridges)
    return gauss_newton(filtered, white, weights, ridges, owner, np.ones(n), rss)
