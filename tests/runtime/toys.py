"""Cheap work in which every input and every order leaves its mark on the result."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array, Arrays, stream
from grnray.data.records import flattened
from grnray.runtime.backend import InProcess
from grnray.runtime.checkpoints import Checkpoints
from grnray.runtime.progress import Progress
from grnray.runtime.scheduler import Scheduler
from grnray.settings import Settings

SETTINGS = Settings(seed=3)
GENES = tuple(f"gene{number}" for number in range(40))
BATCHES = np.array_split(np.arange(40), 20)


class Shape(NamedTuple):
    shards: int
    islands: int
    epochs: int


class State(NamedTuple):
    x: Array


def shared(shards=3, islands=4, epochs=3, size=5):
    values = np.random.default_rng(0).random((40, size))
    return [{"values": values}, Shape(shards, islands, epochs)]


def task(arrays: Arrays, shape: Shape, settings, batch) -> Arrays:
    assert not arrays["values"].flags.writeable
    noise = stream(settings.seed, int(batch[0])).random()
    return {"sums": arrays["values"][batch].sum(axis=1) + noise, "none": np.empty((0, 2), bool)}


def _x(state, otherwise=0):
    return otherwise if state is None else state.x


class Model:
    def __init__(self, arrays: Arrays, shape: Shape, settings):
        self.islands, self.epochs = shape.islands, shape.epochs
        self.shards = np.array_split(np.arange(40), shape.shards)
        self.values, self.seed = arrays["values"], settings.seed

    def evolve(
        self,
        shard,
        island,
        epoch,
        population: State | None,
        migrants: State | None,
        consensus: State | None,
    ):
        noise = stream(self.seed, shard, island, epoch).random()
        x = _x(population, self.values[self.shards[shard]])
        x = np.sin(x + noise + _x(migrants) + _x(consensus))
        return State(x), State(x[0])

    def absorb(self, shard, epoch, archive: State | None, offers: Sequence[State]):
        x = _x(archive) + epoch
        for offer in offers:
            x = np.cos(x + offer.x)
        return State(x), State(x / 2), State(x[:1])

    def agree(self, summaries: Sequence[State]):
        return State(sum(rank * one.x for rank, one in enumerate(summaries, 1)))

    def harvest(self, shard, archive: State | None) -> State:
        return State(_x(archive, np.zeros(1)) + shard)


def scheduler(backend=None, folder=None):
    checkpoints = Checkpoints(folder)
    runner = Scheduler(SETTINGS, backend or InProcess(), checkpoints, Progress(quiet=True), GENES)
    return runner, checkpoints


def both_stages(runner, **shape):
    """The results of a map stage and an island stage, in a form that == compares exactly."""
    parts = [
        *runner.map("sums", task, shared(**shape), BATCHES),
        *runner.islands("search", Model, shared(**shape)),
    ]
    return [
        {name: (one.shape, one.tobytes()) for name, one in flattened(part).items()}
        for part in parts
    ]
