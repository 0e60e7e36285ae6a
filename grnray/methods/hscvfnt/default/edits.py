"""Small changes to a tree, in place. `parameters` is [node, 2], and a full row is left as it is."""

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.constants import LARGEST_GATE
from grnray.dynamics.likelihood import Regression
from grnray.methods.hscvfnt.default.neurons import Gates, parents
from grnray.methods.hscvfnt.tree import EMPTY, arity, neuron
from grnray.runtime.jit.compiled import kernel
from grnray.runtime.jit.vectors import any_int


@kernel
def insert(nodes: Array, parameters: Array, parent: int, node: int, real: float) -> bool:
    """Give a neuron a new first child, a leaf or a neuron without children."""
    size = len(parents(nodes))
    if size == len(nodes):
        return False
    for at in range(size, parent + 1, -1):
        _move(nodes, parameters, at - 1, at)
    nodes[parent + 1], parameters[parent + 1, 0], parameters[parent + 1, 1] = node, real, 0
    nodes[parent] = neuron(arity(nodes[parent]) + 1)
    return True


@kernel
def remove(nodes: Array, parameters: Array, at: int) -> None:
    """Take out a node below the root. Its children become its parent's."""
    parent = parents(nodes)
    nodes[parent[at]] = neuron(arity(nodes[parent[at]]) + arity(nodes[at]) - 1)
    for later in range(at + 1, len(parent)):
        _move(nodes, parameters, later, later - 1)
    last = len(parent) - 1
    nodes[last], parameters[last, 0], parameters[last, 1] = EMPTY, 0, 0


@kernel
def drop(nodes: Array, parameters: Array, column: int) -> None:
    """Take out the leaf that reads an input, if there is one."""
    for at in range(len(nodes)):
        if column >= 0 and nodes[at] == column:
            remove(nodes, parameters, at)
            return


@kernel
def add_gate(nodes: Array, parameters: Array, literals: Array) -> None:
    """Join literals, each 2 × input + negated. `tidy` then drops other leaves of their sources."""
    for literal in literals:
        drop(nodes, parameters, literal // 2)
    if len(parents(nodes)) + len(literals) < len(nodes):
        insert(nodes, parameters, any_int(0), neuron(any_int(0)), 0.0)
        for literal in literals:
            insert(nodes, parameters, any_int(1), literal // 2, 1.0 - 2 * (literal % 2))


@kernel
def tidy(regression: Regression, gates: Gates, nodes: Array, parameters: Array) -> None:
    """Leave the first leaf of each source, and only gates that join a few literals.

    A leaf that has come into a gate is negated if its weight was negative.
    """
    read, at = np.zeros(len(regression.source), np.bool_), 1
    parent = parents(nodes)
    while at < len(parent):
        node, inner = nodes[at], parent[at] > 0
        if node < 0:
            keep = not inner
        else:
            keep = not (read[regression.source[node]] or (inner and not gates.lines[2 * node, 0]))
            read[regression.source[node]] |= keep
            if inner:
                literal = gates.lines[2 * node + (parameters[at, 0] < 0)]
                parameters[at, 0], parameters[at, 1] = literal[0], literal[1]
        if keep:
            at += 1
        else:
            remove(nodes, parameters, at)
            parent = parents(nodes)
    for at in range(len(parent) - 1, 0, -1):
        if nodes[at] < 0 and not 2 <= arity(nodes[at]) <= LARGEST_GATE:
            remove(nodes, parameters, at)


@kernel
def _move(nodes: Array, parameters: Array, source: int, to: int) -> None:
    nodes[to] = nodes[source]
    parameters[to, 0], parameters[to, 1] = parameters[source, 0], parameters[source, 1]
