"""HSCVFNT as published (Yang et al. 2018): tasks over batches of targets."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from grnray.data.arrays import Array, Arrays, row_means
from grnray.data.method_result import MethodResult
from grnray.data.records import flattened, gathered, restored
from grnray.data.study import Observations
from grnray.dynamics.scales import UnitRange
from grnray.dynamics.steady_state import Relaxation, SteadyState, relax
from grnray.methods.hscvfnt.paper.neurons import ACTIVATIONS, SHAPE_FLOOR, values_of
from grnray.methods.hscvfnt.paper.task import fit_targets
from grnray.methods.hscvfnt.tree import EMPTY
from grnray.methods.method import Effort, Method
from grnray.runtime.work import Runner
from grnray.settings import Settings

BATCHES = 32
"""Enough batches to keep a laptop's cores evenly busy, and the most targets in one."""


class StoredTrees(NamedTuple):
    """One tree for each target. Its leaves are genes."""

    nodes: Array
    parameters: Array
    targets: Array
    unit: UnitRange
    mean: Array
    """[gene]: where the relaxation starts."""
    activation: int
    shape_floor: float = SHAPE_FLOOR
    relaxation: Relaxation = Relaxation()


class PublishedTrees(Method):
    name, preset, kind = "hscvfnt", "paper", "published-trees"

    def effort(self, observations: Observations, settings: Settings) -> Effort:
        targets, points = len(observations.targets), observations.values.shape[1]
        scores = targets * len(observations.regulators) * (settings.max_lag + 1)
        return Effort(5e-4 * targets * points + 6e-9 * scores * points**2, 10_000 * targets)

    def infer(self, observations: Observations, settings: Settings, runner: Runner) -> MethodResult:
        targets, values = observations.targets, observations.values
        work = np.array_split(
            targets, max(min(len(targets), BATCHES), math.ceil(len(targets) / BATCHES))
        )
        trees = gathered(runner.map(self.name, fit_targets, [observations], work))
        errors = pd.DataFrame(trees.errors).mean().dropna()  # NaN where there was no search
        activation = ACTIVATIONS.index(settings.hscvfnt.activation)
        stored = StoredTrees(
            trees.nodes,
            trees.parameters,
            targets,
            UnitRange.of(values),
            row_means(values, 0.0),
            activation,
        )
        return MethodResult(
            ranking=pd.DataFrame(trees.edges._asdict()),
            kind=self.kind,
            ensemble=flattened(stored),
            courses=trees.fitted,
            convergence=pd.DataFrame({"step": errors.index + 1, "error": errors.to_numpy()}),
        )

    def respond(self, models: Arrays, held: dict[int, float]) -> SteadyState:
        """The trees know nothing beyond the measured range, so inputs and outputs are clipped."""
        trees: StoredTrees = restored(StoredTrees, models)
        (low, span), has_tree = trees.unit, trees.nodes[:, 0] != EMPTY
        nodes, parameters, targets = (part[has_tree] for part in trees[:3])

        def following(state: Array) -> Array:
            inputs = trees.unit.forward(state.T).clip(0, 1)
            outputs = values_of(nodes, parameters, inputs, trees.activation, trees.shape_floor)
            return low[targets] + span[targets] * outputs.T.clip(0, 1)

        return relax(following, trees.mean[None], targets, held, span, trees.relaxation)
