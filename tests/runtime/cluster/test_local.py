"""A run that starts its own Ray stays on loopback, leaves no process, and survives its driver."""

import gc
import json
import os
import re
import signal
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
import ray

import grnray
from grnray.run import api, early, place
from grnray.runtime.cluster import switches
from grnray.runtime.cluster.backend import OnRay
from grnray.runtime.cluster.local import scratch_folder
from grnray.runtime.cluster.session import session
from grnray.runtime.progress import Progress
from tests.conftest import ROOT
from tests.driving import QUICK, edges, python
from tests.runtime import toys
from tests.runtime.cluster.here import driving_here

HERE = Path(__file__).parent


def alive(processes):
    found = []
    for number, created in processes:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(number)
            if process.create_time() == created and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process.cmdline())
    return found


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("SIGINT", 130),
        ("SIGTERM", 143),
        pytest.param("SIGKILL", -signal.SIGKILL, marks=pytest.mark.cluster),
    ],
)
def test_a_stopped_or_killed_driver_loses_nothing(name, status, calm, tmp_path, capsys):
    out, log, temporary = tmp_path / "out", tmp_path / "watch.log", tmp_path / ("long" * 30)
    temporary.mkdir()
    (tmp_path / "numba.py").write_text("raise SystemExit")  # the user's own, in their folder
    env = {
        "PYTHONPATH": f"{HERE / 'watch'}{os.pathsep}{ROOT}",
        "WATCH_LOG": str(log),
        "TMPDIR": temporary.name,
        "RAY_TMPDIR": temporary.name,
        "SLURM_CPUS_PER_TASK": "1",
    }
    command = [HERE / "interrupted.py", name, "seen.json", "infer", calm.table, "-o", out]
    done = python(*command, "--workers=2", env=env, cwd=tmp_path)
    assert done.returncode == status, done.stderr
    assert "Ray with 1 worker." in done.stderr and "Traceback" not in done.stderr
    assert "***" not in done.stderr and (name == "SIGKILL" or "Stopped." in done.stderr)
    assert not (out / "run.json").exists()

    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen["addresses"] and set(seen["addresses"]) <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert set(log.read_text().splitlines()) == {"watching"}
    assert len(seen["processes"]) > 5
    deadline = time.monotonic() + (10 if name == "SIGKILL" else 0)
    while alive(seen["processes"]) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert not alive(seen["processes"])
    [scratch] = [Path(one) for one in seen["folders"] if Path(one).name.startswith("grnray-")]
    assert not scratch.exists()

    truncated = max((out / "checkpoints").iterdir(), key=lambda file: file.stat().st_size)
    truncated.write_bytes(truncated.read_bytes()[:-9])
    grnray.infer(calm.table, out, serial=True)
    said = capsys.readouterr().err
    assert re.search(r"Reused [1-9]\d* of \d+ pieces", said) and "repeated: 1." in said
    assert edges(out) == calm.edges


@pytest.mark.cluster
def test_a_reply_that_is_read_in_place_outlasts_ray():
    def task(arrays, settings, batch):
        return {"many": np.arange(10**6)}

    with driving_here(), session(1), closing(OnRay(1, Progress(quiet=True))) as backend:
        [reply] = toys.scheduler(backend)[0].map("large", task, toys.shared()[:1], toys.BATCHES[:1])
    gc.collect()
    np.testing.assert_array_equal(reply["many"], np.arange(10**6))


@pytest.mark.cluster
def test_workers_search_for_modules_in_the_drivers_order(tmp_path, monkeypatch):
    for name in ("second", "first"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "twin.py").write_text(f"NAME = '{name}'")
        monkeypatch.syspath_prepend(tmp_path / name)
    with driving_here(), session(1):
        assert ray.get(ray.remote(lambda: __import__("twin").NAME).remote()) == "first"


@pytest.mark.cluster
@driving_here()
def test_the_fleet_starts_while_a_large_input_is_read(calm, tmp_path, monkeypatch):
    def slowly(*arguments, plan=api.make_plan, **options):
        assert fleet_started.wait(300)
        return plan(*arguments, **options)

    def start_ray(*arguments, start=early.start_ray):
        started = start(*arguments)
        fleet_started.set()
        return started

    fleet_started = threading.Event()
    monkeypatch.setattr(early, "LARGE_BYTES", 0)
    monkeypatch.setattr(early, "granted_memory", lambda: 1 << 40)
    monkeypatch.setattr(early, "granted_cpus", lambda: 2)
    monkeypatch.setattr(early, "start_ray", start_ray)
    monkeypatch.setattr(api, "make_plan", slowly)
    monkeypatch.setattr(place, "start_ray", lambda *_: pytest.fail("a second Ray was started"))
    assert grnray.infer(calm.table, tmp_path / "out", workers=1).run["timings"]["on_ray"]
    assert edges(tmp_path / "out") == calm.edges
    (tmp_path / "bad.tsv").write_text("no table")
    with pytest.raises(grnray.InputError):
        grnray.infer(tmp_path / "bad.tsv", workers=1)
    assert not grnray.infer(calm.table, **QUICK).run["timings"]["on_ray"]  # too short to need it
    assert not ray.is_initialized()


@pytest.mark.cluster
def test_threads_that_each_start_ray_take_turns(calm, tmp_path):
    script = """if True:
        import sys, grnray
        from concurrent.futures import ThreadPoolExecutor
        from tests.driving import QUICK

        def infer(name):
            grnray.infer(sys.argv[1], f"{sys.argv[2]}/{name}", workers=1, quiet=True, **QUICK)

        print(len(list(ThreadPoolExecutor().map(infer, "ab"))))
    """
    done = python("-c", script, calm.table, tmp_path, cwd=ROOT)
    assert (done.returncode, done.stdout) == (0, "2\n"), done.stderr
    assert edges(tmp_path / "a") == edges(tmp_path / "b")


@pytest.mark.cluster
@pytest.mark.skipif(not psutil.LINUX, reason="the exit is slowed down through glibc")
def test_a_program_that_has_started_ray_twice_ends_cleanly():
    """A thread that Ray leaves behind would crash it, given time after C++'s destructors."""
    script = """if True:
        import ctypes, time
        libc = ctypes.CDLL(None)
        libc.__cxa_atexit(libc.sleep, ctypes.c_void_p(3), None)  # the first in is the last to run

        from grnray.runtime.cluster.presence import dedicated
        from grnray.runtime.cluster.session import session

        with dedicated():
            for _ in range(2):
                with session(1):
                    import ray
                    ray.get(ray.remote(lambda: None).remote())
                    time.sleep(1)
    """
    done = python("-c", script, cwd=ROOT, env={"RAY_metrics_report_interval_ms": "200"})
    assert done.returncode == 0, done.stderr


def test_a_ray_that_ignores_the_switch_for_loopback_is_not_started(monkeypatch):
    monkeypatch.setattr(ray.util, "get_node_ip_address", lambda: "192.0.2.1")
    monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("Ray was started"))
    with driving_here(), pytest.raises(grnray.RunError, match="beyond loopback"), session(1):
        pass


def test_a_ray_that_was_imported_too_early_is_not_started():
    with pytest.raises(grnray.RunError, match="imported before"):
        switches.import_ray(loopback=True)


def test_a_short_relative_temporary_folder_is_used(monkeypatch):
    monkeypatch.chdir("/var")
    monkeypatch.setenv("RAY_TMPDIR", "tmp")
    with scratch_folder() as folder:
        assert Path(folder).is_absolute() and Path(folder).parent.samefile("/var/tmp")
