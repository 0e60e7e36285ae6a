"""A driver's calls that are under way on Ray, and what it receives from them."""

from collections.abc import Callable
from typing import Any

import ray
from ray.exceptions import RayError

from grnray.runtime.backend import LostError, Outcome, Traffic
from grnray.runtime.worker import Recipe, Reply

POLL_SECONDS = 2.0


class Calls:
    def __init__(self) -> None:
        self.traffic = Traffic()
        self._running: dict[Any, Callable[[Any], None]] = {}
        self._recipes: dict[str, Any] = {}

    def start(self, remote: Any, *arguments: Any, then: Callable[[Any], None] | None = None) -> Any:
        """Call a task or a method. In `wait`, `then` gets its answer or a `LostError`."""
        self.traffic.calls += 1
        reference = remote.remote(*arguments)
        if then:
            self.watch(reference, then)
        return reference

    def watch(self, reference: Any, then: Callable[[Any], None]) -> None:
        self._running[reference] = then

    def wait(self) -> bool:
        """Pass on the answers that have come, and say whether there were any."""
        waiting = list(self._running)
        ended, _ = ray.wait(waiting, timeout=POLL_SECONDS)
        if ended and len(waiting) > 8:  # a wait costs time for each reference, so take all
            ended, _ = ray.wait(waiting, num_returns=len(waiting), timeout=0)
        for reference in ended:
            self._running.pop(reference)(answer_of(reference))
        return bool(ended)

    def recipe(self, recipe: Recipe) -> Any:
        """Its reference. It is stored once."""
        if recipe.key not in self._recipes:
            self._recipes[recipe.key] = ray.put(recipe)
        return self._recipes[recipe.key]

    def outcome(self, reply: Reply | Exception, *states: Any) -> Outcome:
        """The content stays a view of the object store's memory, which outlasts Ray's end."""
        if isinstance(reply, Exception):
            return reply
        self.traffic.received_bytes += len(reply.content)
        return reply, *states


def answer_of(reference: Any, timeout: float | None = None) -> Any:
    """Its value, or a `LostError` in its place."""
    try:
        return ray.get(reference, timeout=timeout)
    except RayError as error:
        lines = str(error).strip().splitlines() or [""]
        return LostError(f"{type(error).__name__}: {lines[-1 if 'Traceback' in str(error) else 0]}")
