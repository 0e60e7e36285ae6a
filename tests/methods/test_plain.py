"""The plain fuzzy cognitive map among the models that the evidence can choose."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grnray
from grnray.dynamics.hubs import logistic
from grnray.errors import InputError
from grnray.methods.plain import fit as plain
from tests.dynamics.fit.experiments import PAIR, courses, estimates, expression, infer


@pytest.fixture(scope="module")
def made():
    return grnray.simulate("fcm", 6, density=0.4, seed=1)


def learned(network):
    weights, names = network.methods["fcm"].weights, np.array(network.study.genes)
    return weights.assign(**{role: names[weights[role]] for role in PAIR}).set_index(PAIR)["weight"]


def assert_exact(network, made):
    assert estimates(network)["plain"]
    true = made.truth.set_index(PAIR)["weight"]
    assert learned(network).sub(true, fill_value=0).abs().max() < 1e-4


@pytest.mark.parametrize(("genes", "density"), [(5, 0.2), (10, 0.4)])
def test_noise_free_maps_are_recovered_exactly(genes, density):
    made = grnray.simulate("fcm", genes, density=density, seed=1)
    network = infer(made.expression)
    assert_exact(network, made)
    edges = network.edges
    pd.testing.assert_series_equal(edges["confidence"], edges["confidence_fcm"], check_names=False)
    assert grnray.evaluate(network, made.truth)["aupr"] == pytest.approx(1)


def test_a_map_is_recognised_under_noise_that_grows_with_the_level():
    made = grnray.simulate("fcm", 10, density=0.4, measurement_noise=0.05, seed=1)
    network = infer(expression(np.minimum(made.values, 1), genes=made.genes), method="fcm")
    assert estimates(network)["plain"] and grnray.evaluate(network, made.truth)["aupr"] > 0.8


def test_a_plain_map_can_be_asked_for(made):
    assert_exact(infer(made.expression, {"dynamics.plain": True}, method="fcm"), made)


@pytest.mark.parametrize(("series", "times"), [(6, 16), (1, 8)])
def test_other_data_around_a_half_are_not_taken_for_a_map(series, times):
    data = expression(courses(series, times) / 200)
    assert data.values.max() < 1 and not estimates(infer(data, method="fcm"))["plain"]


@pytest.mark.parametrize(
    ("settings", "recorded"),
    [
        ({"dynamics.plain": False}, {}),
        ({"dynamics.memory": 0.3}, {"memory": 0.3}),
        ({"dynamics.treatment_end": 4}, {"treatment_end": 4}),
        ({"dynamics.lags": (2,)}, {"lags": {"2": 1}}),
        ({"max_lag": 0}, {"lags": {"0": 1}}),
    ],
)
def test_a_map_never_overrules_what_the_user_set(made, settings, recorded):
    found = estimates(infer(made.expression, settings, method="fcm"))
    assert not found["plain"]
    for name, value in recorded.items():
        assert found[name] == pytest.approx(value)


def test_a_map_is_refused_where_it_cannot_apply(made):
    asked, data = {"dynamics.plain": True}, made.expression
    with pytest.raises(InputError, match="between 0 and 1"):
        infer(replace(data, values=3 * data.values), asked, scale="linear")
    with pytest.raises(InputError, match=r"dynamics\.transform"):
        infer(data, asked | {"dynamics.transform": 0.5})
    uneven = tuple(replace(one, times=tuple(t * t for t in one.times)) for one in data.series)
    with pytest.raises(InputError, match="even steps"):
        infer(replace(data, series=uneven), asked)


def test_a_map_copes_with_genes_that_have_no_step_to_fit(made):
    values = made.values.copy()
    values[:, 1:, 0] = np.nan
    network = infer(expression(values, genes=made.genes), {"dynamics.plain": True})
    assert not network.edges.query("target == 'G1'")["selected"].any()


@pytest.mark.parametrize(("points", "regulators"), [(30, 10), (16, 24)])
def test_a_row_is_fitted_exactly_even_from_fewer_points_than_regulators(points, regulators):
    before = np.random.default_rng(0).random((points, regulators))
    row = plain.fit_row(before, logistic(before[:, [2, 7]] @ [3.0, -4.0]))
    assert row.inputs.tolist() == [2, 7]
    np.testing.assert_allclose(row.weights, [3, -4], atol=1e-8)
