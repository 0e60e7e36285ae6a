"""A run's island and archive actors: where they start, and which of them are still alive."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from grnray.errors import RunError
from grnray.runtime.backend import LostError
from grnray.runtime.cluster import actors
from grnray.runtime.cluster.calls import Calls
from grnray.runtime.islands import ISLANDS_PER_ARCHIVE
from grnray.runtime.stage import ATTEMPTS


@dataclass(eq=False)
class Host:
    """An actor, as the driver knows it."""

    actor: Any
    node: str | None = None
    """An island actor's is known once it is ready."""
    alive: bool = True
    pieces: int = 0
    """How many it is running."""
    spent: list[int] = field(default_factory=list)
    """The keys of states that it may drop."""
    archive: "Host | None" = None
    """Where an island actor's offers go."""
    clients: int = 0
    """How many island actors offer to this archive."""


def beside(node: str | None, remote: Any) -> Any:
    """A task or an actor's class that starts on this node, or on another if that is gone."""
    return remote.options(scheduling_strategy=NodeAffinitySchedulingStrategy(str(node), soft=True))


class Hosts:
    """An island actor reserves a CPU, unless the Ray is `private` to this run."""

    def __init__(self, calls: Calls, private: bool) -> None:
        self._calls, self._private = calls, private
        self.islands: list[Host] = []
        self.archives: list[Host] = []
        self.in_doubt: set[Host] = set()
        """Those that have yet to show that they outlived a loss."""
        self.deaths = 0
        """Since a call last succeeded."""
        self._most = 0

    def expect(self, islands: int, shards: int, modules: Sequence[str]) -> None:
        """Start now the actors that reserve nothing, so that they are ready when needed."""
        places = [
            node["NodeID"]
            for node in ray.nodes()
            if node["Alive"]
            for _ in range(math.ceil(node["Resources"].get("CPU", 0) / ISLANDS_PER_ARCHIVE))
        ]
        for node in places[: min(shards, math.ceil(islands / ISLANDS_PER_ARCHIVE))]:
            self._hire_archive(node, modules)
        if self._private:
            self.hire_islands(islands, modules)

    def hire_islands(self, count: int, modules: Sequence[str]) -> None:
        """Have at least so many. Those that find no CPU wait for one."""
        for _ in range(count - len(self.islands)):
            kind = actors.Island.options(num_cpus=int(not self._private))  # type: ignore[attr-defined]
            self.islands.append(Host(kind.remote()))
            self._ping(self.islands[-1], *modules)

    def archive_of(self, island: Host, modules: Sequence[str]) -> Host:
        """One on the same node."""
        if not (island.archive and island.archive.alive):
            near = (one for one in self.archives if one.node == island.node)
            spare = next((one for one in near if one.clients < ISLANDS_PER_ARCHIVE), None)
            island.archive = spare or self._hire_archive(str(island.node), modules)
            island.archive.clients += 1
        return island.archive

    def doubt(self) -> None:
        """A call was lost, and its node may have taken other actors with it."""
        idle = [host for host in self.islands if host.node and not host.pieces]
        for host in {*idle, *self.archives} - self.in_doubt:
            self.in_doubt.add(host)
            self._ping(host)

    def rest(self) -> None:
        """After a stage, give back the CPUs and the memory."""
        for host in [] if self._private else list(self.islands):
            self._dismiss(host)
        for host in self.islands + self.archives:
            self._calls.start(host.actor.clear)

    def close(self) -> None:
        for host in self.islands + self.archives:
            self._dismiss(host)

    def _hire_archive(self, node: str, modules: Sequence[str]) -> Host:
        self.archives.append(host := Host(beside(node, actors.Archive).remote(), node))
        self._ping(host, *modules)
        return host

    def _ping(self, host: Host, *modules: str) -> None:
        self._most = max(self._most, len(self.islands) + len(self.archives))
        self._calls.start(host.actor.ready, *modules, then=partial(self._answered, host))

    def _answered(self, host: Host, answer: str | LostError) -> None:
        """One that has died is replaced when it is needed."""
        self.in_doubt.discard(host)
        if isinstance(answer, str):
            host.node = host.node or answer
        elif host.alive:
            self._dismiss(host)
            self.deaths += 1
            if self.deaths > ATTEMPTS * self._most:
                raise RunError(f"Ray's actors keep failing to start: {answer}")

    def _dismiss(self, host: Host) -> None:
        (self.islands if host in self.islands else self.archives).remove(host)
        host.alive = False
        if host.archive:
            host.archive.clients -= 1
        ray.kill(host.actor)
