"""Targets that are not worth a search keep the screen's Bayes factors and its linear model."""

import numpy as np

from grnray.data.arrays import Array
from grnray.data.column import Column
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics.constants import LINEAR_ROOT, MEMBERS
from grnray.dynamics.features import NO_INPUT, columns
from grnray.dynamics.fit.fitted import Fitted
from grnray.dynamics.fit.screen import ShortLists
from grnray.dynamics.regression import Model, Noise, batches
from grnray.dynamics.shared import Dynamics
from grnray.methods.encoded import Modelled
from grnray.methods.findings import Targets, Unsearched
from grnray.methods.registry import methods_of
from grnray.methods.stored import Members
from grnray.runtime.work import Runner
from grnray.settings import Settings


def as_screened(observations: Observations, fitted: Fitted, runner: Runner) -> Unsearched | None:
    """None if every target is searched."""
    genes = observations.targets[~fitted.lists.searched]
    if not (len(genes) and fitted.screen):
        return None
    shared = [observations, fitted.dynamics, fitted.lists, fitted.screen.column]
    return gathered(runner.map("unsearched", linear_models, shared, batches(genes)))


def linear_models(
    observations: Observations,
    dynamics: Dynamics,
    lists: ShortLists,
    screened: Column,
    settings: Settings,
    genes: Array,
) -> Unsearched:
    """A task."""
    model, rows = Model(observations, dynamics), observations.targets.searchsorted(genes)
    members, fitted, spans = [], [], []
    for gene, row in zip(genes.tolist(), rows, strict=True):
        target, noise = model.target(gene), Noise(*lists.noise[row].tolist())
        seed, weights = lists.seed[row], lists.seed_weights[row]
        inputs = columns(model.features_for(target), seed[seed != NO_INPUT])
        drive = weights[0] + weights[1 : len(inputs) + 1] @ inputs
        copies = (np.tile(one, (MEMBERS, 1)) for one in (seed, weights))
        members.append(Members.of_one(target, noise, *copies))
        fitted.append(model.free_run(target, noise, drive))
        spans.append(LINEAR_ROOT * model.output_range(target))
    column = screened.rows(rows)
    hubs = np.sum([model.hub_table(one) for one in column.dense(model.regulators)], axis=0)
    linear, levels = gathered(members), (np.array(spans), np.array(fitted, np.float32))
    encoded = {
        method.name: Modelled(method.from_rows(linear), *levels).encoded(observations, genes)
        for method in methods_of(settings)
    }
    return Unsearched(Targets(hubs, genes, column), encoded)
