"""What `submit` does on the user's machine, which needs no cluster."""

import shutil

import pytest
from typer.testing import CliRunner

import grnray
from grnray.cli import job_inputs as inputs
from grnray.cli.app import app
from grnray.cli.job_results import deliver
from grnray.errors import InputError
from grnray.storage.location import Location
from grnray.sweeps.run import Sweep
from tests.sweeps.specs import QUICK, edges, write_spec

ONE_SEED = {"seeds": 1, "datasets": ["map"], "serial": True}


@pytest.mark.parametrize(
    "more", ["", '[[variants]]\nname = "v"\nfcm.share = 0.5\ngrid.max_lag = [3]']
)
def test_a_shipped_spec_makes_the_same_runs_without_the_originals(more, tmp_path):
    (home := tmp_path / "home").mkdir()
    (there := tmp_path / "there").mkdir()
    here = Sweep(write_spec(home, QUICK + more))
    staged = inputs.stage_sweep({}, here, there)
    shutil.rmtree(home)
    pending = Sweep(there / staged["spec"]).check(None)
    assert [(run.folder, run.settings) for run in pending] == [
        (run.folder, run.settings) for run in here.runs
    ]


def test_files_of_one_name_are_kept_apart_and_uris_are_left(tmp_path, monkeypatch):
    for name in ("a", "b"):
        Location(tmp_path / name / "genes.txt").write_bytes(name.encode() * 100)
    given = dict.fromkeys(inputs.INFER_FILES) | {"data": "s3://bucket/data.tsv"}
    given |= {"regulators": str(tmp_path / "a/genes.txt"), "targets": str(tmp_path / "b/genes.txt")}
    staged = inputs.stage_infer(given, tmp_path / "job")
    assert staged["data"] == given["data"]
    assert [
        (tmp_path / "job" / staged[one]).read_text()[0] for one in ("regulators", "targets")
    ] == ["a", "b"]
    monkeypatch.setattr(inputs, "MAX_BYTES", 150)
    with pytest.raises(InputError, match="s3://"):
        inputs.stage_infer(given, tmp_path / "other")


def test_a_matrix_travels_with_its_own_genes_and_barcodes(tmp_path):
    own = ["a_barcodes.tsv", "a_features.tsv.gz", "a_matrix.mtx"]
    for name in (*own, "b_barcodes.tsv"):
        (tmp_path / name).write_text(name)
    given = dict.fromkeys(inputs.INFER_FILES) | {"data": str(tmp_path / own[-1])}
    matrix = tmp_path / "job" / inputs.stage_infer(given, tmp_path / "job")["data"]
    assert matrix.read_text() == own[-1]
    assert sorted(one.name for one in matrix.parent.iterdir()) == own


def test_delivery_replaces_another_run_only_when_asked(tmp_path):
    spec, output = write_spec(tmp_path), tmp_path / "out"
    grnray.sweep(spec, tmp_path / "download", **ONE_SEED)
    grnray.sweep(spec, output, assignments=["fcm.evaluations=400"], **ONE_SEED)
    before = edges(output)
    with pytest.raises(InputError, match="holds another run"):
        deliver(tmp_path / "download", Location(output), overwrite=False)
    assert edges(output) == before
    assert deliver(tmp_path / "download", Location(output), overwrite=True)
    assert edges(output) == edges(tmp_path / "download") != before


def test_a_sweep_that_was_cut_short_delivers_its_runs_but_does_not_look_finished(tmp_path):
    folders = grnray.sweep(write_spec(tmp_path), tmp_path / "download", **ONE_SEED)["folder"]
    for name in ("results.tsv", "report.html", f"{folders[1]}/run.json"):
        (tmp_path / "download" / name).unlink()
    assert deliver(tmp_path / "download", Location(tmp_path / "out"), overwrite=False)
    assert len(grnray.load(tmp_path / "out" / folders[0]).edges) == 12
    assert not (tmp_path / "out" / folders[1]).exists()
    assert not (tmp_path / "out/results.tsv").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("demo", "infer or sweep"),
        ("infer x.tsv", "-o DIR"),
        ("infer x.tsv -o out --address auto", "before `--`"),
        ("sweep x.toml -o out --dry-run", "needs no cluster"),
    ],
)
def test_a_command_that_cannot_be_submitted_is_refused(words, message):
    done = CliRunner().invoke(app, ["submit", "--address", "unused://", "--", *words.split()])
    assert isinstance(done.exception, InputError)
    assert message in str(done.exception)


@pytest.mark.parametrize(
    ("bucket", "output", "message"),
    [("folder", "out", "takes an s3://"), ("s3://lab", "s3://lab/out", "Leave out --bucket")],
)
def test_a_bucket_that_can_be_of_no_use_is_refused(bucket, output, message):
    words = ["--address", "unused://", "--bucket", bucket, "--", "infer", "x.tsv", "-o", output]
    done = CliRunner().invoke(app, ["submit", *words])
    assert isinstance(done.exception, InputError)
    assert message in str(done.exception)
