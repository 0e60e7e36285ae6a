"""Evaluating complex-valued flexible neural trees, in float32 with real and imaginary parts apart.

A neuron computes f(w0 + sum of w_j z_j) over its children. A node holds the weight w of the link
to its parent, so a subtree keeps its weights when it moves. A tree's value is the root's Re(w f).
"""

import math
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.methods.hscvfnt.tree import arity, subtree_end
from grnray.runtime.jit.arithmetic import fma
from grnray.runtime.jit.compiled import kernel
from grnray.runtime.jit.elementary import exp
from grnray.runtime.jit.vectors import dot

ACTIVATIONS = ("elliot", "gaussian", "sigmoid")
ELLIOT, GAUSSIAN, SIGMOID = range(3)

WIDTH = 6
"""Parameters of a node. A leaf uses only its weight."""
WEIGHT_RE, WEIGHT_IM, THRESHOLD_RE, THRESHOLD_IM, SHAPE_A, SHAPE_R = range(WIDTH)
SHAPE_FLOOR = 0.1
"""Elliot's a and r, and the Gaussian's sigma, are this plus the size of their parameter."""


class Problem(NamedTuple):
    """What trees are evaluated on, with room for their work."""

    signals: Array
    """[input or node, real or imaginary, point]: the inputs, then the output of each node."""
    inputs: int
    activation: int
    observed: Array
    """[point]: what a tree's value should be."""
    shape_floor: float = SHAPE_FLOOR


def make_problem(inputs: Array, observed: Array, activation: int, capacity: int) -> Problem:
    """Encode real inputs, [input, point] in [0, 1], as exp(i pi x). A missing one becomes 0."""
    signals = np.zeros((len(inputs) + capacity, 2, inputs.shape[1]), np.float32)
    signals[: len(inputs), 0] = np.nan_to_num(np.cos(np.pi * inputs))
    signals[: len(inputs), 1] = np.nan_to_num(np.sin(np.pi * inputs))
    return Problem(signals, len(inputs), activation, observed.astype(np.float32))


def values_of(
    nodes: Array,
    parameters: Array,
    inputs: Array,
    activation: int,
    shape_floor: float = SHAPE_FLOOR,
) -> Array:
    """[tree, point]: the values of a population on real `inputs` [input, point]."""
    problem = make_problem(inputs, np.zeros(inputs.shape[1]), activation, nodes.shape[1])
    return predict(nodes, parameters, problem._replace(shape_floor=shape_floor))


@kernel
def predict(nodes: Array, parameters: Array, problem: Problem) -> Array:
    """[tree, point]: the values of a population."""
    values = np.empty((len(nodes), problem.signals.shape[2]), np.float32)
    for tree in range(len(nodes)):
        rmse(nodes[tree], parameters[tree], problem)
        for point in range(values.shape[1]):
            values[tree, point] = problem.signals[problem.inputs, 0, point]
    return values


@kernel
def errors(nodes: Array, parameters: Array, problem: Problem) -> Array:
    """[tree]: the RMSE of a population."""
    result = np.empty(len(nodes))
    for tree in range(len(nodes)):
        result[tree] = rmse(nodes[tree], parameters[tree], problem)
    return result


@kernel
def rmse(nodes: Array, parameters: Array, problem: Problem) -> float:
    """The RMSE of one tree. Its value is left in the real part of its root's signal."""
    signals, root, activation, observed, shape_floor = problem
    points = signals.shape[2]
    for at in range(subtree_end(nodes, 0) - 1, -1, -1):
        if nodes[at] >= 0:
            continue
        net, child = root + at, at + 1
        re, im = np.float32(parameters[at, THRESHOLD_RE]), np.float32(parameters[at, THRESHOLD_IM])
        for point in range(points):
            signals[net, 0, point], signals[net, 1, point] = re, im
        for _ in range(arity(nodes[at])):
            source = nodes[child] if nodes[child] >= 0 else root + child
            re = np.float32(parameters[child, WEIGHT_RE])
            im = np.float32(parameters[child, WEIGHT_IM])
            for point in range(points):
                x, y = signals[source, 0, point], signals[source, 1, point]
                signals[net, 0, point] = fma(re, x, fma(-im, y, signals[net, 0, point]))
                signals[net, 1, point] = fma(re, y, fma(im, x, signals[net, 1, point]))
            child = subtree_end(nodes, child)
        a = np.float32(shape_floor + abs(parameters[at, SHAPE_A]))
        r = np.float32(shape_floor + abs(parameters[at, SHAPE_R]))
        _activate(signals, net, activation, a, r)

    re, im = np.float32(parameters[0, WEIGHT_RE]), np.float32(parameters[0, WEIGHT_IM])
    misses = signals[root, 1]  # they take the place of the root's imaginary part
    for point in range(points):
        value = re * signals[root, 0, point] - im * misses[point]
        signals[root, 0, point], misses[point] = value, value - observed[point]
    return math.sqrt(dot(misses, misses) / points)


@kernel
def _activate(signals: Array, net: int, activation: int, a: np.float32, r: np.float32) -> None:
    one = np.float32(1)
    if activation == ELLIOT:
        for point in range(signals.shape[2]):
            x, y = signals[net, 0, point], signals[net, 1, point]
            scale = r / (a * r + np.sqrt(x * x + y * y))
            signals[net, 0, point], signals[net, 1, point] = x * scale, y * scale
    elif activation == GAUSSIAN:  # its centre is part of the threshold, and its sigma is a
        for point in range(signals.shape[2]):
            x, y = signals[net, 0, point], signals[net, 1, point]
            signals[net, 0, point] = exp(fma(x, x, y * y) * (-one / (a * a)))
            signals[net, 1, point] = 0
    else:
        for part in range(2):
            for point in range(signals.shape[2]):
                signals[net, part, point] = one / (one + exp(-signals[net, part, point]))
