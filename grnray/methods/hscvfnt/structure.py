"""Genetic programming: the operators that change a tree's structure.

All work in place, leave a tree as it was when the result would not fit its row, and give new
nodes parameters that are uniform in [-1, 1]. They know nothing of fitness but that less is better.
"""

import numpy as np
from numpy.random import Generator

from grnray.data.arrays import Array
from grnray.methods.hscvfnt.tree import (
    EMPTY,
    Grammar,
    arity,
    copy_tree,
    neuron,
    splice,
    subtree_end,
)
from grnray.runtime.jit.chance import draw
from grnray.runtime.jit.compiled import kernel


@kernel
def random_tree(nodes: Array, parameters: Array, grammar: Grammar, rng: Generator) -> None:
    """Draw a tree. The row must have room for a root with `min_children` leaves."""
    size = 1  # counting the children that are promised but not yet drawn
    for at in range(len(nodes)):
        most = min(grammar.max_children, len(nodes) - size)
        if at >= size:
            nodes[at] = EMPTY
        elif most >= grammar.min_children and (at == 0 or rng.random() < grammar.branching):
            children = grammar.min_children + draw(most - grammar.min_children + 1, rng)
            nodes[at] = neuron(children)
            size += children
        else:
            nodes[at] = draw(grammar.inputs, rng)
        for column in range(parameters.shape[1]):
            parameters[at, column] = 2 * rng.random() - 1


@kernel
def plant(nodes: Array, parameters: Array, grammar: Grammar, rng: Generator) -> None:
    """Fill a population with random trees."""
    for tree in range(len(nodes)):
        random_tree(nodes[tree], parameters[tree], grammar, rng)


@kernel
def tournament(costs: Array, rng: Generator) -> int:
    """The better of two members drawn at random."""
    first, second = draw(len(costs), rng), draw(len(costs), rng)
    return first if costs[first] <= costs[second] else second


@kernel
def crossover(
    nodes: Array, parameters: Array, donor: Array, donor_parameters: Array, rng: Generator
) -> None:
    """Replace a random subtree below the root with a random subtree of the donor."""
    start = 1 + draw(subtree_end(nodes, 0) - 1, rng)
    first = draw(subtree_end(donor, 0), rng)
    last = subtree_end(donor, first)
    stop = subtree_end(nodes, start)
    splice(nodes, parameters, start, stop, donor[first:last], donor_parameters[first:last])


@kernel
def mutate(nodes: Array, parameters: Array, grammar: Grammar, rng: Generator) -> None:
    """Make one of six changes, each as likely as the others.

    Redraw one leaf or all leaves, grow a leaf into a subtree, prune a subtree to a leaf, or give
    a neuron a leaf more or a child less.
    """
    size = subtree_end(nodes, 0)
    change = draw(6, rng)
    at = draw(size, rng)
    while (nodes[at] >= 0) != (change < 3):  # the first three start at a leaf, the rest at a neuron
        at = draw(size, rng)
    if change < 2:
        for leaf in range(size):
            if leaf == at or (change == 1 and nodes[leaf] >= 0):
                nodes[leaf] = draw(grammar.inputs, rng)
        return

    new, new_parameters = np.empty_like(nodes), np.empty_like(parameters)
    random_tree(new, new_parameters, grammar, rng)
    start, stop, length, children = at, subtree_end(nodes, at), 1, arity(nodes[at])
    if change == 2:
        length = subtree_end(new, 0)
    elif change == 3 and at > 0:
        new[0] = draw(grammar.inputs, rng)
    elif change == 4 and children < grammar.max_children:
        new[0] = draw(grammar.inputs, rng)
        start, children = stop, children + 1
    elif change == 5 and children > grammar.min_children:
        start = at + 1
        for _ in range(draw(children, rng)):
            start = subtree_end(nodes, start)
        stop, length, children = subtree_end(nodes, start), 0, children - 1
    else:
        return
    if splice(nodes, parameters, start, stop, new[:length], new_parameters[:length]) and change > 3:
        nodes[at] = neuron(children)


@kernel
def breed(
    nodes: Array,
    parameters: Array,
    costs: Array,
    grammar: Grammar,
    crossover_rate: float,
    mutation_rate: float,
    rng: Generator,
) -> tuple[Array, Array]:
    """The next generation, as new arrays. Its first member is the best tree, unchanged."""
    young, young_parameters = np.empty_like(nodes), np.empty_like(parameters)
    best = 0
    for tree in range(len(nodes)):
        if costs[tree] < costs[best]:
            best = tree
    for tree in range(len(nodes)):
        parent = tournament(costs, rng) if tree else best
        copy_tree(nodes[parent], parameters[parent], young[tree], young_parameters[tree])
        if tree and rng.random() < crossover_rate:
            mate = tournament(costs, rng)
            crossover(young[tree], young_parameters[tree], nodes[mate], parameters[mate], rng)
        if tree and rng.random() < mutation_rate:
            mutate(young[tree], young_parameters[tree], grammar, rng)
    return young, young_parameters
