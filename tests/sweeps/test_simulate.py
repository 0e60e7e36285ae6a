import tracemalloc

import numpy as np
import pandas as pd
import pytest

from grnray.errors import InputError
from grnray.inputs.readers.read import read
from grnray.sweeps.kinetic import _Regulation
from grnray.sweeps.simulate import FILES, simulate

QUIET = {"process_noise": 0, "measurement_noise": 0}


def numbered(simulation):
    """The true edges, with genes as numbers."""
    number = {gene: place for place, gene in enumerate(simulation.genes)}
    truth = simulation.truth
    return truth.assign(
        regulator=truth["regulator"].map(number), target=truth["target"].map(number)
    )


@pytest.mark.parametrize("model", ["kinetic", "fcm"])
def test_a_seed_fixes_the_files(model, tmp_path):
    for folder, seed in (("a", 1), ("b", 1), ("c", 2)):
        simulate(model, 12, seed=seed).write(tmp_path / folder)
    a, b, c = ([(tmp_path / one / name).read_bytes() for name in FILES] for one in "abc")
    assert a == b
    assert a[0] != c[0]


@pytest.mark.parametrize(("model", "tolerance"), [("kinetic", 1e-6), ("fcm", 1e-15)])
def test_the_written_series_read_back(model, tolerance, tmp_path):
    simulation = simulate(model, 7, series=3, times=5, step=2.5)
    simulation.write(tmp_path)
    found = read(tmp_path / "timeseries.tsv")
    assert found.genes == simulation.genes
    assert [one.times for one in found.series] == [(0, 2.5, 5, 7.5, 10)] * 3
    np.testing.assert_allclose(found.values, simulation.expression.values, rtol=tolerance)


def test_a_map_follows_its_written_weights(tmp_path):
    simulate("fcm", 10, density=0.4, seed=3).write(tmp_path)
    truth = pd.read_table(tmp_path / "truth.tsv")
    series = pd.read_table(tmp_path / "timeseries.tsv", index_col=0)
    weights = pd.DataFrame(0.0, series.columns, series.columns)
    for edge in truth.itertuples():
        weights.loc[edge.regulator, edge.target] = edge.weight
    values = series.to_numpy().reshape(5, 10, 10)
    assert len(truth) == 40
    assert truth["weight"].abs().between(0.05, 1).all()
    assert (truth["regulator"] == truth["target"]).any()
    expected = 1 / (1 + np.exp(-5 * values[:, :-1] @ weights.to_numpy()))
    np.testing.assert_allclose(values[:, 1:], expected, rtol=1e-12)


def test_a_target_follows_its_regulator_with_the_planted_lag_and_sign():
    simulation = simulate(
        "kinetic", 41, regulators=1, lags=(1, 2, 3, 4), series=1, treatment=False, **QUIET
    )
    values, edges = simulation.values[0], numbered(simulation)
    assert edges["lag"].value_counts().to_dict() == {10: 10, 20: 10, 30: 10, 40: 10}
    shift = np.sign(values[0, 0] - values[-1, 0])  # the one regulator starts away from rest
    for edge in edges.itertuples():
        # Until the shift arrives, a target relaxes freely: its steps shrink by a constant factor.
        steps = np.diff(values[:, edge.target])
        lag = round(edge.lag / 10)
        if lag > 2:
            kept = steps[1] / steps[0]
            surprise = steps[1:] - kept * steps[:-1]
            assert np.abs(surprise[: lag - 2]).max() < 1e-9
            assert np.sign(surprise[lag - 2].round(9)) == shift * np.sign(edge.weight)


def test_a_treatment_acts_for_half_of_each_series_and_differs_between_them():
    simulation = simulate("kinetic", 2, regulators=1, series=30, times=41, **QUIET)
    values = simulation.values[:, :, 0]  # G1 has no regulator
    change = np.abs(np.log(values / values[:, :1]))
    pushed = change[:, 20] > 0.4
    assert 3 < pushed.sum() < 20
    assert change[~pushed].max() < 1e-9
    assert (change[pushed].argmax(axis=1) == 20).all()
    assert change[:, -1].max() < 0.01


def test_a_genome_has_hubs_and_needs_memory_linear_in_its_genes():
    tracemalloc.start()
    simulation = simulate("kinetic", 20_000, regulators=1500, series=1, times=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    degree = numbered(simulation)["regulator"].value_counts()
    assert peak < 30e6
    assert degree.index.max() < 1500
    assert degree.head(150).sum() > degree.sum() / 2
    assert (simulation.values > 0).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"genes": 5, "regulators": 6}, "5 genes cannot hold 6"),
        ({"times": 2}, "times"),
        ({"model": "boolean"}, "kinetic"),
        ({"density": 0.3}, "only to the fcm model"),
        ({"lags": [0]}, "between 0.5 and 24"),
        ({"genes": 10**8}, "may not exceed"),
        ({"gens": 3}, "gens"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        simulate(**options)


def test_earlier_files_are_kept_unless_asked(tmp_path):
    (tmp_path / "timeseries.tsv").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        simulate(genes=3).write(tmp_path)
    assert (tmp_path / "timeseries.tsv").read_text() == "mine"
    simulate(genes=3).write(tmp_path, overwrite=True)
    assert (tmp_path / "timeseries.tsv").read_text().startswith("Time")


@pytest.mark.parametrize(
    ("logic", "sign", "expected"),
    [("AND", 1, [0, 0, 0, 1]), ("OR", 1, [0, 1, 1, 1]), ("AND", -1, [0, 0, 1, 0])],
)
def test_a_gate_follows_its_truth_table(logic, sign, expected):
    pair = {"regulator": [0, 1], "target": 2, "weight": [0.97, 0.97 * sign], "logic": logic}
    edges = pd.DataFrame(pair).assign(lag=1.0, cooperativity=6.0, threshold=1.0)
    levels = np.array([[0.1, 0.1, 10, 10], [0.1, 10, 0.1, 10]])
    production = _Regulation(edges, 3).production(levels)[2]
    np.testing.assert_allclose(production / production.max(), expected, atol=0.04)


def test_logic_joins_two_regulators_in_the_share_of_the_genes_that_is_asked_for():
    usual, joint = (simulate(genes=300, series=1, logic=share).truth for share in (0, 0.5))
    assert "logic" not in usual and joint[["regulator", "target"]].equals(
        usual[["regulator", "target"]]
    )
    gates = joint[joint["logic"] != ""].groupby("target")["logic"]
    assert (gates.size() == 2).all() and set(gates.first()) == {"AND", "OR"}
    assert len(gates) / (joint.groupby("target").size() > 1).sum() == pytest.approx(0.5, abs=0.1)
