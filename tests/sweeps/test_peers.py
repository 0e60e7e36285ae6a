"""Baselines and external methods in a sweep."""

import shutil
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest

import grnray
from grnray.analysis.ranked_list import Scope
from grnray.cli.job_inputs import stage_sweep
from grnray.cli.job_results import deliver
from grnray.errors import InputError
from grnray.run.plan import make_plan
from grnray.runtime.cluster import packages
from grnray.storage.location import Location
from grnray.sweeps.peers import baselines
from grnray.sweeps.peers.given import Given
from grnray.sweeps.peers.task import Task
from grnray.sweeps.run import Sweep
from tests.sweeps.specs import edges, write_spec

DATA = (
    '[[datasets]]\nname = "d"\ndata = "in put/timeseries.tsv"\ngold = "in put/goldstandard.tsv"\n'
)
FUNCTION = """
from helper import POWER

def infer(expression, regulators, prior, seed, targets):
    print("seed", seed)
    r = expression.corr().abs().round(9)
    return [(a, b, r.loc[a, b] ** POWER) for a in regulators for b in targets]
"""
SCRIPT = """#!/bin/sh
test "$(head -n 1 "$1" | cut -f 1-3)" = "$(printf 'series\\ttime\\tG1')" || exit 3
printf 'G1\\tG2\\t5\\nG2\\tG1\\t%s\\n' "$3" >"$2"
"""
THREE = f"""
seeds = [2, 7]
methods = ["correlation", "function", "command", "ready"]
external = [
    {{ name = "function", function = "../else where/mine.py:infer" }},
    {{ name = "command", command = "'./run;me.sh' {{expression}} {{output}} {{seed}}" }},
    {{ name = "ready", edges = "rankings/{{dataset}}.tsv" }},
]
{DATA}"""


@pytest.fixture
def home(tmp_path):
    files = {"else where/mine.py": FUNCTION, "else where/helper.py": "POWER = 1"}
    files |= {
        "home/run;me.sh": SCRIPT,
        "home/rankings/d.tsv": "g3\tG1\t0.9\nG1\tG4\t0.5\nX\tG1\t0.2",
    }
    for name, text in files.items():
        Location(tmp_path / name).write_bytes(text.encode())
    return tmp_path / "home"


def run(home, text, **options):
    return grnray.sweep(write_spec(home, text), home / "out", serial=True, quiet=True, **options)


def test_three_kinds_are_scored_alike_and_only_what_changed_is_run_again(home):
    rows = run(home, THREE).set_index(["method", "seed"])
    assert set(rows["status"]) == {"finished"} and set(rows["pairs"]) == {20}
    assert rows["aupr"]["function", 2] == rows["aupr"]["correlation", 2]
    assert (rows["cpu_seconds"]["function"] > 0).all() and rows["seconds"]["ready"].isna().all()
    for row in rows.itertuples():
        alone = grnray.evaluate(home / "out" / row.folder, home / "in put/goldstandard.tsv")
        assert alone["aupr"] == row.aupr
    folders = {key: home / "out" / folder for key, folder in rows["folder"].items()}
    firsts = [pd.read_table(folders["command", seed] / "edges.tsv").iloc[0, 0] for seed in (2, 7)]
    assert firsts == ["G1", "G2"]
    assert (folders["function", 7] / "log.txt").read_text() == "seed 7\n"

    def pending():
        return {one.method for one in Sweep(home / "spec.toml").check(home / "out")}

    assert not pending()
    (home / "../else where/helper.py").write_text("POWER = -1")
    (folders["ready", 2] / "edges.tsv").write_text("cut short")
    assert pending() == {"function", "ready"}
    with pytest.raises(InputError, match="holds another run"):
        run(home, THREE, assignments=["data.top_genes=4"])


def test_they_travel_without_their_originals_and_come_back_finished(home, tmp_path):
    here = Sweep(write_spec(home, THREE), seeds=1)
    (job := tmp_path / "job").mkdir()
    shipped = job / stage_sweep({}, here, job)["spec"]
    home.rename(away := tmp_path / "away")
    shutil.move(tmp_path / "else where", away)
    rows = grnray.sweep(shipped, tmp_path / "download", serial=True)
    assert set(rows["status"]) == {"finished"}
    away.rename(home)
    shutil.move(home / "else where", tmp_path)
    assert deliver(tmp_path / "download", Location(home / "out"), overwrite=False)
    assert edges(home / "out") == edges(tmp_path / "download")
    assert Sweep(home / "spec.toml", seeds=1).check(home / "out") == []


def test_a_cluster_need_not_have_an_optional_extra():
    packages.require(["no-such-package; extra == 'dyngenie3'"], "the head")
    with pytest.raises(InputError, match="no-such-package is missing"):
        packages.require(["no-such-package"], "the head")


def is_gone(number):
    for _ in range(100):
        try:
            if psutil.Process(number).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_one_that_fails_or_hangs_costs_only_its_own_run(home):
    (home / "bad.py").write_text("def infer(*given):\n    raise ValueError('no luck')")
    scripts = {
        "hangs": f"(sleep 600 & echo $! >'{home}/pid'); sleep 600",
        "kills": "kill 0",
        "mute": "true",
        "respells": "echo G1 X2 3 >{output}",
        "empty": "printf 'regulator\\ttarget\\tscore\\n' >{output}",
    }
    text = 'methods = ["correlation"]\n' + DATA
    for name, script in scripts.items():
        text += f"""[[external]]\nname = "{name}"\ntime_limit = {2 if name == "hangs" else 60}
            command = ["sh", "-c", '''{script} ''', "{{output}}"]\n"""
    text += '[[external]]\nname = "absent"\ncommand = "no-such-program {output}"\n'
    rows = run(home, text + '[[external]]\nname = "raises"\nfunction = "bad.py:infer"')
    rows = rows.set_index("method")
    assert list(rows.query("status == 'finished'").index) == ["correlation", "empty"]
    assert rows["aupr"]["empty"] == rows["chance"]["empty"]
    causes = {"hangs": "time_limit of 2", "kills": "Signal 15", "mute": "no ranking"}
    causes |= {"respells": "'X2'", "absent": "Cannot start no-such", "raises": "no luck"}
    for name, cause in causes.items():
        assert cause in rows["error"][name]
    assert "Traceback" in (home / "out" / rows["folder"]["raises"] / "log.txt").read_text()
    assert is_gone(int((home / "pid").read_text()))


