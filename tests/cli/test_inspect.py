import json
import subprocess
import sys

from typer.testing import CliRunner

from grnray.cli.app import app
from tests.inputs.readers import experiment
from tests.inputs.readers.experiment import SAVED, write


def test_inspect_shows_the_series_and_obeys_the_options(tmp_path):
    path = str(write(tmp_path, SAVED["csv"](experiment.genes_in_rows())))
    shown = CliRunner().invoke(app, ["inspect", path]).stdout
    assert "Read 6 genes in 4 series of 4 times" in shown
    assert "mut r1 mut r1 4 1 0 7.5 30 120" in " ".join(shown.split())
    options = ["--json", "--conditions", "wt", "--set", "data.time_unit=h"]
    found = json.loads(CliRunner().invoke(app, ["inspect", path, *options]).stdout)
    assert (found["genes"], found["time_unit"]) == (6, "h")
    assert [(one["name"], one["times"]) for one in found["series"]] == [
        ("wt r1", experiment.TIMES),
        ("wt r2", experiment.TIMES),
    ]


def test_inspect_imports_neither_ray_nor_numba(tmp_path):
    path = write(tmp_path, SAVED["csv"](experiment.long()))
    command = [sys.executable, "-X", "importtime", "-m", "grnray", "inspect", path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pandas" in imported
    assert not imported & {"ray", "numba"}
