"""The Ray of a sweep, which is started or joined only when a task needs it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any

from grnray.machine import granted_cpus, granted_memory
from grnray.runtime.cluster.presence import is_local
from grnray.runtime.cluster.session import session
from grnray.sweeps.runs import Run
from grnray.sweeps.survey import Survey


class Workers(ExitStack):
    """Leaving it ends or leaves Ray."""

    def __init__(self, wanted: int | None, address: str | None) -> None:
        super().__init__()
        self.local, self._address = is_local(address), address
        self.cpus = min(wanted or granted_cpus(), granted_cpus()) if self.local else wanted
        """None follows the cluster's size."""
        self._callers: bool | None = None

    def at_once(self, surveys: Iterable[Survey]) -> int | None:
        """On this machine, no more than its memory holds of the largest run."""
        if not (self.local and self.cpus):
            return self.cpus
        largest = max((one.memory for one in surveys), default=1)
        return max(1, min(self.cpus, int(granted_memory() // largest)))

    def start(self, cpus: int | None) -> int:
        """Unless it is up. Return how many of its CPUs to use just now."""
        if self._callers is None:
            self._callers = self.enter_context(session(cpus, self._address))
        from grnray.runtime.cluster.backend import cluster_cpus

        return cpus or max(1, cluster_cpus())

    def as_completed(
        self, work: Iterable[tuple[Run, Callable[[], Any]]], at_once: int | None
    ) -> Iterator[tuple[Run, Any]]:
        """After `start`. Each call is a task: see `cluster.sweep.as_completed`."""
        from grnray.runtime.cluster.sweep import as_completed

        return as_completed(work, at_once, cancel=bool(self._callers))
