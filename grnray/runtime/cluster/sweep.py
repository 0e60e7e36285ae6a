"""Run a sweep's runs on Ray, each as one task on one CPU.

A run waits for no other task or actor, so any number of them share a cluster without deadlock.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

import ray
from ray.exceptions import RayError

from grnray.errors import RunError
from grnray.runtime.cluster.backend import cluster_cpus

Key = TypeVar("Key")

_RETRIES = 5
"""How often a run starts again after losing its worker or its node."""
_LEAST_IN_FLIGHT = 16
_POLL_SECONDS = 2.0


@ray.remote(num_cpus=1)
def _perform(call: Callable[[], Any]) -> Any:
    return call()


def as_completed(
    work: Iterable[tuple[Key, Callable[[], Any]]], limit: int | None, cancel: bool
) -> Iterator[tuple[Key, Any]]:
    """Yield each key with the result of its call, or a `RunError` if Ray lost that for good.

    `work` is drawn only as there is room. At most `limit` tasks run at once, if it is given.
    Ask to `cancel` what is left only if Ray goes on: it aborts a process that cancels a task just
    as it ends, and a driver's tasks end with it anyway.
    """
    task, waiting = _perform.options(max_retries=_RETRIES), iter(work)
    running: dict[Any, Key] = {}
    counted = -math.inf
    try:
        while True:
            if time.monotonic() - counted > _POLL_SECONDS:
                cpus, counted = cluster_cpus(), time.monotonic()
            # The tasks beyond the CPUs hide the driver's turn, and show an autoscaler the demand.
            window = limit if limit and limit < cpus else max(2 * cpus, _LEAST_IN_FLIGHT)
            for key, call in islice(waiting, max(0, window - len(running))):
                running[task.remote(call)] = key
            if not running:
                return
            for reply in ray.wait(list(running), timeout=_POLL_SECONDS)[0]:
                try:
                    outcome = ray.get(reply)
                except RayError as error:
                    outcome = RunError(f"{type(error).__name__}: {str(error).strip()}")
                yield running.pop(reply), outcome
    finally:
        for reply in running if cancel else ():
            ray.cancel(reply, force=True)
