"""Linear models against dense algebra."""

import numpy as np
import pytest

from grnray.dynamics.fit.linear import fit_linear
from tests.dynamics import twins


@pytest.mark.parametrize("inputs", [[], [0], [0, 1, 3, 8, 11]])
def test_a_linear_fit_equals_ridge_regression(inputs):
    regression = twins.regression()
    fit = fit_linear(regression, regression.noise, regression.columns[inputs])
    evidence, weights = twins.slow_linear(regression, inputs)
    assert fit.log_evidence == pytest.approx(evidence)
    np.testing.assert_allclose(fit.weights, weights)
