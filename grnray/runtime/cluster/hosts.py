"""A run's island and archive actors: where they start, and which of them are still alive.

An actor reserves no CPU itself, so it can start with the run and wait as a spare. On a Ray that
others may use too, an island actor works only while it has a seat: a placement group of one CPU on
its node. Seats that find no CPU wait for one, and show an autoscaler the demand.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import ray
from ray.util import placement_group, placement_group_table, remove_placement_group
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
    node: str
    ready: bool = False
    alive: bool = True
    seat: Any = None
    pieces: int = 0
    """How many it is running."""
    spent: list[int] = field(default_factory=list)
    """The keys of states that it may drop."""
    archive: "Host | None" = None
    """Where an island actor's offers go."""
    clients: int = 0
    """How many island actors offer to this archive."""


def beside(node: str, remote: Any, soft: bool = True) -> Any:
    """A task or an actor's class for this node. If `soft`, another will do once that is gone."""
    return remote.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft))


class Hosts:
    """A `private` Ray needs no seats."""

    def __init__(self, calls: Calls, private: bool) -> None:
        self._calls, self._private = calls, private
        self.islands: list[Host] = []
        self.archives: list[Host] = []
        self._spares: list[Host] = []
        self._asked: list[Any] = []
        """Seats that have yet to find a CPU."""
        self.in_doubt: set[Host] = set()
        """Those that have yet to show that they outlived a loss."""
        self.deaths = 0
        """Since a call last succeeded."""
        self._most = 0

    def expect(self, islands: int, shards: int, modules: Sequence[str]) -> None:
        """Start the actors now, on the nodes that have CPUs, so that they are ready when needed."""
        cpus = [
            (node["NodeID"], number)
            for node in ray.nodes()
            if node["Alive"]
            for number in range(int(node["Resources"].get("CPU", 0)))
        ][:islands]
        for node in [node for node, number in cpus if not number % ISLANDS_PER_ARCHIVE][:shards]:
            self._hire_archive(node, modules)
        self._spares += [self._start_island(node, modules) for node, _ in cpus]

    def hire_islands(self, count: int, modules: Sequence[str]) -> None:
        """Have at least so many, as far as there are CPUs for them."""
        for _ in range(count - len(self.islands) - len(self._asked)):
            if self._private:
                self._employ(ray.get_runtime_context().get_node_id(), modules)
            else:
                self._asked.append(seat := placement_group([{"CPU": 1}]))
                self._calls.watch(seat.ready(), partial(self._seated, seat, modules))

    def archive_of(self, island: Host, modules: Sequence[str]) -> Host:
        """One on the same node."""
        if not (island.archive and island.archive.alive):
            near = (one for one in self.archives if one.node == island.node)
            spare = next((one for one in near if one.clients < ISLANDS_PER_ARCHIVE), None)
            island.archive = spare or self._hire_archive(island.node, modules)
            island.archive.clients += 1
        return island.archive

    def doubt(self) -> None:
        """A call was lost, and its node may have taken other actors with it."""
        idle = [host for host in self.islands if host.ready and not host.pieces]
        for host in {*idle, *self.archives} - self.in_doubt:
            self.in_doubt.add(host)
            self._ping(host)

    def rest(self) -> None:
        """After a stage, give back the CPUs and the memory. The island actors become spares."""
        self._give_up_asking()
        for host in self.islands + self.archives:
            self._calls.start(host.actor.clear)
            _unseat(host)
        self._spares, self.islands = self.islands + self._spares, []

    def close(self) -> None:
        self._give_up_asking()
        for host in self.islands + self._spares + self.archives:
            self._dismiss(host)

    def _seated(self, seat: Any, modules: Sequence[str], answer: Any) -> None:
        if seat in self._asked:
            self._asked.remove(seat)
            lost = isinstance(answer, LostError)
            if not lost and (node := placement_group_table(seat)["bundles_to_node_id"][0]):
                self._employ(node, modules).seat = seat
            else:
                remove_placement_group(seat)

    def _give_up_asking(self) -> None:
        while self._asked:
            remove_placement_group(self._asked.pop())

    def _employ(self, node: str, modules: Sequence[str]) -> Host:
        if host := next((one for one in self._spares if one.node == node), None):
            self._spares.remove(host)
        self.islands.append(host := host or self._start_island(node, modules))
        return host

    def _start_island(self, node: str, modules: Sequence[str]) -> Host:
        self._ping(host := Host(beside(node, actors.Island, soft=False).remote(), node), *modules)
        return host

    def _hire_archive(self, node: str, modules: Sequence[str]) -> Host:
        self.archives.append(host := Host(beside(node, actors.Archive).remote(), node))
        self._ping(host, *modules)
        return host

    def _ping(self, host: Host, *modules: str) -> None:
        self._most = max(self._most, 1 + len(self.islands + self._spares + self.archives))
        self._calls.start(host.actor.ready, *modules, then=partial(self._answered, host))

    def _answered(self, host: Host, answer: LostError | None) -> None:
        """One that has died is replaced when it is needed."""
        self.in_doubt.discard(host)
        if not isinstance(answer, LostError):
            host.ready = True
        elif host.alive:
            self._dismiss(host)
            self.deaths += 1
            if self.deaths > ATTEMPTS * self._most:
                raise RunError(f"Ray's actors keep failing to start: {answer}")

    def _dismiss(self, host: Host) -> None:
        for hosts in (self.islands, self._spares, self.archives):
            if host in hosts:
                hosts.remove(host)
        host.alive = False
        if host.archive:
            host.archive.clients -= 1
        ray.kill(host.actor)
        _unseat(host)


def _unseat(host: Host) -> None:
    if host.seat:
        remove_placement_group(host.seat)
        host.seat = None
