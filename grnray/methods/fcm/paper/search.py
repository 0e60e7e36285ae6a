"""NSGA-II on one population of maps."""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.methods.fcm.paper import genome, structure
from grnray.methods.fcm.paper.courses import Courses
from grnray.methods.fcm.paper.free_run import data_error, new_states
from grnray.methods.fcm.pareto import standing, survival_order, tournament
from grnray.runtime.jit.compiled import kernel
from grnray.settings.fcm import FcmSettings


class Pool(NamedTuple):
    """Parents and children. Each keeps its slot while it lives, so survival copies no weights."""

    genomes: Array
    """[slot, weight]"""
    bits: Array
    """[slot, word]: the packed structures."""
    differences: Array
    """[slot, slot]: how many edges two structures don't share."""
    objectives: Array
    """[slot, 2]: Data Error, and Similarity or density."""
    places: Array
    """[regulator, target]: the layout of a genome."""


class Rules(NamedTuple):
    """How children are made and judged."""

    crossover: float
    mutation: float
    courses: Courses
    states: Array


def evaluate(maps: Array, courses: Courses) -> Array:
    """The Data Error of each map of [member, regulator, target]."""
    states = new_states(courses)
    return np.array([data_error(one, courses, states) for one in genome.encode(maps)])


def objectives_among(maps: Array, errors: Array, settings: FcmSettings) -> Array:
    """[member, 2]: both objectives, with Similarity measured among just these maps."""
    return _pool(maps, errors, settings, spare=0).objectives


def evolve(
    maps: Array,
    errors: Array,
    courses: Courses,
    generations: int,
    settings: FcmSettings,
    rng: np.random.Generator,
) -> tuple[Array, Array, Array]:
    """Return the last population, best first, its errors, and each generation's lowest error."""
    size = len(maps)
    pool = _pool(maps, errors, settings, spare=size)
    rules = Rules(settings.crossover, settings.mutation, courses, new_states(courses))
    rank, crowding = standing(pool.objectives[:size])
    slots = np.r_[survival_order(rank, crowding), size : 2 * size]
    lowest = np.empty(generations)
    for generation in range(generations):
        parents = slots[:size]
        mated = _breed(pool, slots, rank[parents], crowding[parents], rules, rng)
        if settings.objective == "similarity":
            _compare(pool, slots, mated)
        rank, crowding = standing(pool.objectives)
        slots = survival_order(rank, crowding)
        lowest[generation] = pool.objectives[:, 0].min()
    survivors = slots[:size]
    maps = pool.genomes[survivors].take(pool.places, axis=1)
    return maps, pool.objectives[survivors, 0], lowest


def _pool(maps: Array, errors: Array, settings: FcmSettings, spare: int) -> Pool:
    genomes = genome.encode(maps, spare)
    slots = len(genomes)
    pool = Pool(
        genomes,
        bits=structure.new_bits(genomes),
        differences=np.zeros((slots, slots), np.int32),
        objectives=np.zeros((slots, 2)),
        places=genome.layout(*maps.shape[1:]),
    )
    for slot, error in enumerate(errors):
        edges = structure.pack(genomes[slot], pool.bits[slot])
        pool.objectives[slot] = error, edges / pool.places.size
    if settings.objective == "similarity":
        for slot in range(len(maps)):
            structure.count_differences(pool.bits, slot, np.arange(slot), pool.differences)
        structure.similarities(pool.differences, pool.objectives[: len(maps), 1])
    return pool


@kernel
def _breed(
    pool: Pool, slots: Array, rank: Array, crowding: Array, rules: Rules, rng: np.random.Generator
) -> Array:
    """Fill the second half of `slots` with children of the first. Return each pair's parents.

    A child is scored at once, while it is in the cache, with density as its second objective.
    """
    size = len(rank)
    mated = np.empty(size, np.int64)
    for pair in range(0, size, 2):
        for parent in (pair, pair + 1):
            mated[parent] = slots[tournament(rank, crowding, rng)]
        children = slots[size + pair : size + pair + 2]
        mother, father = pool.genomes[mated[pair]], pool.genomes[mated[pair + 1]]
        daughter, son = pool.genomes[children[0]], pool.genomes[children[1]]
        genome.cross(mother, father, daughter, son, rng.random() < rules.crossover, rng)
        for slot in children:
            child = pool.genomes[slot]
            if rng.random() < rules.mutation:
                genome.mutate(child, pool.places, rng)
            pool.objectives[slot, 0] = data_error(child, rules.courses, rules.states)
            pool.objectives[slot, 1] = structure.pack(child, pool.bits[slot]) / pool.places.size
    return mated


@kernel
def _compare(pool: Pool, slots: Array, mated: Array) -> None:
    """Make Similarity among parents and children the second objective."""
    size = len(mated)
    for pair in range(0, size, 2):
        born = size + pair
        structure.count_differences(pool.bits, slots[born], slots[:born], pool.differences)
        family = mated[pair], mated[pair + 1], slots[born], slots[born + 1]
        structure.derive_differences(pool.bits, family, slots[: born + 1], pool.differences)
    structure.similarities(pool.differences, pool.objectives[:, 1])
