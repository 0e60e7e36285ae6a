"""Runs pieces on Ray: batches as tasks, islands and archives on small pools of actors.

Runs that share a cluster cannot block each other. An island actor gets work only once it has its
CPU, one such actor is enough to go on, archives need none, and a run gives its island actors back
before it waits for tasks alone. While a run has both batches and islands, each has half its CPUs.

A shard's states are most of what moves. So its pieces keep to one node, its home, until another
node has none of its own left.
"""

import math
import time
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from grnray.errors import RunError
from grnray.runtime.backend import Handle, LostError, Outcome, Piece
from grnray.runtime.cluster import actors
from grnray.runtime.packing import Packed
from grnray.runtime.progress import Progress
from grnray.runtime.stage import ATTEMPTS
from grnray.runtime.worker import Recipe, warm

_POLL_SECONDS = 2.0
_FETCH_SECONDS = 30.0


@dataclass(eq=False)
class _Host:
    """An actor, and the archive that it holds for each shard."""

    actor: Any
    pool: "list[_Host]"
    node: str | None = None
    """Known once it is ready."""
    idle: bool = False
    fronts: dict[int, Handle] = field(default_factory=dict)


class OnRay:
    """A `Backend`. `workers` caps the pieces that run at once; None follows the cluster's size."""

    in_process = False

    def __init__(self, workers: int | None, progress: Progress) -> None:
        self._limit, self._progress = workers, progress
        self._cpus, self._counted = 0, -math.inf
        self._recipes: dict[str, Any] = {}
        self._batches: deque[Piece] = deque()
        self._for_islands: deque[Piece] = deque()
        self._for_archives: deque[Piece] = deque()
        self._islands: list[_Host] = []
        self._archives: list[_Host] = []
        self._homes: dict[int, str | None] = {}
        self._running: dict[Any, tuple[Piece | None, _Host | None, Sequence[Handle]]] = {}
        """By the reference to the reply. Without a piece, a worker is being readied."""
        self._tasks = self._calls = 0
        """How many pieces are under way as tasks, and on actors."""
        self._seconds: Counter[str] = Counter()
        self._deaths = 0
        """Of actors, since a piece last succeeded."""
        self._most_actors = 0
        self._told_to_wait = False

    def expect_islands(self, modules: Sequence[str]) -> None:
        """Start the first archive now, so that it is ready when it is needed."""
        self._hire(actors.Archive, self._archives, *modules)

    def warm_up(self, modules: Sequence[str], wait: bool) -> None:
        """Have all task workers do their imports now, also those that the first stages leave idle.

        With `wait`, this process does its own meanwhile.
        """
        for _ in range(self.capacity()):
            self._running[actors.warm_task.remote(*modules)] = None, None, ()
        if wait:
            warm(*modules)
            ray.wait(list(self._running), num_returns=len(self._running))

    def close(self) -> None:
        """Give the actors back, for the cluster may live on. Batches under way run to their end.

        They are few and short, and Ray aborts a process that cancels a task just as it ends.
        """
        for host in self._islands + self._archives:
            self._dismiss(host)

    def capacity(self) -> int:
        if time.monotonic() - self._counted > _POLL_SECONDS:
            self._cpus = int(ray.cluster_resources().get("CPU", 0))
            self._counted = time.monotonic()
        return self._limit or max(1, self._cpus)

    def put(self, packed: Packed) -> Handle:
        return ray.put(packed)

    def get(self, handle: Handle) -> Packed:
        try:
            return cast(Packed, ray.get(handle, timeout=_FETCH_SECONDS))
        except RayError as error:
            raise _lost(error) from error

    def submit(self, piece: Piece) -> None:
        queues = {"map": self._batches, "absorb": self._for_archives}
        queues.get(piece.step, self._for_islands).append(piece)

    def wait(self) -> None:
        self._start_batches()
        self._start_archives()
        self._start_islands()
        waiting = list(self._running)
        ended, _ = ray.wait(waiting, timeout=_POLL_SECONDS)
        if ended and len(waiting) > 8:  # a wait costs time for each reference, so take all
            ended, _ = ray.wait(waiting, num_returns=len(waiting), timeout=0)
        for reply in ended:
            self._settle(reply)
        if not ended and not self._cpus and not self._told_to_wait:
            self._told_to_wait = True
            self._progress.say("The cluster has no CPUs. Waiting for a node to join.")

    def _start_batches(self) -> None:
        if not (self._batches or self._tasks):
            return
        # A second task for each CPU hides the round trip, and shows an autoscaler the demand.
        capacity = self.capacity()
        window = capacity if capacity < self._cpus else 2 * capacity
        if self._calls or self._for_islands or self._for_archives:
            window = capacity - self._for_actors()
        else:
            for host in list(self._islands):
                self._dismiss(host)
        while self._batches and self._tasks < window:
            piece = self._batches.popleft()
            reply = actors.batch.remote(self.put_recipe(piece.recipe), piece.where, *piece.inputs)
            self._track(piece, None, reply)

    def _for_actors(self) -> int:
        """How many pieces may run on actors."""
        capacity = self.capacity()
        free = capacity // 2 if self._batches else capacity - self._tasks
        return max(free, min(1, len(self._islands)))  # tasks may be waiting for that actor's CPU

    def _start_archives(self) -> None:
        """Archives count as workers, and there are enough for their measured share of the work."""
        if not self._for_archives:
            return
        share = self._seconds["absorb"] / (self._seconds.total() or 1)
        wanted = math.ceil(self.capacity() * min(1, max(1 / 8, 1.5 * share)))
        if len(self._archives) < wanted and len(self._for_archives) > len(self._archives):
            last = self._for_archives[-1]
            home = self._homes.get(last.where[0])
            place = NodeAffinitySchedulingStrategy(home, soft=True) if home else None
            near = actors.Archive.options(scheduling_strategy=place)  # type: ignore[attr-defined]
            self._hire(near, self._archives, last.recipe.work.__module__)
        idle = [host for host in self._archives if host.idle]
        served = {host.node for host in self._archives if host.node}
        for piece in list(self._for_archives):
            if not idle or self._calls >= self._for_actors():
                break
            home = self._homes.get(piece.where[0])
            if hosts := [host for host in idle if host.node == home or home not in served]:
                self._for_archives.remove(piece)
                idle.remove(self._absorb(piece, hosts))

    def _absorb(self, piece: Piece, hosts: list[_Host]) -> _Host:
        """Send it to the host that holds the shard's archive, or else to the first."""
        shard, place, inputs = piece.where[0], piece.recipe.shared, list(piece.inputs)
        if holder := next((one for one in hosts if one.fronts.get(shard) is inputs[place]), None):
            inputs[place] = None
        host = holder or hosts[0]
        outputs = host.actor.absorb.remote(self.put_recipe(piece.recipe), piece.where, *inputs)
        host.fronts[shard] = outputs[1]
        self._track(piece, host, *outputs)
        return host

    def _start_islands(self) -> None:
        if not self._for_islands:
            return
        wanted = self._for_actors()
        if not (self._limit or self._tasks or self._batches):
            wanted *= 2  # those without a CPU wait for a new node
        for _ in range(min(wanted, self._calls + len(self._for_islands)) - len(self._islands)):
            self._hire(actors.Island, self._islands, self._for_islands[0].recipe.work.__module__)
        idle = [host for host in self._islands if host.idle]
        while self._for_islands and idle and self._calls < self._for_actors():
            host = idle.pop()
            piece = self._next_for(host.node)
            method = getattr(host.actor, piece.step)
            outputs = method.remote(self.put_recipe(piece.recipe), piece.where, *piece.inputs)
            self._track(piece, host, *(outputs if piece.step == "evolve" else [outputs]))

    def _next_for(self, node: str | None) -> Piece:
        """Take the first piece whose shard is at home there or has no home, or else any."""
        queue = self._for_islands
        piece = next(
            (one for one in queue if self._homes.get(one.where[0], node) == node), queue[0]
        )
        queue.remove(piece)
        self._homes[piece.where[0]] = node
        return piece

    def put_recipe(self, recipe: Recipe) -> Any:
        if recipe.key not in self._recipes:
            self._recipes[recipe.key] = ray.put(recipe)
        return self._recipes[recipe.key]

    def _hire(self, kind: Any, pool: list[_Host], *modules: str) -> None:
        pool.append(_Host(kind.remote(), pool))
        self._most_actors = max(self._most_actors, len(self._islands + self._archives))
        self._ping(pool[-1], *modules)

    def _ping(self, host: _Host, *modules: str) -> None:
        """The actor gets no work until it has answered."""
        host.idle = False
        self._running[host.actor.ready.remote(*modules)] = None, host, ()

    def _dismiss(self, host: _Host) -> None:
        if host in host.pool:
            host.pool.remove(host)
            ray.kill(host.actor)

    def _track(self, piece: Piece, host: _Host | None, reply: Any, *states: Handle) -> None:
        self._running[reply] = piece, host, states
        if host:
            host.idle = False
        self._count(host, 1)

    def _count(self, host: _Host | None, change: int) -> None:
        if host:
            self._calls += change
        else:
            self._tasks += change

    def _settle(self, reference: Any) -> None:
        piece, host, states = self._running.pop(reference)
        try:
            reply = ray.get(reference)
        except RayError as error:
            reply = _lost(error)
        if host:
            host.idle = True
        if piece:
            self._count(host, -1)
            piece.settle(self._outcome(piece, reply, states))
        elif host and host in host.pool:
            self._answered(host, reply)

    def _outcome(self, piece: Piece, reply: Any, states: Sequence[Handle]) -> Outcome:
        if isinstance(reply, LostError):  # a node may have taken idle actors with it
            for host in self._islands + self._archives:
                if host.idle:
                    self._ping(host)
        if isinstance(reply, Exception):
            return reply
        self._deaths = 0
        self._seconds[piece.step] += reply.seconds
        # Copied out of the object store, which may be gone before the result is.
        return reply._replace(content=reply.content.copy()), *states

    def _answered(self, host: _Host, answer: str | LostError) -> None:
        """An actor that has died leaves its pool, which hires another when it needs one."""
        if isinstance(answer, str):
            host.node = answer
            return
        self._dismiss(host)
        self._deaths += 1
        if self._deaths > ATTEMPTS * self._most_actors:
            raise RunError(f"Ray's actors keep failing to start: {answer}")


def _lost(error: RayError) -> LostError:
    lines = str(error).strip().splitlines() or [""]
    return LostError(f"{type(error).__name__}: {lines[-1 if 'Traceback' in str(error) else 0]}")
