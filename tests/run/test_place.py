import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import grnray
from grnray.run import cost
from grnray.run.plan import make_plan
from tests.conftest import ROOT
from tests.driving import edges, python, simulation, write_experiment


@pytest.mark.parametrize(
    ("work", "cpus", "place"),
    [
        (0.5, 8, cost.ALONE),
        (5000, 1, cost.ALONE),
        (10, 2, cost.Place(2)),
        (50, 64, cost.Place(8)),
        (5000, 2, cost.Place(2, on_ray=True)),
        (500, 64, cost.Place(64, on_ray=True)),
    ],
)
def test_ray_is_for_jobs_that_it_pays_for(work, cpus, place, monkeypatch):
    plan = make_plan(simulation().expression, grnray.Settings())
    monkeypatch.setattr(cost, "cpu_seconds", lambda *_: work)
    monkeypatch.setattr(cost, "granted_memory", lambda: 1 << 40)
    assert cost.quickest(plan.study, plan.settings, cpus) == place
    room = cost.estimate(plan.study, plan.settings).total_bytes
    monkeypatch.setattr(cost, "granted_memory", lambda: room)
    assert cost.quickest(plan.study, plan.settings, cpus) == cost.ALONE


WITH_A_CHILD = """
import signal, sys
from grnray.cli.app import main
from grnray.run import cost, place
from grnray.runtime import pool

def ready_child(start=pool.warm_child):
    child = start()
    child.first_call.result()
    return child

signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs inherit it ignored
place.quickest, pool.warm_child = lambda *_: cost.Place(2), ready_child
try:
    main()
finally:
    print("ray" in sys.modules)
"""


def test_a_script_without_a_main_guard_gets_the_serial_bytes_from_a_pool(tmp_path):
    table, script = write_experiment(tmp_path), tmp_path / "script.py"
    grnray.infer(table, tmp_path / "serial", serial=True, quiet=True)
    script.write_text(WITH_A_CHILD)
    done = python(script, "infer", table, "-o", tmp_path / "out", env={"PYTHONPATH": str(ROOT)})
    assert done.stdout.endswith("\nFalse\n"), done.stderr
    assert edges(tmp_path / "out") == edges(tmp_path / "serial")
    timings = json.loads((tmp_path / "out/run.json").read_text())["timings"]
    assert (timings["workers"], timings["on_ray"]) == (2, False)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("group", [False, True])
def test_a_signal_ends_a_pool(number, group, tmp_path):
    endless = ["--preset=paper", "--method=fcm", "--set=fcm.evaluations=100000000"]
    endless += ["--set=fcm.epochs=10000"]
    words = ["infer", write_experiment(tmp_path), *endless, "-o", tmp_path / "out"]
    command = [sys.executable, "-c", WITH_A_CHILD, *words]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, cwd=ROOT, **options) as process:
        while not list(tmp_path.glob("out/checkpoints/*.arrows")):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        children = psutil.Process(process.pid).children()
        children = [one for one in children if "tracker" not in str(one.cmdline())]
        os.killpg(process.pid, number) if group else process.send_signal(number)
        said = process.communicate()[1]
    assert process.returncode == 128 + number, said
    assert "Stopped." in said and "Traceback" not in said and "leaked" not in said, said
    assert children and not [child for child in children if child.is_running()]
