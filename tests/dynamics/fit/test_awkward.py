"""Odd shapes, odd genes and settings by hand. `infer` checks each result for soundness."""

import numpy as np
import pytest

from grnray.errors import InputError
from tests.dynamics.fit.experiments import (
    EDGES,
    GENES,
    PAIRS,
    best_pairs,
    confidences,
    courses,
    estimates,
    expression,
    infer,
    planted,
    with_steady_states,
)


@pytest.mark.parametrize(
    ("regulators", "targets", "treatment"),
    [
        ("ABCD", "EFGH", None),
        ("A", "BCDEFGH", None),
        ("ABCD", "F", (0, 6)),
        ("A", "E", None),
        ("AE", "AE", None),
        ("A", "AE", None),  # nothing is left to explain A
        ("A", "AE", (0, 6)),
    ],
)
def test_any_regulators_and_targets(regulators, targets, treatment):
    data = planted(treatment=treatment)
    network = infer(data, regulators=list(regulators), targets=list(targets))
    true = {pair for pair in PAIRS if pair[0] in regulators and pair[1] in targets}
    assert best_pairs(network, len(true)) == true
    assert confidences(network)[sorted(true)].min() > 0.8
    assert np.isfinite(network.predict(knockout="A")["change"]).all()


@pytest.mark.parametrize("times", [2, 3])
def test_the_smallest_experiment_is_sure_of_nothing(times):
    network = infer(planted(series=1, times=times))
    assert not network.edges["selected"].any()


def test_odd_genes_do_not_disturb_the_others():
    values, rng = courses(), np.random.default_rng(0)
    shape = values.shape[:2]
    odd = {
        "nearly flat": 1000 + 1e-8 * rng.normal(size=shape),
        "mostly zero": np.where(rng.random(shape) < 0.9, 0, 55.5),
        "one spike": np.where(np.arange(96).reshape(shape) == 40, 1e6, 0.0),
        "in one series": np.where(np.arange(6)[:, None] == 2, rng.lognormal(4, 1, shape), np.nan),
        "two values": np.where(np.arange(96).reshape(shape) % 48, np.nan, values[..., 3]),
        "a level for each series": np.broadcast_to(rng.lognormal(4, 1, (6, 1)), shape),
        "a clock": np.broadcast_to(np.arange(16.0), shape),
        "a copy of D": values[..., 3],
    }
    network = infer(expression(np.dstack([values, *odd.values()]), genes=(*GENES, *odd)))
    assert len(network.study.genes) == len(GENES) + len(odd)
    assert confidences(network)[sorted(PAIRS)].min() > 0.8
    assert np.isfinite(network.predict(knockout="mostly zero")["change"]).all()


def test_a_regulator_and_a_target_may_each_miss_whole_series():
    values = courses(series=8)
    values[:2, :, GENES.index("A")] = values[2:4, :, GENES.index("F")] = np.nan
    assert confidences(infer(expression(values)))[[edge[:2] for edge in EDGES]].min() > 0.5


def test_steps_that_span_orders_of_magnitude():
    data = planted(times=8)
    times = (0.0, 1e-6, 0.01, 1.0, 2.0, 3.0, 1e3, 1e7)
    series = tuple(type(one)(one.name, times, one.samples) for one in data.series)
    network = infer(type(data)(data.genes, data.samples, data.values, series))
    assert estimates(network)["median_step"] == 1


def test_without_delays_every_lag_is_zero():
    network = infer(planted(), max_lag=0)
    assert (network.edges["lag"] == 0).all() and estimates(network)["lags"] == {"0": 1}


BY_HAND = {
    "treatment_start": 1.0,
    "treatment_end": 7.5,
    "transform": 0.6,
    "memory": 0.45,
    "process_share": 0.7,
    "start_slack": 2.5,
    "steady_slack": 3.5,
    "history_slack": 4.5,
    "protein_time": 0.2,
    "lag_offset": 0.1,
    "effect_size": 0.6,
    "background": 0.2,
    "hub_strength": 0.9,
    "sample_weight": 0.6,
    "plain": False,
}


def test_every_estimate_can_be_set_by_hand_and_is_recorded():
    others = {"lags": (1, 3), "thresholds": False, "denoise": False, "candidates": 3, "rounds": 1}
    values = np.dstack([courses(), courses(edges=(), seed=1)])
    data = with_steady_states(expression(values, genes=(*GENES, *"abcdefgh")), values[:, 0])
    network = infer(data, {"dynamics": BY_HAND | others})
    found = estimates(network)
    assert {name: found[name] for name in BY_HAND} == pytest.approx(BY_HAND)
    assert set(found["lags"]) == {"1", "3"} and found["thresholds"] == {"0.0": 1}
    assert set(network.edges["lag"]) <= {1, 3}
    for method in network.methods:
        assert network.run["estimates"][method]["hub_strength"] == 0.9
    assert best_pairs(network) == PAIRS


@pytest.mark.parametrize(
    "extremes",
    [
        {"transform": 0, "memory": 0, "process_share": 1, "start_slack": 0, "protein_time": 0}
        | {"lag_offset": -0.5, "effect_size": 100, "hub_strength": 0, "sample_weight": 1},
        {"transform": 1, "memory": 0.99, "process_share": 0.01, "start_slack": 1e6}
        | {"protein_time": 24, "lags": (0, 24), "lag_offset": 0.5, "background": 1e6}
        | {"hub_strength": 5, "candidates": 2},
        {"transform": 1e-3, "effect_size": 1e-3, "hub_strength": 0.1, "sample_weight": 1e-3},
    ],
)
def test_settings_at_their_limits_give_numbers(extremes):
    values = np.dstack([courses(series=3), courses(series=3, edges=(), seed=1)])
    network = infer(expression(values, genes=(*GENES, *"abcdefgh")), {"dynamics": extremes})
    assert np.isfinite(network.predict(knockout="A")["change"]).all()


@pytest.mark.parametrize(
    "settings",
    [
        {"dynamics.seeding": False},
        {"fcm.migrants": 0},
        {"fcm.islands": 1, "fcm.epochs": 1},
        {"fcm": {"population": 2, "migrants": 1, "record": 1, "epoch_generations": 1}}
        | {"hscvfnt": {"population": 2, "generations": 1}},
    ],
)
def test_other_searches_find_the_edges_too(settings):
    network = infer(planted(), settings)
    for method in network.methods:
        assert best_pairs(network, column=f"confidence_{method}") == PAIRS


def test_logarithms_refuse_a_transform():
    with pytest.raises(InputError, match="these are logarithms"):
        infer(expression(np.log(courses() / 100)), {"dynamics.transform": 0.5})


@pytest.mark.parametrize(
    ("times", "settings"),
    [
        ({"treatment_start": 15}, {}),
        ({"treatment_start": -9, "treatment_end": -2}, {}),
        ({"treatment_end": 5}, {"data.controls": [f"series {n}" for n in range(6)]}),
    ],
)
def test_a_treatment_that_touches_no_step_is_refused(times, settings):
    with pytest.raises(InputError, match="treatment"):
        infer(planted(), settings, **times)
