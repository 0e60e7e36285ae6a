"""The organisms' published files, from a folder. Nothing here uses the network."""

import numpy as np
import pandas as pd
import pytest

import grnray
from grnray.cli.job_inputs import INFER_FILES, stage_infer
from grnray.inputs.downloads import sources
from grnray.inputs.organisms.catalogue import ORGANISMS, Organism
from grnray.run.plan import make_plan
from grnray.sweeps.run import Sweep
from tests.driving import in_process


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GRNRAY_CACHE", str(tmp_path_factory.getbasetemp() / "organisms"))
    monkeypatch.setattr("grnray.inputs.downloads.HOST", "/nowhere")


@pytest.fixture
def ecoli(data):
    Organism("ecoli", str(data / "organisms")).part("names")
    Organism("ecoli", str(data / "organisms")).part("prior")
    folder = data / "real" / "ecoli"
    return next(folder.glob("expression.tsv*")), folder / "samples.tsv"


def test_the_files_are_the_pinned_ones(data):
    published = pd.read_table(data / "organisms" / "SOURCES.tsv").set_index("file")
    for name in (name for name in sources() if name.startswith("organisms/")):
        row = published.loc[name.removeprefix("organisms/"), ["repo", "commit", "path", "sha256"]]
        assert row.tolist() == [*sources()[name].values()][1:]


def test_fetching_gives_credit_once_and_a_damaged_table_is_made_again(
    data, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("GRNRAY_CACHE", str(tmp_path))
    assert not in_process(monkeypatch, "datasets", "fetch", "yeast", "--from", data / "organisms")
    assert capsys.readouterr().err.count("Licence: ") == 4
    whole = Organism("yeast").part("names")
    assert whole.query("other == 'ERN4'").to_numpy().tolist() == [["YFL031W", "HAC1", "ERN4"]]
    for path in (tmp_path / "converted").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    pd.testing.assert_frame_equal(Organism("yeast").part("names"), whole)
    assert not capsys.readouterr().err


def test_the_organism_alone_finds_a_known_driver(ecoli):
    table = grnray.drivers(ecoli[0], samples=ecoli[1], organism="ecoli", condition="lactose")
    assert table.regulator[0] == "crp" and "lacI" in table.query("q < 0.05").regulator[:3].tolist()
    assert table.regulator.str.upper().is_unique and "IHF" in set(table.regulator)


def test_the_users_own_parts_replace_the_organisms(ecoli):
    def study(settings=None, **own):
        settings = settings or grnray.Settings()
        return make_plan(ecoli[0], settings, samples=ecoli[1], organism="ecoli", **own).study

    own = study(prior=[("b3357", "b0344"), ("Crp", "lacY")])
    edges = np.array(own.genes)[own.observations.prior[:, :2]]
    assert sorted(edges.tolist()) == [["crp", "lacY"], ["crp", "lacZ"]]
    assert len(own.observations.regulators) == 1
    assert len(study(regulators=["crp", "fur"]).observations.regulators) == 2
    assert len(study(regulators="all").observations.regulators) > 3000


def test_a_job_and_a_sweep_take_the_organism(ecoli, tmp_path):
    parameters = dict.fromkeys(INFER_FILES) | {"organism": "ecoli", "regulators": "all"}
    staged = stage_infer(parameters, tmp_path)
    assert staged["regulators"] == "all"
    for file in ORGANISMS["ecoli"]:
        assert (tmp_path / staged["data_from"] / file.name).is_file()
    (spec := tmp_path / "spec.toml").write_text(
        f"[[datasets]]\nname = 'x'\ndata = '{ecoli[0]}'\nsamples = '{ecoli[1]}'\norganism = 'ecoli'"
    )
    sweep = Sweep(spec)
    assert len(sweep.shelf.plan(sweep.runs[0]).study.observations.prior) > 5000
