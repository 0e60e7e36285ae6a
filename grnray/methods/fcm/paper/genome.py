"""A map as one vector of weights, and the paper's crossover and mutation.

A genome is laid out for the matrix product: for each tile of `lanes.WIDTH` targets, the weights
from each regulator in turn. The padding that fills the last tile is zero and stays so.
"""

import numpy as np

from grnray.data.arrays import Array
from grnray.methods.fcm.paper import lanes
from grnray.runtime.jit.chance import draw
from grnray.runtime.jit.compiled import kernel

WORD = 64
"""A genome's length is a multiple of this, so its structure fills whole words."""

_COINS = 3 * lanes.WIDTH  # one random float holds this many tosses


def layout(regulators: int, targets: int) -> Array:
    """[regulator, target]: where each weight lies in a genome."""
    tile, lane = np.divmod(np.arange(targets), lanes.WIDTH)
    return (tile * regulators + np.arange(regulators)[:, None]) * lanes.WIDTH + lane


def encode(maps: Array, spare: int = 0) -> Array:
    """Turn maps, [member, regulator, target], into genomes, with room for `spare` more."""
    places = layout(*maps.shape[1:])
    genomes = lanes.aligned_zeros(len(maps) + spare, (places[-1, -1] // WORD + 1) * WORD)
    for member, weights in enumerate(maps):
        genomes[member, places] = weights
    return genomes


@kernel
def cross(
    mother: Array, father: Array, daughter: Array, son: Array, mix: bool, rng: np.random.Generator
) -> None:
    """Discrete crossover: a coin sends each weight to either child. Without `mix`, just copy."""
    swapped = 0
    for start in range(0, len(mother), lanes.WIDTH):
        swapped >>= lanes.WIDTH
        if mix and start % _COINS == 0:
            swapped = draw(1 << _COINS, rng)
        hers, his = lanes.load(mother, start), lanes.load(father, start)
        lanes.store(daughter, start, lanes.choose(swapped, his, hers))
        lanes.store(son, start, lanes.choose(swapped, hers, his))


@kernel
def mutate(genome: Array, places: Array, rng: np.random.Generator) -> None:
    """Random mutation: one weight is drawn anew from [-1, 1]."""
    place = places[draw(places.shape[0], rng), draw(places.shape[1], rng)]
    genome[place] = 2 * rng.random() - 1
