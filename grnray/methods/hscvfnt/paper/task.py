"""HSCVFNT as published, for a batch of targets: screen, delay, and evolve a tree for each."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array, stream
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics.scales import UnitRange
from grnray.methods.hscvfnt.paper.delays import delayed, usable_lags
from grnray.methods.hscvfnt.paper.evolve import evolve
from grnray.methods.hscvfnt.paper.neurons import ACTIVATIONS, WIDTH, make_problem, values_of
from grnray.methods.hscvfnt.paper.screen import screen
from grnray.methods.hscvfnt.tree import EMPTY
from grnray.settings import Settings

NUDGE = 0.02
"""The step, as a share of a regulator's range, over which its effect's sign is measured."""


class Edges(NamedTuple):
    """The columns of `MethodResult.edges`."""

    regulator: Array
    target: Array
    confidence: Array
    sign: Array
    lag: Array
    selected: Array


class FittedTrees(NamedTuple):
    """All but the edges have the target as their first axis."""

    edges: Edges
    nodes: Array
    parameters: Array
    fitted: Array
    errors: Array


def fit_targets(measured: Observations, settings: Settings, batch: Array) -> FittedTrees:
    """The task of the paper preset."""
    low, span = _ranges(measured, settings.hscvfnt.rescale)
    observations = replace(measured, values=(measured.values - low) / span)
    lags = usable_lags(observations, settings.hscvfnt.min_lag, settings.max_lag)
    past = delayed(observations, observations.regulators, lags)
    trees = gathered(
        _fit_target(observations, lags, past, settings, gene) for gene in batch.tolist()
    )
    return trees._replace(fitted=(low[batch] + span[batch] * trees.fitted).astype(np.float32))


def _ranges(observations: Observations, rescale: str) -> Array:
    """[2, gene, point]: the value that becomes 0, and the difference that becomes 1."""
    values = observations.values
    ranges = np.repeat(np.array(UnitRange.of(values))[..., None], values.shape[1], axis=2)
    if rescale == "series":
        for series in observations.series():
            ranges[..., series] = np.array(UnitRange.of(values[:, series]))[..., None]
    return ranges


def _fit_target(
    observations: Observations, lags: Array, past: Array, settings: Settings, target: int
) -> FittedTrees:
    own = settings.hscvfnt
    others = observations.regulators != target
    regulators, past = observations.regulators[others], past[:, others]
    course = np.where(observations.forced(target), np.nan, observations.values[target])

    screened = screen(past, course, own)
    candidates = screened.order[: own.candidates]
    inputs = past[screened.lag[candidates], candidates]
    points = _usable_points(inputs, course)

    nodes, parameters = np.full(own.max_nodes, EMPTY), np.zeros((own.max_nodes, WIDTH))
    fitted, history = np.full(len(course), np.nan, np.float32), np.full(own.generations, np.nan)
    sign, selected = np.sign(screened.correlation), np.zeros(len(regulators), bool)
    if points.any():
        inputs, activation = inputs[:, points], ACTIVATIONS.index(own.activation)
        problem = make_problem(inputs, course[points], activation, own.max_nodes)
        nodes, parameters, history = evolve(problem, own, stream(settings.seed, target))
        fitted[points] = values_of(nodes[None], parameters[None], inputs, activation)[0]
        for leaf in np.unique(nodes[nodes >= 0]):
            nudge = NUDGE * (np.arange(len(inputs)) == leaf)[:, None]
            up = values_of(nodes[None], parameters[None], inputs + nudge, activation)
            down = values_of(nodes[None], parameters[None], inputs - nudge, activation)
            sign[candidates[leaf]], selected[candidates[leaf]] = np.sign((up - down).sum()), True
        nodes[nodes >= 0] = regulators[candidates[nodes[nodes >= 0]]]

    # Targets have much the same standings, so twice an even share holds all that can be written.
    kept = screened.order[
        : own.candidates + 2 * settings.max_edges // len(observations.targets) + 1
    ]
    edges = Edges(
        regulator=regulators[kept],
        target=np.full(len(kept), target),
        confidence=(screened.standing[kept] + np.isin(kept, candidates) + selected[kept]) / 3,
        sign=sign[kept].astype(np.int8),
        lag=lags[screened.lag[kept]] * observations.median_step(),
        selected=selected[kept],
    )
    return FittedTrees(edges, nodes[None], parameters[None], fitted[None], history[None])


def _usable_points(inputs: Array, observed: Array) -> Array:
    """Where the target and all candidates are known; or any of them, if that leaves under half."""
    some = ~np.isnan(observed) & ~np.isnan(inputs).all(axis=0)
    complete = some & ~np.isnan(inputs).any(axis=0)
    points = complete if 2 * complete.sum() >= some.sum() else some
    varies = points.any() and np.ptp(observed[points]) > 0
    return np.asarray(points & varies)
