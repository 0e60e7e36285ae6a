"""`grnray submit` and `grnray job`, against a real cluster of three nodes with a token."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from ray.job_submission import JobSubmissionClient
from typer.testing import CliRunner

import grnray
from grnray.cli.app import app
from grnray.runtime.cluster import jobs, parcels
from grnray.runtime.cluster.dashboard import UnreachableError
from tests.conftest import ROOT
from tests.runtime.cluster.loopback import free_port, jobs_head
from tests.sweeps.specs import QUICK, edges, write_spec

pytestmark = pytest.mark.cluster

INFER = ["infer", "in put/timeseries.tsv", "--method", "fcm", "--preset", "paper"]
BRIEFLY = ["--set", "fcm.evaluations=1000"]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """The head keeps results in a cache that the commands below are not told of."""
    with jobs_head(tmp_path_factory.mktemp("head")) as (cluster, address):
        for _ in range(2):
            cluster.add_node(num_cpus=1, dashboard_agent_listen_port=0)
        yield address


@pytest.fixture
def run(address, tmp_path):
    """Run `grnray WORD --address ... REST` in a folder that holds a spec and its data."""
    write_spec(tmp_path)

    def run(words, *rest, status=0, address=address, **variables):
        done = subprocess.run(
            [sys.executable, "-m", "grnray", *words.split(), "--address", address, *rest],
            cwd=tmp_path,
            env=os.environ | {"GRNRAY_CACHE": str(tmp_path / "cache")} | variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


def test_a_submitted_sweep_comes_back_with_the_serial_bytes(run, tmp_path, data, monkeypatch):
    (tmp_path / "mine.py").write_text("def infer(levels, *_):\n    return levels.corr().stack()")
    mine = '[[external]]\nname = "mine"\nfunction = "mine.py:infer"'
    spec = write_spec(tmp_path, f'{QUICK}\n[[datasets]]\nname = "irma-on"\n{mine}')
    done = run("submit", "--", "sweep", "spec.toml", "-o", "out", "--data-from", str(data))
    assert "18 runs" in done.stderr
    assert f"Wrote {tmp_path}/out/results.tsv" in done.stderr
    assert set(pd.read_table(tmp_path / "out/results.tsv")["status"]) == {"finished"}
    monkeypatch.setenv("GRNRAY_CACHE", str(tmp_path / "cache"))
    grnray.sweep(spec, tmp_path / "serial", serial=True)
    assert edges(tmp_path / "out") == edges(tmp_path / "serial")


def test_an_organisms_files_travel_with_the_job(run, tmp_path, data):
    source = ["--organism", "mouse", "--from", str(data / "organisms")]
    made = grnray.simulate(genes=6, series=2, seed=1)
    made.write(tmp_path / "mouse")
    table = pd.read_table(tmp_path / "mouse/timeseries.tsv")
    names = ["Arntl", "Clock", "Per1", "Per2", "Cry1", "Nr1d1"]
    table.rename(columns=dict(zip(made.genes, names, strict=True))).to_csv(
        tmp_path / "clock.tsv", sep="\t", index=False
    )
    run("submit", "--", "infer", "clock.tsv", *source, "--method", "hscvfnt", "-o", "out")
    assert grnray.load(tmp_path / "out").edges["in_prior"].any()


def test_a_detached_run_is_fetched_later_in_parcels(run, address, tmp_path, monkeypatch):
    (tmp_path / "some.txt").write_text("G1\nG2\n")
    command = [*INFER, *BRIEFLY, "--regulators=some.txt", "--seed", "0", "-o", "out"]
    job = run("submit", "--detach", "--", *command).stdout.strip()
    monkeypatch.setattr(jobs, "PARCEL_BYTES", 100_000)

    def ask(word):
        done = CliRunner().invoke(app, ["job", word, job, "--address", address])
        assert done.exit_code == 0, done.exception
        return done.stdout

    assert str(tmp_path / "out") in ask("fetch")
    assert ask("status") == ask("stop") == "succeeded\n"
    assert "ranked edges" in ask("logs")
    left = [one.entrypoint for one in JobSubmissionClient(address).list_jobs() if one.submission_id]
    assert not [one for one in left if "parcels" in one or one == "(results)"]

    settings = {"method": "fcm", "preset": "paper", "fcm.evaluations": 1000}
    inputs = {"data": tmp_path / INFER[1], "regulators": tmp_path / "some.txt", "serial": True}
    here = grnray.infer(**inputs, settings=settings)
    pd.testing.assert_frame_equal(
        grnray.load(tmp_path / "out").edges, here.edges, check_dtype=False
    )
    assert (tmp_path / "out/report.html").exists()
    assert "Nothing was submitted" in run("submit", "--", *command).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_job_which_leaves_no_result(number, run, address, tmp_path):
    endless = [*INFER, "--set", "fcm.evaluations=10000000000", "-o", "out"]
    command = [sys.executable, "-m", "grnray", "submit", "--address", address, "--", *endless]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        job = re.search(r"grnray-\w+", process.stderr.readline())[0]
        assert process.stderr.readline()  # the job's own first line
        process.send_signal(number)
        process.communicate()
    assert process.returncode == 128 + number
    assert "has stopped" in run("job fetch", job, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_the_head_needs_grnrays_requirements_and_not_this_machines_versions(run, tmp_path):
    """This machine is made to report a SciPy that the cluster doesn't have."""
    for name, needs in (("scipy", ()), ("grnray", ("scipy>=1", "numpy>=98", "extra"))):
        folder = tmp_path / f"site/{name}-99.0.dist-info"
        folder.mkdir(parents=True)
        requires = "".join(f"Requires-Dist: {need}\n" for need in needs)
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: 99.0\n{requires}")
    command = "--", *INFER, *BRIEFLY, "-o", "out"
    path = f"{tmp_path / 'site'}{os.pathsep}{ROOT}"
    message = run("submit", *command, status=2, PYTHONPATH=path).stderr
    assert "extra is missing" in message
    assert "pip install 'numpy>=98' extra\n" in message
    assert "scipy" not in message


