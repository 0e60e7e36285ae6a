"""Run several methods at once, so that workers need not idle while one waits or sums up.

Each has a thread, and a runner that passes its stages to the calling thread. That one alone
touches the scheduler, and it is the one that Ctrl-C reaches.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from grnray.runtime.scheduler import Scheduler
from grnray.runtime.stage import WAITING, Results
from grnray.runtime.work import R, Runner

_END = object()


def together(scheduler: Scheduler, jobs: Sequence[Callable[[Runner], R]]) -> list[R]:
    """What each job returns. Where the driver runs pieces itself, they take turns instead."""
    if scheduler.backend.in_process:
        return [job(scheduler) for job in jobs]
    return _Relay(scheduler).run(jobs)


class _Relay:
    """The jobs' `Runner`. What their threads want done, they put in `_requests`."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._requests: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._open: dict[Results, SimpleQueue[Any]] = {}
        self._returned: dict[int, Any] = {}
        self._stopped = threading.Event()

    def run(self, jobs: Sequence[Callable[[Runner], R]]) -> list[R]:
        try:
            for number, job in enumerate(jobs):
                threading.Thread(target=self._perform, args=(number, job), daemon=True).start()
                self._requests.get()()  # so all have a stage before the first takes every worker
            while len(self._returned) < len(jobs):
                if self._requests.empty() and self._open:
                    self._advance()
                else:
                    self._requests.get()()
        finally:
            self._stopped.set()
        return [self._returned[number] for number in range(len(jobs))]

    def _advance(self) -> None:
        """Hand over all results that are due, then wait for more."""
        for results, outbox in list(self._open.items()):
            while (step := next(results.steps, _END)) is not WAITING:
                outbox.put(step)
                if step is _END:
                    del self._open[results]
                    break
        if self._open:
            next(iter(self._open)).stage.wait()

    # The rest runs in the jobs' threads.

    def _perform(self, number: int, job: Callable[[Runner], R]) -> None:
        try:
            self._requests.put(partial(self._returned.__setitem__, number, job(self)))
        except BaseException as error:
            self._requests.put(partial(_raise, error))

    def map(self, *arguments: Any, **named: Any) -> Iterator[Any]:
        return self._results_of(partial(self._scheduler.map, *arguments, **named))

    def islands(self, *arguments: Any, **named: Any) -> Iterator[Any]:
        return self._results_of(partial(self._scheduler.islands, *arguments, **named))

    def _results_of(self, begin: Callable[[], Results]) -> Iterator[Any]:
        outbox: SimpleQueue[Any] = SimpleQueue()
        self._requests.put(lambda: self._open.setdefault(begin(), outbox))
        while not self._stopped.is_set():
            with suppress(Empty):
                if (result := outbox.get(timeout=1)) is _END:
                    return
                yield result
        raise SystemExit


def _raise(error: BaseException) -> None:
    raise error
