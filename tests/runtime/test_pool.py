"""Real child processes. The work is in modules that they can import."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import numpy as np
import psutil
import pytest

from grnray.errors import RunError
from grnray.runtime.children import Child, head_start, warm_child
from grnray.runtime.pool import Pool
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


@pytest.fixture
def pool():
    """One whose child has joined in."""
    before, deadline = psutil.Process().children(), time.monotonic() + 120
    with closing(Pool(2)) as pool:
        while len(workers_of(pool, 0)) < 2:
            assert time.monotonic() < deadline
        yield pool
    assert psutil.Process().children() == before


def test_a_pool_equals_its_twin_and_outlives_its_child(pool):
    assert toys.both_stages(toys.scheduler(pool)[0]) == toys.both_stages(PlainRunner(toys.SETTINGS))
    assert workers_of(pool, 1) == workers_of(pool, 0) == {os.getpid()}


def test_work_that_cannot_travel_stays_here_and_an_error_names_its_genes(pool):
    assert workers_of(pool, 0, lambda *arguments: who(*arguments)) == {os.getpid()}
    with pytest.raises(RunError, match="who failed on gene gene2: ZeroDivisionError"):
        workers_of(pool, 2)


def test_a_child_imports_from_our_path_and_may_print(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit")  # the user's own, in their folder
    monkeypatch.setattr(sys, "path", [os.path.abspath(entry) for entry in sys.path])  # noqa: PTH100
    monkeypatch.chdir(tmp_path)
    with closing(Child()) as child:
        child.call("builtins:print", "noise")
        child.call("math:sqrt", 4)
        assert [child.answer(), child.answer()] == [None, 2]


def test_a_head_start_is_taken_over_or_ended():
    ours = psutil.Process().children
    before = len(ours())
    with head_start():
        assert len(ours()) == before + 1
    with head_start(), closing(warm_child()):
        assert len(ours()) == before + 1
    assert len(ours()) == before


def test_a_busy_child_ends_with_a_parent_that_is_killed():
    script = """if True:
        from grnray.runtime.children import Child
        child = Child()
        child.call("os:getpid")
        child.call("time:sleep", 600)
        print(child.answer(), flush=True)
        child.answer()
    """
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        child, deadline = psutil.Process(int(parent.stdout.readline())), time.monotonic() + 30
        parent.kill()
    with suppress(psutil.NoSuchProcess):
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
