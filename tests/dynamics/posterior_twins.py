"""A fitted model, and the posterior of its neighbours by refitting each."""

import numpy as np
from scipy.special import softmax

from grnray.dynamics.fit.linear import fit_linear
from grnray.dynamics.likelihood import BIAS, overlaps
from tests.dynamics import twins

HELD = [0, 3, 10]


def fit_held():
    regression = twins.regression()
    fit = fit_linear(regression, regression.noise, regression.columns[HELD])
    fit = fit._replace(owner=np.array([BIAS, *HELD]))
    return regression, fit, overlaps(regression.noise, fit, regression.across)


def posterior(regression, kept, options, power=1.0):
    """The probability of adding each of the options to the inputs `kept`, and then of none."""
    scores = [
        twins.slow_linear(regression, [*kept, j])[0] + regression.log_prior[j] for j in options
    ]
    return softmax(power * np.array([*scores, twins.slow_linear(regression, kept)[0]]))
