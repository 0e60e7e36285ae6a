"""Four ways to tune the parameters of one tree: the bat algorithm, PSO, DE and a GA.

Each starts from the tree's own parameters and `members - 1` random ones, evaluates the tree
`members * (iterations + 1)` times, leaves the best parameters in place and returns their RMSE.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from grnray.data.arrays import Array
from grnray.methods.hscvfnt.paper.neurons import WIDTH, Problem, rmse
from grnray.methods.hscvfnt.structure import tournament
from grnray.methods.hscvfnt.tree import subtree_end
from grnray.runtime.jit.chance import draw
from grnray.runtime.jit.compiled import kernel

BOUND = 2.0
"""Parameters stay within this distance of 0."""


@kernel
def bat(
    nodes: Array, best: Array, problem: Problem, members: int, iterations: int, rng: Generator
) -> float:
    """Yang's bat algorithm: frequencies in [0, 2], loudness from 0.9 down, pulse rate up to 0.5."""
    swarm, costs, lowest = _scatter(nodes, best, problem, members, rng)
    velocity, trial = np.zeros(swarm.shape), np.zeros(swarm.shape[1:])
    pulse_rate, loudness = np.zeros(members), np.zeros(members)
    mean_loudness = 0.9
    for one in range(members):
        loudness[one] = mean_loudness
    for iteration in range(1, iterations + 1):
        for one in range(members):
            frequency = 2 * rng.random()
            near_best = rng.random() > pulse_rate[one]
            reach = mean_loudness * 10 ** (-2 * rng.random()) / 2
            for at in range(len(trial)):
                for k in range(WIDTH):
                    velocity[one, at, k] += frequency * (best[at, k] - swarm[one, at, k])
                    if near_best:
                        trial[at, k] = best[at, k] + reach * (2 * rng.random() - 1)
                    else:
                        trial[at, k] = swarm[one, at, k] + velocity[one, at, k]
            cost, lowest = _try(nodes, trial, problem, best, lowest)
            if cost <= costs[one] and rng.random() < loudness[one]:
                _copy(trial, swarm[one])
                costs[one] = cost
                mean_loudness -= 0.1 * loudness[one] / members
                loudness[one] *= 0.9
                pulse_rate[one] = 0.5 * (1 - math.exp(-0.9 * iteration))
    return lowest


@kernel
def pso(
    nodes: Array, best: Array, problem: Problem, members: int, iterations: int, rng: Generator
) -> float:
    """Particle swarm optimisation: inertia 0.729, and a pull of 1.494 to own and overall best."""
    own_best, costs, lowest = _scatter(nodes, best, problem, members, rng)
    swarm, velocity = own_best.copy(), np.zeros(own_best.shape)
    for _ in range(iterations):
        for one in range(members):
            for at in range(swarm.shape[1]):
                for k in range(WIDTH):
                    pull = rng.random() * (own_best[one, at, k] - swarm[one, at, k])
                    pull += rng.random() * (best[at, k] - swarm[one, at, k])
                    velocity[one, at, k] = 0.729 * velocity[one, at, k] + 1.494 * pull
                    swarm[one, at, k] += velocity[one, at, k]
            cost, lowest = _try(nodes, swarm[one], problem, best, lowest)
            if cost <= costs[one]:
                _copy(swarm[one], own_best[one])
                costs[one] = cost
    return lowest


@kernel
def de(
    nodes: Array, best: Array, problem: Problem, members: int, iterations: int, rng: Generator
) -> float:
    """Differential evolution, rand/1/bin, with F = 0.5 and CR = 0.9."""
    swarm, costs, lowest = _scatter(nodes, best, problem, members, rng)
    trial = np.zeros(swarm.shape[1:])
    for _ in range(iterations):
        for one in range(members):
            a = b = c = one
            while one in (a, b, c) or a in (b, c) or b == c:
                a, b, c = draw(members, rng), draw(members, rng), draw(members, rng)
            forced = draw(trial.size, rng)
            for at in range(len(trial)):
                for k in range(WIDTH):
                    trial[at, k] = swarm[one, at, k]
                    if rng.random() < 0.9 or at * WIDTH + k == forced:
                        trial[at, k] = swarm[a, at, k] + 0.5 * (swarm[b, at, k] - swarm[c, at, k])
            cost, lowest = _try(nodes, trial, problem, best, lowest)
            if cost <= costs[one]:
                _copy(trial, swarm[one])
                costs[one] = cost
    return lowest


@kernel
def ga(
    nodes: Array, best: Array, problem: Problem, members: int, iterations: int, rng: Generator
) -> float:
    """A real-coded GA: tournaments, blend crossover (alpha 0.5), and steps of up to 0.3 in a tenth
    of the parameters. A child replaces the member whose turn it is, if it is no worse."""
    swarm, costs, lowest = _scatter(nodes, best, problem, members, rng)
    trial = np.zeros(swarm.shape[1:])
    for _ in range(iterations):
        for one in range(members):
            mother, father = swarm[tournament(costs, rng)], swarm[tournament(costs, rng)]
            for at in range(len(trial)):
                for k in range(WIDTH):
                    blend = 2 * rng.random() - 0.5
                    trial[at, k] = mother[at, k] + blend * (father[at, k] - mother[at, k])
                    if rng.random() < 0.1:
                        trial[at, k] += 0.3 * (2 * rng.random() - 1)
            cost, lowest = _try(nodes, trial, problem, best, lowest)
            if cost <= costs[one]:
                _copy(trial, swarm[one])
                costs[one] = cost
    return lowest


OPTIMISERS: dict[str, Callable[[Array, Array, Problem, int, int, Generator], float]] = {
    "bat": bat,
    "pso": pso,
    "de": de,
    "ga": ga,
}


@kernel
def _scatter(
    nodes: Array, best: Array, problem: Problem, members: int, rng: Generator
) -> tuple[Array, Array, float]:
    """The first swarm as [member, node, parameter], its costs, and the lowest of them."""
    swarm = np.zeros((members, subtree_end(nodes, 0), WIDTH))
    costs, lowest = np.zeros(members), math.inf
    for one in range(members):
        for at in range(swarm.shape[1]):
            for k in range(WIDTH):
                swarm[one, at, k] = 2 * rng.random() - 1 if one else best[at, k]
        costs[one], lowest = _try(nodes, swarm[one], problem, best, lowest)
    return swarm, costs, lowest


@kernel
def _try(
    nodes: Array, trial: Array, problem: Problem, best: Array, lowest: float
) -> tuple[float, float]:
    """Clip and evaluate a trial, and keep it if it is the best. Return its cost and the lowest."""
    for at in range(len(trial)):
        for k in range(WIDTH):
            trial[at, k] = min(max(trial[at, k], -BOUND), BOUND)
    cost = rmse(nodes, trial, problem)
    if cost < lowest:
        _copy(trial, best)
    return cost, min(cost, lowest)


@kernel
def _copy(source: Array, to: Array) -> None:
    for at in range(len(source)):
        for k in range(WIDTH):
            to[at, k] = source[at, k]
