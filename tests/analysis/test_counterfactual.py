"""Predicted courses, against the inputs of the fit and against cascades of known truth."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import grnray
from grnray.analysis import counterfactual
from grnray.dynamics.features import columns
from grnray.errors import InputError
from grnray.methods.stored import Members, StoredNetwork
from tests.dynamics import twins


def test_stored_inputs_are_those_of_the_fit():
    observations, dynamics = twins.shared()[:2]
    codes = twins.codes()
    members = Members(codes[None, None], None, None, None)
    network, expected = (
        StoredNetwork.of(members, observations, dynamics),
        columns(dynamics.features, codes),
    )
    for series in observations.series():
        inputs = counterfactual._Inputs(network, network.history, series, {})
        read = [inputs.at(time, None)[0, 0] for time in range(series.stop - series.start)]
        np.testing.assert_allclose(np.transpose(read), expected[:, series], atol=1e-5)


def cascade(pulses, lost=()):
    """[time, gene]: A and D follow their pulses, A drives B, and B and D drive C."""
    course = np.zeros((len(pulses), 4))
    for time in range(1, len(pulses)):
        a, b, c, d = course[time - 1]
        course[time] = pulses[time, 0], (b + a) / 2, (c + b - d) / 2, pulses[time, 1]
        course[time, list(lost)] = 0
    return course


@pytest.fixture(scope="module")
def fitted():
    rng = np.random.default_rng(0)
    pulses = 2 * (rng.random((6, 10, 2)) < 0.5).repeat(2, axis=1) * rng.uniform(0.5, 1, (6, 1, 2))
    rows = np.concatenate([np.c_[np.arange(20), 5 + cascade(one)] for one in pulses])
    rows[:, 1:] += rng.normal(0, 0.05, (len(rows), 4))
    table = pd.DataFrame(rows, columns=["Time", *"ABCD"])
    return grnray.infer(table, serial=True, quiet=True, scale="log"), pulses[1]


@pytest.mark.parametrize(("genes", "lost"), [("A", [0]), ("A,D", [0, 3])])
def test_holding_genes_at_rest_takes_their_part_out_of_the_course(fitted, genes, lost):
    network, pulses = fitted
    table = network.predict(knockout=genes, level=5, condition=network.study.runs[1])
    change, baseline = (
        table.pivot(index="time", columns="gene", values=one)[["B", "C"]]
        for one in ("change", "baseline")
    )
    expected = (cascade(pulses, lost) - cascade(pulses))[:, 1:3]
    assert np.linalg.norm(change - expected) < 0.2 * np.linalg.norm(expected)
    np.testing.assert_allclose(baseline, 5 + cascade(pulses)[:, 1:3], atol=0.2)
    assert set(table.gene[table.direction != "none"]) == {"B", "C"}
    assert table.effect[table.time == 0].abs().max() < 0.15  # A is held at 5, and measured near it


def test_models_without_a_history_say_so():
    network = grnray.load(Path(__file__).parent.parent / "fixtures" / "result-v1")
    with pytest.raises(InputError, match="only steady states"):
        network.predict(knockout="G1", condition=network.study.runs[0])


def test_a_knockout_matters_only_under_the_treatment_that_starts_the_cascade(data):
    folder = data / "cases" / "hidden-driver"
    files = {
        "samples": "sheet.csv",
        "regulators": "tfs_symbols.txt",
        "prior": "prior_collectri.tsv",
    }
    options = {"gene_column": "gene_name", "controls": ["mock"], "method": "hscvfnt"}
    options |= {role: folder / file for role, file in files.items()}
    network = grnray.infer(folder / "counts.tsv", serial=True, quiet=True, **options)
    truth = pd.read_csv(folder / "truth3.tsv", sep="\t")
    below = set(truth.target[truth.source.isin(["TF4", "TF6"])])
    untreated, treated = (
        set(network.predict(knockout="TF4", condition=one).query("direction != 'none'").gene)
        for one in (None, "LPS")
    )
    assert len(untreated) <= 3 and len(treated & below) >= 20 and len(treated - below) <= 6
    onset = network.drivers().head(7).set_index("regulator").onset
    assert set(onset.index) == {f"TF{n}" for n in range(7)}
    starts = truth[truth.target.isin(onset.index)]
    assert (onset[starts.source].to_numpy() < onset[starts.target].to_numpy()).all()
