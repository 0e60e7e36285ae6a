"""loky executors of one child process each, so that a child that dies takes no other with it.

loky never imports the caller's script, so it is safe in a notebook and without a main guard. This
module imports nothing heavy, so that a child can do its imports while its parent does.
"""

import gc
import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pkgutil import resolve_name
from typing import Any, NamedTuple

import psutil
from loky import ProcessPoolExecutor

from grnray.runtime.inheritance import children_deaf_to, environment

_MODULES = ("grnray.methods.registry", "grnray.dynamics.fit.estimate")
_VARIABLES = {
    "OPENBLAS_NUM_THREADS": "1",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # kernels and a stage's records are no leak
    "PYTHONSAFEPATH": "1",  # a `random.py` in the user's folder is not the standard library's
}

_early: list["Child | None"] = []


class Child(NamedTuple):
    executor: ProcessPoolExecutor
    first_call: Future[None]

    def close(self) -> None:
        self.executor.shutdown(kill_workers=True)


def start_child(function: str, *arguments: Any) -> Child | None:
    """Call `module:name` in a new process, unless this machine or process may have no more."""
    with suppress(Exception), environment(**_VARIABLES):
        executor = ProcessPoolExecutor(1, initializer=_follow, initargs=(os.getpid(),))
        with children_deaf_to(signal.SIGINT):
            return Child(executor, executor.submit(_call, function, *arguments))
    return None


def warm_child() -> Child | None:
    """A child that is ready for pieces of work once its first call is done."""
    return _early.pop() if _early else start_child("grnray.runtime.worker:warm", *_MODULES)


@contextmanager
def head_start() -> Iterator[None]:
    """Start the first `warm_child` now. It is ended afterwards if nothing has asked for it."""
    _early.append(warm_child())
    try:
        yield
    finally:
        if _early and (child := _early.pop()):
            child.close()


def _call(function: str, *arguments: Any) -> None:
    resolve_name(function)(*arguments)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)  # as the command line does
    threading.Thread(target=watch, daemon=True).start()
