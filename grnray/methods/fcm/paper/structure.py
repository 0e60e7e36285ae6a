"""Which weights of a map are edges, as packed bits, and the objectives that follow from that."""

import numpy as np

from grnray.data.arrays import Array
from grnray.methods.fcm.constants import EDGE_WEIGHT
from grnray.methods.fcm.paper import lanes
from grnray.methods.fcm.paper.genome import WORD
from grnray.runtime.jit.compiled import kernel
from grnray.runtime.jit.vectors import sum_of


def new_bits(genomes: Array) -> Array:
    """[genome, word]: room for packed structures, each a whole number of aligned vectors."""
    words = -(-genomes.shape[1] // (4 * WORD)) * 4
    return lanes.aligned_zeros(len(genomes), 2 * words).view(np.uint64)


@kernel
def pack(genome: Array, bits: Array) -> int:
    """Set a bit in the uint64 words `bits` for each edge, and return the number of edges."""
    edges = 0
    for word in range(len(genome) // WORD):
        packed = np.uint64(0)
        for shift in range(0, WORD, lanes.WIDTH):
            found = lanes.reaching(lanes.load(genome, word * WORD + shift), EDGE_WEIGHT)
            packed |= np.uint64(found) << np.uint64(shift)
        bits[word] = packed
        edges += lanes.count_bits(packed)
    return edges


@kernel
def count_differences(bits: Array, member: int, others: Array, differences: Array) -> None:
    """Fill in how many edges `member` and each of the `others` don't share."""
    for other in others:
        count = 0
        for word in range(bits.shape[1]):
            count += lanes.count_bits(bits[member, word] ^ bits[other, word])
        differences[member, other] = differences[other, member] = count


@kernel
def derive_differences(
    bits: Array, family: tuple[int, int, int, int], others: Array, differences: Array
) -> None:
    """`count_differences` for a son, from the known counts of his parents and his sister.

    Crossover only deals the parents' bits out to the two children, so together they differ from
    any structure as much as their parents do. Just the words that mutation changed need counting.
    """
    mother, father, daughter, son = family
    for other in others:
        inherited = differences[mother, other] + differences[father, other]
        differences[son, other] = inherited - differences[daughter, other]
    for word in range(bits.shape[1]):
        m, f, d, s = bits[mother, word], bits[father, word], bits[daughter, word], bits[son, word]
        if m & f != d & s or m | f != d | s:
            for other in others:
                x = bits[other, word]
                differences[son, other] += lanes.count_bits(d ^ x) + lanes.count_bits(s ^ x)
                differences[son, other] -= lanes.count_bits(m ^ x) + lanes.count_bits(f ^ x)
    for other in others:
        differences[other, son] = differences[son, other]


@kernel
def similarities(differences: Array, out: Array) -> None:
    """Minus each member's mean Euclidean distance from the others. `out` sets their number."""
    distances = np.empty(len(out), np.float32)
    for member in range(len(out)):
        for other in range(len(out)):
            distances[other] = np.sqrt(np.float32(differences[member, other]))
        out[member] = -sum_of(distances) / max(len(out) - 1, 1)
