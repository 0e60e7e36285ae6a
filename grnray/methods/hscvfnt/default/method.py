"""HSCVFNT in the default preset: tasks evolve trees for batches of targets."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grnray.data.arrays import Array, Arrays, stream
from grnray.data.records import gathered, restored
from grnray.data.study import Observations
from grnray.dynamics.constants import NOISE_FLOOR, SPARE_NODES, Stream
from grnray.dynamics.courses import Courses, Messages
from grnray.dynamics.ensemble import Ensemble, empty_ensemble
from grnray.dynamics.fit.screen import ShortLists, Start
from grnray.dynamics.regression import Model, batches
from grnray.dynamics.shared import Dynamics
from grnray.evidence.source import Consensus, Evidence, Given
from grnray.methods import findings
from grnray.methods.hscvfnt.default import neurons, search
from grnray.methods.hscvfnt.default.posterior import Logic, inclusion_of, logic_of
from grnray.methods.hscvfnt.default.stored import ElliotTrees, StoredTrees
from grnray.methods.hscvfnt.tree import EMPTY, neuron
from grnray.methods.method import Effort, Method
from grnray.methods.plain.model import model_of
from grnray.methods.stored import Drive, Members, StoredNetwork
from grnray.runtime.jit.kernel_cache import is_cached
from grnray.runtime.work import Runner
from grnray.settings import Settings


class Trees(Method):
    name, preset, kind, needs_fit = "hscvfnt", "default", "trees", True

    def compiled(self) -> bool:
        return is_cached(search.evolve)

    def effort(self, observations: Observations, settings: Settings) -> Effort:
        children = settings.hscvfnt.population * settings.hscvfnt.generations
        return findings.search_effort(observations, children)

    def evidence(self, given: Given, runner: Runner) -> Evidence:
        assert given.fitted
        observations, dynamics = given.observations, given.fitted.dynamics
        shared = [observations, dynamics, given.fitted.lists, given.consensus]
        work = batches(observations.targets[given.fitted.lists.searched])
        common, gates = gathered(runner.map(self.name, fit_targets, shared, work))
        return findings.evidence_of(common, self, given, logic=pd.DataFrame(gates._asdict()))

    def from_rows(self, rows: Members) -> Members:
        """Each row as a root over its inputs."""
        *shape, inputs = rows.structure.shape
        nodes = np.full((*shape, inputs + SPARE_NODES), EMPTY, rows.structure.dtype)
        nodes[..., 0], nodes[..., 1 : inputs + 1] = (
            EMPTY - (rows.structure >= 0).sum(axis=2),
            rows.structure,
        )
        weights = np.zeros((*shape, 2 * nodes.shape[2]), rows.weights.dtype)
        weights[..., : 2 * inputs + 2 : 2] = rows.weights
        return rows._replace(structure=nodes, weights=weights)

    def stored_network(self, models: Arrays) -> tuple[StoredNetwork, Drive]:
        trees = restored(ElliotTrees if "phase" in models else StoredTrees, models)
        return trees.network, trees.drives


class TreeFindings(NamedTuple):
    common: findings.Findings
    logic: Logic


def fit_targets(
    observations: Observations,
    dynamics: Dynamics,
    lists: ShortLists,
    consensus: Consensus | None,
    settings: Settings,
    genes: Array,
) -> TreeFindings:
    """The task."""
    model = model_of(observations, dynamics)
    nothing = Messages.none(len(model.step))
    courses = Courses(model, *(consensus or Consensus(nothing.sent, nothing)))
    starts = (lists.start(courses.read_by(gene), gene, NOISE_FLOOR) for gene in genes.tolist())
    common, logic = gathered(_fit_target(model, settings, start) for start in starts)
    return TreeFindings(common.finished(observations), logic)


def _fit_target(model: Model, settings: Settings, start: Start) -> TreeFindings:
    regression, wanted = start.regression, settings.hscvfnt
    gates = neurons.gates_of(model, start, wanted.gates, neurons.root_span(model, start))
    founders, history = _founders(model, settings, start), np.empty(wanted.generations)
    trees = empty_ensemble(wanted.population, len(founders.structure.T), len(founders.weights.T))
    rng = stream(settings.seed, Stream.TREES, start.target.gene)
    search.evolve(regression, gates, founders, trees, history, rng)
    searched = findings.SearchResult(
        trees,
        inclusion_of(model, start, gates, trees, rng),
        findings.log_evidence(model, start, trees.score),
        history - findings.noise_cost(model, start),
    )
    nodes, weights = trees.structure[trees.score.argmax()], trees.weights[trees.score.argmax()]
    fit = neurons.fit_tree(regression, gates, nodes, weights)
    children = neurons.terms(regression, gates, nodes, weights)[1]
    common = findings.of_target(model, settings, start, searched, fit, children, gates.span)
    return TreeFindings(common, logic_of(model, start, trees))


def _founders(model: Model, settings: Settings, start: Start) -> Ensemble:
    """A root alone and, with seeding, a root over the inputs of the screen's linear model."""
    length, leaves = model.capacity + SPARE_NODES, len(start.seed)
    founders = empty_ensemble(2, length, 2 * length)
    if settings.dynamics.seeding:
        founders.structure[1, : leaves + 1] = neuron(leaves), *start.seed
        founders.weights[1, : 2 * leaves + 2 : 2] = start.seed_weights
    return founders
