"""Real child processes. The work is in modules that they can import."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from subprocess import PIPE

import numpy as np
import psutil
import pytest

from grnray.errors import RunError
from grnray.runtime.executors import head_start, start_child, warm_child
from grnray.runtime.pool import Pool
from tests.conftest import ROOT
from tests.driving import python
from tests.runtime import toys
from tests.runtime.plain import PlainRunner


def who(parent, settings, batch):
    """A task. Gene 1 kills a child, and gene 2 fails anywhere."""
    if batch[0] == 1 and os.getpid() != parent["id"]:
        os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(0.02)
    return {"id": np.array(os.getpid()), "ratio": np.array(1 // (int(batch[0]) - 2))}


def workers_of(pool, gene, task=who):
    runner, batches = toys.scheduler(pool)[0], [np.array([gene])] * 8
    done = runner.map("who", task, [{"id": np.array(os.getpid())}], batches)
    return {int(one["id"]) for one in done}


def children():
    """loky's resource trackers last as long as the process."""
    return [one for one in psutil.Process().children() if "tracker" not in str(one.cmdline())]


@pytest.fixture
def pool():
    """One whose child has joined in."""
    before, deadline = children(), time.monotonic() + 120
    with closing(Pool(2)) as pool:
        while len(workers_of(pool, 0)) < 2:
            assert time.monotonic() < deadline
        yield pool
    assert children() == before


def test_a_pool_equals_its_twin_and_outlives_its_child(pool):
    assert toys.both_stages(toys.scheduler(pool)[0]) == toys.both_stages(PlainRunner(toys.SETTINGS))
    assert workers_of(pool, 1) == workers_of(pool, 0) == {os.getpid()}


def test_work_that_cannot_travel_stays_here_and_an_error_names_its_genes(pool):
    lock = threading.Lock()
    assert workers_of(pool, 0, lambda *arguments: lock and who(*arguments)) == {os.getpid()}
    with pytest.raises(RunError, match="who failed on gene gene2: ZeroDivisionError"):
        workers_of(pool, 2)


def test_a_child_imports_from_our_path_and_not_from_the_users_folder(tmp_path):
    (tmp_path / "pickle.py").write_text("raise SystemExit('imported')")
    (folder := tmp_path / "scripts").mkdir()
    (folder / "beside.py").write_text("def greet(): print('hello', flush=True)")
    (folder / "script.py").write_text(
        "from grnray.runtime.executors import start_child\n"
        "start_child('beside:greet').first_call.result()"
    )
    done = python(folder / "script.py", cwd=tmp_path, env={"PYTHONPATH": str(ROOT)})
    assert (done.stdout, done.stderr) == ("hello\n", "")


def test_a_child_ends_while_a_long_call_is_on_its_way():
    before, child = children(), start_child("time:sleep", 600)
    waiting = child.executor.submit(len, bytes(10_000_000))
    while not waiting.running():
        time.sleep(0.01)
    child.close()
    assert waiting.exception() and children() == before


def test_a_process_that_may_have_no_children_works_alone(monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    with head_start(), closing(Pool(2)) as pool:
        assert pool.capacity() == 1 and workers_of(pool, 0) == {os.getpid()}


def test_a_head_start_is_taken_over_or_ended():
    before = len(children())
    with head_start():
        assert len(children()) == before + 1
    with head_start(), closing(warm_child()):
        assert len(children()) == before + 1
    assert len(children()) == before


def test_a_busy_child_ends_with_a_parent_that_is_killed():
    script = b"""if True:
        import os, time
        from grnray.runtime.executors import start_child
        executor = start_child("os:getpid").executor
        print(executor.submit(os.getpid).result(), flush=True)
        executor.submit(time.sleep, 600).result()
    """
    with subprocess.Popen([sys.executable], stdin=PIPE, stdout=PIPE) as parent:
        with parent.stdin:
            parent.stdin.write(script)
        child, deadline = psutil.Process(int(parent.stdout.readline())), time.monotonic() + 30
        parent.kill()
    with suppress(psutil.NoSuchProcess):
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