@pytest.mark.parametrize("fault", ["interrupted", "cut off"])
def test_a_failed_transfer_holds_few_parcels_and_leaves_none(fault, address, tmp_path, monkeypatch):
    folder = Path(os.environ["GRNRAY_CACHE"]) / "jobs/large"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "noise").write_bytes(os.urandom(20_000))
    monkeypatch.setattr(jobs, "PARCEL_BYTES", 1000)
    monkeypatch.setattr(jobs, "PARCEL_SECONDS", 3 if fault == "cut off" else 300)
    cluster, observer, posters = jobs.Cluster(address), JobSubmissionClient(address), []

    def held():
        return sum(record.entrypoint == "(results)" for record in observer.list_jobs())

    def unreachable(*_):
        raise UnreachableError

    def fail(name, _):
        posters.append(name)
        while held() < parcels.AT_ONCE:
            assert cluster.job(name).exit_status is None
            time.sleep(0.1)
        time.sleep(0.5)
        assert held() == parcels.AT_ONCE
        if fault == "cut off":
            monkeypatch.setattr(cluster, "stop", unreachable)
        raise KeyboardInterrupt

    monkeypatch.setattr(cluster, "_take", fail)
    with pytest.raises(KeyboardInterrupt):
        cluster.download(jobs.Job("", "succeeded", 0, "", "out", "large"), tmp_path)
    if fault == "cut off":
        assert "stood still" in cluster.log(cluster.follow(posters[0]))
        observer.delete_job(posters[0])
    assert held() == 0


def test_a_wrong_token_a_dead_address_and_an_unknown_job_get_a_message(run):
    command = "--", *INFER, "-o", "out"
    assert "missing or wrong" in run("submit", *command, status=2, RAY_AUTH_TOKEN="old").stderr
    dead = f"http://127.0.0.1:{free_port()}"
    assert "No Ray dashboard answers" in run("submit", *command, status=2, address=dead).stderr
    assert "knows no job" in run("job status", "grnray-0", status=2).stderr
