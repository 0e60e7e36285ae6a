"""The one implementation of `grnray.runtime.work.Runner`."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from grnray import __version__
from grnray.data.arrays import Array, Arrays
from grnray.runtime.backend import Backend
from grnray.runtime.batches import run_batches
from grnray.runtime.checkpoints import Checkpoints
from grnray.runtime.islands import Islands
from grnray.runtime.packing import Columns
from grnray.runtime.progress import Progress
from grnray.runtime.sharing import Store
from grnray.runtime.stage import Results, Stage, Timing
from grnray.runtime.work import IslandModel, R
from grnray.runtime.worker import Recipe
from grnray.settings import Settings
from grnray.storage.encoding import Encoding


class Scheduler:
    """Cuts stages into pieces for a back end, repeats lost ones and keeps finished ones."""

    def __init__(
        self,
        settings: Settings,
        backend: Backend,
        checkpoints: Checkpoints,
        progress: Progress,
        genes: Sequence[str] = (),
    ) -> None:
        self.settings = settings
        self.timings: list[Timing] = []
        self._services = backend, checkpoints, progress, genes
        self.backend = backend
        self._store = Store(backend)

    def map(
        self, stage: str, task: Callable[..., R], shared: Sequence[Any], batches: Sequence[Array]
    ) -> Results:
        begun = self._stage(stage, task, shared, batches)
        return Results(begun, run_batches(begun, batches))

    def islands(
        self, stage: str, model: Callable[..., IslandModel[R]], shared: Sequence[Any]
    ) -> Results:
        world = model(*shared, self.settings)
        begun = self._stage(stage, model, shared, world.shards)
        return Results(begun, Islands(begun, world).run())

    def encode(self, encodings: Sequence[Encoding]) -> Iterator[memoryview]:
        """Yield the parts of a result's files, in order. They are not checkpointed."""
        self._store = Store(self.backend)  # the inference is over, and its arrays would take room
        begun = replace(self._stage("encode", _encode, [], []), checkpoints=Checkpoints(None))
        tables = {id(one.table): one.table for one in encodings}
        stored = {key: self.backend.put(Columns.of(table)) for key, table in tables.items()}
        inputs = [(one.encode, stored[id(one.table)]) for one in encodings]
        no_genes = [np.empty(0, int)] * len(encodings)
        return (part["bytes"].data for part in Results(begun, run_batches(begun, no_genes, inputs)))

    def _stage(
        self, name: str, work: Callable[..., Any], records: Sequence[Any], batches: Sequence[Array]
    ) -> Stage:
        """A stage's key covers all its inputs, so a checkpoint can serve only the same work."""
        before, shared = copy(self.backend.traffic), self._store.share(records)
        code = __version__, work.__module__, work.__qualname__
        cuts = [batch.tolist() for batch in batches]
        inputs = self.settings.model_dump_json(), shared.digests, shared.layouts, cuts
        key = hashlib.sha256(repr((name, code, inputs)).encode()).hexdigest()[:16]
        self.timings.append(Timing(name, shared.size))
        recipe = Recipe(key, work, self.settings, shared.layouts)
        return Stage(recipe, shared.handles, self.timings[-1], *self._services, before)


def _encode(
    settings: Settings, genes: Array, encode: Callable[[pa.Table], pa.Buffer], columns: Columns
) -> Arrays:
    return {"bytes": np.frombuffer(encode(columns.table()), np.uint8)}
