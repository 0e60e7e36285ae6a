"""The code that runs on Ray's workers: a task for batches, and island and archive actors."""

import gc
from typing import Any

import ray

from grnray.errors import InputError
from grnray.runtime.packing import Packed
from grnray.runtime.worker import Recipe, Step, Worker, warm


def _run(worker: Worker, recipe: Recipe, step: Step, where: Any, *packed: Packed) -> Any:
    """Return the work's own error in place of its outputs. Whatever Ray raises is then a loss."""
    states = 2 if step in ("evolve", "absorb") else 0
    try:
        outputs = worker.run(recipe, step, where, *packed)
    except Exception as error:
        outputs = (_portable(error), *[None] * states)
    return outputs if states else outputs[0]


def _portable(error: Exception) -> Exception:
    """The same words in an exception that is sure to survive pickling."""
    if isinstance(error, InputError) or type(error).__module__ == "builtins":
        return error
    return RuntimeError(f"{type(error).__name__}: {error}")


def _ready(*modules: str) -> None:
    gc.disable()  # imports make a million objects, and next to no garbage
    try:
        warm(*modules)
    finally:
        gc.enable()


warm_task = ray.remote(num_cpus=1, max_retries=0)(_ready)


@ray.remote(num_cpus=1, max_retries=0)
def batch(recipe: Recipe, genes: Any, *shared: Packed) -> Any:
    return _run(Worker(), recipe, "map", genes, *shared)


class _Actor:
    def __init__(self) -> None:
        self._worker = Worker()

    def ready(self, *modules: str) -> str:
        """Return the node that it is on."""
        _ready(*modules)
        return str(ray.get_runtime_context().get_node_id())


@ray.remote(num_cpus=1)
class Island(_Actor):
    """Evolves whichever island is due. Populations travel by reference, so any actor will do."""

    @ray.method(num_returns=3)
    def evolve(self, recipe: Recipe, where: tuple[int, ...], *packed: Packed) -> Any:
        return _run(self._worker, recipe, "evolve", where, *packed)

    def harvest(self, recipe: Recipe, where: tuple[int, ...], *packed: Packed) -> Any:
        return _run(self._worker, recipe, "harvest", where, *packed)


@ray.remote(num_cpus=0)
class Archive(_Actor):
    """Holds the fronts of some shards. It reserves no CPU, so it starts on a full cluster too."""

    def __init__(self) -> None:
        super().__init__()
        self._fronts: dict[int, Packed] = {}

    @ray.method(num_returns=3)
    def absorb(self, recipe: Recipe, where: tuple[int, ...], *packed: Any) -> Any:
        """None in the place of the archive means the one that this actor last made."""
        shard = where[0]
        inputs = [self._fronts[shard] if one is None else one for one in packed]
        outputs = _run(self._worker, recipe, "absorb", where, *inputs)
        self._fronts[shard] = outputs[1]
        return outputs
