"""The paper's population as one island, or several that share an archive."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array, stream
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics.constants import Stream
from grnray.dynamics.timeline import evenly
from grnray.methods.fcm.paper import search
from grnray.methods.fcm.paper.courses import arrange
from grnray.methods.fcm.pareto import standing, survival_order
from grnray.settings import Settings
from grnray.settings.fcm import FcmSettings

_MARKS = 20  # how often in an epoch the lowest error is recorded


class Population(NamedTuple):
    maps: Array
    """[member, regulator, target]."""
    errors: Array


class Front(NamedTuple):
    """An island's offer, or the archive."""

    maps: Array
    errors: Array
    second: Array
    """The other objective."""
    evaluations: Array
    lowest: Array
    """The lowest error after so many `evaluations`."""


class DenseIslands:
    """An `IslandModel` with one shard, since a free run ties all targets together."""

    def __init__(self, observations: Observations, settings: Settings) -> None:
        self.seed, self.settings = settings.seed, settings.fcm
        self.shards: Sequence[Array] = [observations.targets]
        self.islands, self.epochs = self.settings.islands, self.settings.epochs
        self.courses = arrange(observations)
        self.shape = (len(observations.regulators), len(observations.targets))

    def evolve(
        self,
        shard: int,
        island: int,
        epoch: int,
        population: Population | None,
        migrants: Population | None,
        consensus: None,
    ) -> tuple[Population, Front]:
        """Let migrants replace the worst members, run the epoch, and offer the front."""
        rng = stream(self.seed, Stream.PUBLISHED_MAPS, island, epoch)
        if not population:
            maps = random_maps(self.settings.population, self.shape, rng)
            population = Population(maps, search.evaluate(maps, self.courses))
        maps, errors = population
        if migrants:
            stay = len(maps) - len(migrants.maps)
            maps, errors = gathered([Population(maps[:stay], errors[:stay]), migrants])
        done, end = (self.settings.generations * e // self.epochs for e in (epoch, epoch + 1))
        maps, errors, lowest = search.evolve(
            maps, errors, self.courses, end - done, self.settings, rng
        )
        marks = np.arange(len(lowest))[:: -(1 + len(lowest) // _MARKS)][::-1]
        evaluations = (done + marks + 2) * self.islands * len(maps)
        offer = Front(*front(maps, errors, self.settings), evaluations, lowest[marks])
        return Population(maps, errors), offer

    def absorb(
        self, shard: int, epoch: int, archive: Front | None, offers: Sequence[Front]
    ) -> tuple[Front, Population | None, None]:
        """Keep the front of the old archive and the offers. Migrants are spread evenly along it.

        A lone island is the published method: its own front is the result, and nothing migrates.
        """
        evaluations, lowest = offers[0].evaluations, np.min([o.lowest for o in offers], axis=0)
        if archive:
            evaluations, lowest = (
                np.r_[archive.evaluations, evaluations],
                np.r_[archive.lowest, lowest],
            )
        if self.islands == 1:
            return offers[0]._replace(evaluations=evaluations, lowest=lowest), None, None
        maps, errors, *_ = gathered([archive, *offers] if archive else offers)
        once = _distinct(maps)
        kept = Front(*front(maps[once], errors[once], self.settings), evaluations, lowest)
        sent = evenly(np.arange(len(kept.maps)), self.settings.migrants)
        return kept, Population(kept.maps[sent], kept.errors[sent]), None

    def agree(self, summaries: Sequence[None]) -> None:
        """One shard has nobody to agree with."""

    def harvest(self, shard: int, archive: Front) -> Front:
        """The last front, and the history of the search."""
        return archive


def random_maps(count: int, shape: tuple[int, int], rng: np.random.Generator) -> Array:
    """Maps of every density: each draws its share of edges, and their weights from [-1, 1]."""
    weights = 2 * rng.random((count, *shape), np.float32) - 1
    return np.where(rng.random(weights.shape, np.float32) < rng.random((count, 1, 1)), weights, 0)


def front(maps: Array, errors: Array, settings: FcmSettings) -> tuple[Array, Array, Array]:
    """The distinct non-dominated maps, at most a population of them, by rising error.

    Also return their errors and their second objective.
    """
    objectives = search.objectives_among(maps, errors, settings)
    rank, crowding = standing(objectives)
    best = survival_order(rank, crowding)[: min(np.sum(rank == 0), settings.population)]
    best = best[_distinct(maps[best])]
    best = best[np.argsort(errors[best], kind="stable")]
    return maps[best], errors[best], objectives[best, 1]


def _distinct(maps: Array) -> list[int]:
    """One position for each different map."""
    return list({one.tobytes(): position for position, one in enumerate(maps)}.values())
