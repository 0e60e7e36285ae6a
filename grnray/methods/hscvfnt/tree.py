"""Trees as flat arrays.

A tree is a row of `nodes` in prefix order, padded with `EMPTY`, and a row of `parameters` for
each node. A node of 0 or more is a leaf, and the number of its input. A neuron with k children is
`-1 - k`. The root is always a neuron. A population is the same two arrays with one more axis.

What the parameters mean is up to whoever evaluates the tree. They move with their node.
"""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.runtime.jit.compiled import kernel

EMPTY = -1


class Grammar(NamedTuple):
    """Which trees may be drawn. The length of the rows limits their size."""

    inputs: int
    min_children: int
    max_children: int
    branching: float
    """The chance that a new child is a neuron."""


def empty_population(trees: int, capacity: int, width: int) -> tuple[Array, Array]:
    """Room for trees of up to `capacity` nodes, with `width` parameters at each."""
    return np.full((trees, capacity), EMPTY, np.int64), np.zeros((trees, capacity, width))


@kernel
def neuron(children: int) -> int:
    """The node of a neuron with this many children."""
    return -1 - children


@kernel
def arity(node: int) -> int:
    """How many children a node has."""
    return max(-1 - node, 0)


@kernel
def subtree_end(nodes: Array, start: int) -> int:
    """One past the last node of the subtree at `start`. From 0, that is the tree's size."""
    missing = 1
    while missing:
        missing += arity(nodes[start]) - 1
        start += 1
    return start


@kernel
def splice(
    nodes: Array, parameters: Array, start: int, stop: int, graft: Array, graft_parameters: Array
) -> bool:
    """Put `graft` in place of the nodes from `start` up to `stop`, if the result fits.

    The graft must not be a view of the tree. Keeping the parent's arity right is the caller's job.
    """
    size = subtree_end(nodes, 0)
    shift = len(graft) - (stop - start)
    if size + shift > len(nodes):
        return False
    for step in range(size - stop):
        source = size - 1 - step if shift > 0 else stop + step
        _copy_node(nodes, parameters, source, nodes, parameters, source + shift)
    for source in range(len(graft)):
        _copy_node(graft, graft_parameters, source, nodes, parameters, start + source)
    for unused in range(size + shift, size):
        nodes[unused] = EMPTY
    return True


@kernel
def copy_tree(nodes: Array, parameters: Array, to_nodes: Array, to_parameters: Array) -> None:
    """Overwrite the second tree with the first."""
    for at in range(len(nodes)):
        _copy_node(nodes, parameters, at, to_nodes, to_parameters, at)


@kernel
def _copy_node(
    nodes: Array, parameters: Array, at: int, to_nodes: Array, to_parameters: Array, to: int
) -> None:
    to_nodes[to] = nodes[at]
    for column in range(parameters.shape[1]):
        to_parameters[to, column] = parameters[at, column]
