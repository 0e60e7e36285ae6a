"""A new method needs one entry in the registry, and a wrong name is refused before any work."""

import json

import numpy as np
import pytest

import grnray
from grnray.errors import InputError
from grnray.methods.registry import METHODS
from grnray.run.network import load
from grnray.storage.result import save
from tests.driving import in_process, write_experiment
from tests.dynamics.fit.experiments import APART, PAIRS, best_pairs, confidences, infer, planted
from tests.methods.correlation import Correlation
from tests.report.networks import data_of
from tests.sweeps.specs import QUICK, write_spec

SHORT = {"hscvfnt.generations": 2, "fcm.evaluations": 2000}


@pytest.fixture
def registered():
    METHODS.append(Correlation())
    yield
    METHODS.pop()


def test_a_third_method_joins_the_ensemble_and_its_result(registered, tmp_path):
    network = infer(planted(), output=tmp_path, preset="paper", settings=SHORT)
    each = network.edges[[f"confidence_{name}" for name in ("hscvfnt", "fcm", "correlation")]]
    np.testing.assert_allclose(network.edges["confidence"], each.mean(axis=1))
    assert best_pairs(network, column="confidence_correlation") == PAIRS

    loaded = load(tmp_path)
    assert list(loaded.methods) == ["hscvfnt", "fcm", "correlation"]
    assert confidences(loaded).equals(confidences(network))
    lost = loaded.predict(knockout="A").set_index("gene")["change_correlation"]
    assert lost["E"] < -30 and lost["H"] > 30
    assert "correlation" in json.dumps(data_of(tmp_path / "report.html"))


def test_a_third_method_serves_the_commands_alone(registered, tmp_path, monkeypatch, capsys):
    def run(*arguments):
        assert in_process(monkeypatch, *arguments) == 0
        return capsys.readouterr()

    monkeypatch.setattr("typer.rich_utils.MAX_WIDTH", 200)
    assert "ensemble|hscvfnt|fcm|correlation" in run("infer", "--help").out
    out = tmp_path / "out"
    command = "infer", write_experiment(tmp_path), "--method", "correlation", "--serial", "-o", out
    command += "--preset", "paper"
    assert "GiB" in run(*command, "--dry-run").out and not out.exists()
    run(*command)
    network = load(out)
    assert [stage["name"] for stage in network.run["timings"]["stages"]] == ["correlation"]
    best = network.edges.iloc[0]
    rows = json.loads(run("predict", out, "--overexpress", best.regulator, "--all", "--json").out)
    assert {row["gene"]: row["change_correlation"] for row in rows}[best.target] * best.sign > 0
    (out / "report.html").unlink()
    run("report", out)
    assert "correlation" in json.dumps(data_of(out / "report.html"))
    run(*command, "--seed", 1, "--overwrite")
    assert load(out).run["seed"] == 1


def test_a_result_of_an_unknown_method_opens_but_does_not_predict(tmp_path):
    METHODS.append(Correlation())
    try:
        save(infer(planted(edges=APART), method="correlation", preset="paper"), tmp_path)
    finally:
        METHODS.pop()
    assert best_pairs(load(tmp_path)) == {edge[:2] for edge in APART}
    with pytest.raises(InputError, match="no models of the kind 'lines'"):
        load(tmp_path).predict(knockout="A")


def test_the_predict_command_says_when_genes_did_not_settle(
    registered, tmp_path, monkeypatch, capsys
):
    network = infer(planted(), method="correlation", preset="paper")
    models = network.methods["correlation"].models
    models["lines.regulator"] = np.array([1, 0, 0, 0, 0, 0, 7, 6])  # G and H drive each other
    for slope, restless in ((0.5, False), (1.0, True)):
        models["lines.slope"] = np.r_[np.zeros(6), slope, slope]
        models["lines.intercept"] = np.full(8, 50.0)
        save(network, tmp_path)
        assert in_process(monkeypatch, "predict", tmp_path, "--knockout", "A") == 0
        said = capsys.readouterr().err
        assert ("2 of the 7 genes kept oscillating or drifting" in said) == restless
        assert said.count("\n") == 3 + restless


NAMES = "method = fmc: it must be 'hscvfnt', 'fcm' or 'ensemble'"


@pytest.mark.parametrize("settings", [{}, {"preset": "paper"}, {"fcm.islands": 2}])
def test_a_wrong_name_is_refused_before_the_input_is_read(settings, tmp_path):
    with pytest.raises(InputError, match=NAMES):
        grnray.infer(tmp_path / "absent.tsv", tmp_path / "out", method="fmc", settings=settings)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "spec",
    [
        QUICK.replace('["hscvfnt", "fcm"]', '["hscvfnt", "fcm", "fmc"]'),
        QUICK.replace('["hscvfnt", "fcm"]', '["hscvfnt", "fmc"]'),
        QUICK + '[[variants]]\n[[variants]]\nname = "typo"\nmethod = "fmc"\n',
    ],
    ids=["beside both", "in place of one", "in a variant"],
)
def test_a_wrong_name_in_a_sweep_is_refused_before_any_run(spec, tmp_path):
    with pytest.raises(InputError, match=NAMES):
        grnray.sweep(write_spec(tmp_path, spec), tmp_path / "out", serial=True)
    assert not (tmp_path / "out").exists()
