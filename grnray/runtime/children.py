"""Python processes that call functions for this one, and end with it.

Each is a fresh interpreter that never imports the caller's script. So, unlike `multiprocessing`,
they are safe in a notebook, beside threads and without a main guard. This module imports nothing
heavy, so that a child can do its imports while its parent does.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pkgutil import resolve_name
from queue import SimpleQueue
from typing import Any

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"

_early: list["Child"] = []


class Child:
    """It answers calls in order, and ends if one raises. Both methods then raise an error."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )

    def call(self, function: str, *arguments: Any) -> None:
        """`function` is named as `module:name`."""
        assert self._process.stdin
        pickle.dump((function, arguments), self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()

    def answer(self) -> Any:
        assert self._process.stdout
        return pickle.load(self._process.stdout)

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # closes the pipes and waits
            pass


def warm_child() -> Child:
    """A child whose first answer says that it is ready for pieces of work."""
    with suppress(IndexError):
        return _early.pop()
    child = Child()
    child.call(
        "grnray.runtime.worker:warm", "grnray.methods.registry", "grnray.dynamics.fit.estimate"
    )
    return child


@contextmanager
def head_start() -> Iterator[None]:
    """Start the first `warm_child` now. It is ended afterwards if nothing has asked for it."""
    try:
        with suppress(OSError):
            _early.append(warm_child())
        yield
    finally:
        while _early:
            _early.pop().close()


def serve() -> None:
    """A child's life. A thread listens all the time, and so sees at once if the parent is gone."""
    calls: SimpleQueue[tuple[str, tuple[Any, ...]]] = SimpleQueue()
    gc.set_threshold(50_000)  # as the command line does
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            function, arguments = calls.get()
            pickle.dump(resolve_name(function)(*arguments), answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
    finally:
        os._exit(1)
