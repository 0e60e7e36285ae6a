"""Steady-state genetic programming for one target. The population is also its ensemble."""

import numpy as np
from numpy.random import Generator

from grnray.data.arrays import Array
from grnray.dynamics.constants import BROOD, JOINING, TREE_CROSSOVER
from grnray.dynamics.ensemble import (
    Ensemble,
    admit,
    best_of,
    copy_model,
    describe,
    is_new,
    roulette,
    scrambled,
)
from grnray.dynamics.likelihood import Regression, overlaps
from grnray.dynamics.proposals import pick, propose
from grnray.methods.hscvfnt.default.edits import add_gate, drop, insert, tidy
from grnray.methods.hscvfnt.default.gates import partners
from grnray.methods.hscvfnt.default.neurons import Gates, fit_tree, parents
from grnray.methods.hscvfnt.structure import crossover
from grnray.methods.hscvfnt.tree import EMPTY
from grnray.runtime.jit.compiled import kernel
from grnray.runtime.jit.vectors import any_int


@kernel
def evolve(
    regression: Regression,
    gates: Gates,
    founders: Ensemble,
    trees: Ensemble,
    history: Array,
    rng: Generator,
) -> None:
    """Evolve `trees` from the founders.

    A generation has as many children as there are trees, and its best score goes into `history`.
    The children of a brood share a parent, and either all try a gate or all change a leaf.
    """
    births = len(history) * len(trees.score)
    seen = np.full(2 * (births + BROOD + len(founders.score)), -1)
    for founder in range(len(founders.score)):
        _enter(
            regression, gates, trees, seen, founders.structure[founder], founders.weights[founder]
        )
    nodes, weights = trees.structure[0].copy(), trees.weights[0].copy()
    parent_nodes, parent_weights = nodes.copy(), weights.copy()
    parameters, parent_parameters = weights.reshape(-1, 2), parent_weights.reshape(-1, 2)
    for birth in range(0, births, BROOD):
        parent = roulette(trees.score, rng)
        copy_model(parent_nodes, parent_weights, trees.structure[parent], trees.weights[parent])
        fit = fit_tree(regression, gates, parent_nodes, parent_weights)
        if gates.log_odds > -np.inf and rng.random() < JOINING:
            literals, odds = partners(regression, gates, parent_nodes, parent_parameters, fit, rng)
            for _ in range(BROOD):
                partner = pick(odds, 0.0, rng)
                if partner >= 0:
                    literals[-1], odds[partner] = partner, 0
                    copy_model(nodes, weights, parent_nodes, parent_weights)
                    add_gate(nodes, parameters, literals)
                    _enter(regression, gates, trees, seen, nodes, weights)
        else:
            overlap = overlaps(regression.noise, fit, regression.across)
            for _ in range(BROOD):
                copy_model(nodes, weights, parent_nodes, parent_weights)
                if rng.random() < TREE_CROSSOVER and nodes[0] != EMPTY:
                    mate = roulette(trees.score, rng)
                    donor = trees.weights[mate].reshape(-1, 2)
                    crossover(nodes, parameters, trees.structure[mate], donor, rng)
                else:
                    dropped, added, weight = propose(regression, fit, overlap, rng)
                    drop(nodes, parameters, dropped)
                    if added >= 0:
                        insert(nodes, parameters, any_int(0), added, weight)
                _enter(regression, gates, trees, seen, nodes, weights)
        history[birth // len(trees.score) :] = trees.score[best_of(trees)]


@kernel
def _enter(
    regression: Regression, gates: Gates, trees: Ensemble, seen: Array, nodes: Array, weights: Array
) -> None:
    """Offer a tree to the population. Its niche is its regulators and its logic."""
    parameters = weights.reshape(-1, 2)
    tidy(regression, gates, nodes, parameters)
    key, logic = keys(regression, nodes, parameters)
    if is_new(seen, key):
        niche = describe(regression, nodes)[1] + logic
        admit(trees, nodes, weights, score_tree(regression, gates, nodes, weights), niche)


@kernel
def score_tree(regression: Regression, gates: Gates, nodes: Array, weights: Array) -> float:
    """Fit a tree, in place, and return the log of its evidence times its prior.

    Each literal of a gate but the first costs the gate odds, and each is negated or not.
    """
    score = (
        describe(regression, nodes)[0] + fit_tree(regression, gates, nodes, weights).log_evidence
    )
    for node in nodes[1:]:
        if node < EMPTY:
            literals = -1 - node
            score += (literals - 1) * gates.log_odds - literals * np.log(2)
    return score


@kernel
def keys(regression: Regression, nodes: Array, parameters: Array) -> tuple[int, int]:
    """Hashes of a tree, and of its gates' logic alone, whatever the order of the children."""
    parent = parents(nodes)
    tree, logic = np.zeros(len(parent), np.int64), np.zeros(len(parent), np.int64)
    for at in range(len(parent) - 1, 0, -1):
        if nodes[at] < 0:
            tree[0] += scrambled(tree[at])
            logic[0] += scrambled(logic[at])
        elif parent[at]:
            negated = parameters[at, 0] < 0
            tree[parent[at]] += scrambled(2 * nodes[at] + negated)
            logic[parent[at]] += scrambled(2 * regression.source[nodes[at]] + negated)
        else:
            tree[0] += scrambled(nodes[at])
    return tree[0], logic[0]
