"""`grnray drivers` on a table."""

import json

import pandas as pd
import pytest

import grnray
from grnray.run.plan import make_plan
from tests.analysis.test_drivers import EARLY, PRIOR, responding, wide
from tests.driving import in_process


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    wide({"wt": responding(3, EARLY)}).to_csv("data.csv")
    pd.DataFrame(PRIOR, columns=["regulator", "target"]).to_csv("prior.csv", index=False)

    def run(*words, status=0):
        assert (in_process(monkeypatch, "drivers", "data.csv", *words) or 0) == status
        return capsys.readouterr()

    return run


def test_a_table_gives_what_its_result_would(run):
    rows = json.loads(run("--prior", "prior.csv", "--json").out)
    study = make_plan("data.csv", grnray.Settings(), prior="prior.csv").study
    table = grnray.Network(pd.DataFrame(), study, {}, {}).drivers()
    assert [row["q"] for row in rows] == pytest.approx(table.q.tolist(), abs=1e-14)
    assert rows[0]["regulator"] == "F0" and rows[0]["q"] < 0.001
    assert [study.genes[gene] for gene in study.observations.regulators] == [
        f"F{n}" for n in range(6)
    ]


def test_the_folder_holds_tables_and_a_report_and_loses_nothing(run, tmp_path):
    for _ in range(2):
        run("--prior", "prior.csv", "--targets-of", "F0", "-o", "out")
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert names == {"drivers.tsv", "by-time.tsv", "targets.tsv", "report.html"}
    (tmp_path / "out" / "drivers.tsv").write_text("mine")
    assert "--overwrite" in run("--prior", "prior.csv", "-o", "out", status=2).err
    assert (tmp_path / "out" / "drivers.tsv").read_text() == "mine"
    run("--prior", "prior.csv", "-o", "out", "--overwrite")
    assert pd.read_table("out/drivers.tsv").regulator[0] == "F0"


def test_what_is_missing_is_named(run):
    assert "--organism" in run(status=2).err
    assert "not among the regulators" in run("--prior=prior.csv", "--targets-of=g1", status=2).err
