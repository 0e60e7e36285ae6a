"""Fits and their neighbourhoods against refitting in dense algebra."""

import numpy as np
import pytest

from grnray.data.arrays import frozen
from grnray.dynamics.constants import NEWTON_STEPS
from grnray.dynamics.fit.linear import fit_linear
from grnray.dynamics.likelihood import BIAS, BLOCK, alternatives, descend, overlaps, solve
from grnray.runtime.jit.vectors import transposed
from tests.dynamics import twins


def test_solve_equals_numpy():
    rng = np.random.default_rng(0)
    ridges, vector = rng.random(5), rng.normal(size=5)
    gram, solution = np.cov(rng.normal(size=(5, 9))) + np.diag(ridges), vector.copy()
    explained, occam = solve(gram, ridges, solution)
    np.testing.assert_allclose(gram @ solution, vector)
    assert explained == pytest.approx(vector @ solution)
    assert occam == pytest.approx(np.linalg.slogdet(gram / ridges)[1] / 2)


def test_overlaps_are_inner_products_over_several_blocks():
    regression = twins.regression()
    fit = fit_linear(regression, regression.noise, regression.columns[:3])
    rows = np.random.default_rng(0).normal(size=(BLOCK + 9, regression.columns.shape[1]))
    overlap = overlaps(regression.noise, fit, frozen(transposed(rows)))
    white = np.array([fit_linear(regression, regression.noise, row[None]).white[1] for row in rows])
    np.testing.assert_allclose(overlap.products, fit.white @ white.T, atol=1e-4)
    np.testing.assert_allclose(overlap.squares, (white**2).sum(axis=1), rtol=1e-4)


@pytest.mark.parametrize("dropped", [-1, 0, 3, 10])
def test_alternatives_equal_refitting(dropped):
    regression, held = twins.regression(), [0, 3, 10]
    fit = fit_linear(regression, regression.noise, regression.columns[held])
    fit = fit._replace(owner=np.array([BIAS, *held]))
    overlap = overlaps(regression.noise, fit, regression.across)
    gains, weights, loss = alternatives(regression, fit, overlap, dropped)

    kept = [column for column in held if column != dropped]
    without = twins.slow_linear(regression, kept)[0]
    assert loss == pytest.approx(fit.log_evidence - without, abs=1e-8)
    for column in set(range(len(gains))) - set(kept):
        evidence, refitted = twins.slow_linear(regression, [*kept, column])
        assert gains[column] == pytest.approx(evidence - without, abs=1e-3)
        assert weights[column] == pytest.approx(refitted[-1], abs=1e-4)


def test_an_input_with_two_weights_is_dropped_whole():
    regression = twins.regression()
    fit = fit_linear(regression, regression.noise, regression.columns[[0, 1, 4]])
    fit = fit._replace(owner=np.array([BIAS, 0, 0, 4]))
    gains, _, loss = alternatives(
        regression, fit, overlaps(regression.noise, fit, regression.across), 0
    )
    without = twins.slow_linear(regression, [4])[0]
    assert loss == pytest.approx(fit.log_evidence - without)
    assert gains[7] == pytest.approx(twins.slow_linear(regression, [4, 7])[0] - without, abs=1e-3)


def descended(regression, exaggeration, start):
    """Fit a linear drive, whose derivatives are overstated by a factor. Also count the steps."""
    best = fit_linear(regression, regression.noise, regression.columns[:2])
    rows, visited = np.vstack([np.ones(len(best.slope)), regression.columns[:2]]), []

    def linearise(regression, model, weights):
        visited.append(weights.copy())
        return np.vstack([exaggeration * rows, weights @ rows])

    weights = start(best.weights)
    fit = descend.py_func(regression, linearise, None, weights, best.ridges, best.owner)
    return fit, best, rows, visited


@pytest.mark.parametrize(("excess", "steps"), [(0.001, 1), (0.1, 2)])
def test_descent_stops_once_a_step_gains_little(excess, steps):
    regression = twins.regression()
    exact = fit_linear(regression, regression.noise, regression.columns[:2])
    offset = np.array([np.sqrt(excess * exact.rss / exact.gram[0, 0]), 0, 0])
    fit, best, _, visited = descended(regression, 1, lambda weights: weights + offset)
    assert len(visited) == steps
    assert fit.log_evidence == pytest.approx(best.log_evidence)
    np.testing.assert_allclose(fit.weights, best.weights)


def test_a_fit_that_has_not_settled_claims_only_what_it_reached():
    regression = twins.regression()
    fit, best, rows, visited = descended(regression, 20, lambda weights: weights + 3)
    assert len(visited) == NEWTON_STEPS
    np.testing.assert_array_equal(fit.weights, visited[-1])
    real = twins.slow_rss(regression, fit.weights @ rows, fit.weights, fit.ridges)
    assert fit.rss == pytest.approx(real) and real > 2 * best.rss
    expected = twins.slow_evidence(regression, 20 * rows, fit.ridges, real)
    assert fit.log_evidence == pytest.approx(expected)