def test_a_method_does_not_outlive_a_killed_worker():
    code = """import pathlib, sys
from grnray.sweeps.peers.process import _wait
_wait(["sh", "-c", "echo $$; sleep 600"], pathlib.Path(), sys.stdout, 600)"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as worker:
        method = int(worker.stdout.readline())
        worker.kill()
    assert is_gone(method)


def test_names_stay_names_and_only_the_inputs_are_in_sight(home):
    names = ("$(touch pwned)", "a; b", "NA", "007", 'say "x"')
    made = grnray.simulate(genes=5, series=2).expression
    study = make_plan(replace(made, genes=names), grnray.Settings()).study
    (home / "look.py").write_text(
        "import os\ndef infer(expression, *_):\n    print(sorted(os.listdir()))\n"
        "    return expression.corr().stack()"
    )
    spec = write_spec(home, f'external = [{{ name = "m", function = "look.py:infer" }}]\n{DATA}')
    program = Sweep(spec).external["m"].method("d", 0)
    scope = Scope.of(study)
    ranking, log = Task(program, Given.of(study, 0), scope, 100, 60).run()
    assert set(ranking.edges["regulator"]) == set(names) and len(ranking.edges) == 25
    assert log.replace(b"'__pycache__', ", b"").strip() == b"['look.py']"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('name = "fcm", edges = "rankings/d.tsv"', "'fcm' is taken"),
        ('name = "m"', "one of function, command and edges"),
        ('name = "m", function = "absent.py:infer"', r"absent\.py does not exist"),
        ('name = "m", function = "infer"', "FILE.py:NAME"),
        ('name = "m", command = "cat {expression} > {output}"', "belongs in a script"),
        ('name = "m", command = "cat {expression}"', "lacks {output}"),
        ('name = "m", command = ["cp", "in put/goldstandard.tsv", "{output}"]', "gold standard"),
        ('name = "m", command = "x {output}", files = ["in put"]', "gold standard"),
        ('name = "m", edges = "ranking/{dataset}.tsv"', "no ranking at all"),
    ],
)
def test_a_bad_method_is_refused_before_anything_is_written(keys, message, home):
    with pytest.raises(InputError, match=message):
        run(home, f"external = [{{ {keys} }}]\n{DATA}")
    assert not (home / "out").exists()


def test_a_peer_runs_once_for_each_preparation_of_the_data(home):
    text = """datasets = ["sos", { name = "irma-on", hold_out = 0.5 }]
        methods = ["fcm", "correlation", "prior"]
        variants = [{ name = "paper", preset = "paper" }, { name = "plain", grid.max_lag = [1, 2] },
                    { name = "few", data.top_genes = 4, datasets = ["sos"] }]"""
    runs = Sweep(write_spec(home, text), methods=["correlation", "prior"]).runs
    assert [(one.case.name, one.variant, one.method) for one in runs] == [
        ("sos", "default", "correlation"),
        ("sos", "few", "correlation"),
        ("irma-on", "default", "correlation"),
        ("irma-on", "default", "prior"),
    ]
    with pytest.raises(InputError, match="baseline prior needs"):
        Sweep(write_spec(home, 'datasets = ["sos"]\nmethods = ["fcm", "prior"]'))


def scores(method, given):
    pairs = baselines.best_of(baselines.BASELINES[method](given), 1000)
    return pairs.set_index(["regulator", "target"])["score"]


def test_the_baselines_are_what_they_say(monkeypatch):
    rng, times = np.random.default_rng(0), np.arange(40.0)
    values = rng.random((2, 40, 3))
    values[:, 1:, 1] = values[:, :-1, 0]
    index = pd.MultiIndex.from_product([["x", "y"], times], names=["series", "time"])
    levels = pd.DataFrame(values.reshape(-1, 3), index, list("ABC"))
    prior = pd.DataFrame({"regulator": ["C"], "target": ["A"], "sign": 0, "score": 1.0})
    given = Given(levels, list("ABC"), prior, 0, list("ABC"), pd.DataFrame())
    assert scores("correlation", given)["A", "C"] == pytest.approx(abs(levels.corr()["A"]["C"]))
    assert scores("lagged-correlation", given)["A", "B"] == pytest.approx(1)
    assert list(scores("prior", given).sort_values().index) == [("C", "B"), ("C", "A")]
    monkeypatch.setattr(baselines, "TREES", 20)
    levels.iloc[5, 2] = np.nan
    forests = scores("dyngenie3", given)
    assert forests.idxmax() == ("A", "B")
    np.testing.assert_allclose(forests.groupby("target").sum(), 1)
    decaying = pd.DataFrame({"A": np.exp(-0.1 * times), "B": 0.0}, index[:40])
    assert baselines._decay_rates(decaying).to_dict() == pytest.approx({"A": 0.1, "B": 0})


def test_only_the_best_pairs_are_held():
    parts = [
        pd.DataFrame({"regulator": "R", "target": [f"T{n}"], "score": n % 7}) for n in range(7)
    ]
    assert {5, 6} <= set(baselines.best_of(parts, 2)["score"]) <= {3, 4, 5, 6}
