"""What the trees and the maps both report of a target, and how that becomes a `MethodResult`."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from grnray.data.arrays import Array
from grnray.data.column import Column
from grnray.data.method_result import MethodResult
from grnray.data.records import Summed, gathered
from grnray.data.study import Observations
from grnray.dynamics.edges import bayes_factors
from grnray.dynamics.ensemble import Ensemble, penalised_error, representatives
from grnray.dynamics.fit.screen import Start
from grnray.dynamics.hubs import Hubs
from grnray.dynamics.inclusion import Inclusion
from grnray.dynamics.likelihood import Fit
from grnray.dynamics.regression import Model
from grnray.evidence.source import Evidence, Given, Models
from grnray.methods.encoded import Encoded, Modelled
from grnray.methods.method import Effort, Method
from grnray.methods.row import saturated
from grnray.methods.stored import Members
from grnray.settings import Settings
from grnray.storage.arrow_files import named_file


class Targets(NamedTuple):
    """[target]: what every target gets, whether or not it is searched."""

    hubs: Summed
    genes: Array
    column: Column

    def with_others(self, others: Self) -> Self:
        """In the order of the genes."""
        hubs, genes, column = gathered([self, others])
        return type(self)(hubs, np.sort(genes), column.rows(np.argsort(genes)))


class Unsearched(NamedTuple):
    targets: Targets
    encoded: Mapping[str, Encoded]
    """By method, in its own form."""


class Findings(NamedTuple):
    """Of the targets that were searched."""

    targets: Targets
    errors: Array
    """[target, step of the search]."""
    evidence: Array
    modelled: Modelled | None
    encoded: Encoded | None = None
    """It takes the place of `modelled` once the shard is `finished`."""

    def finished(self, observations: Observations) -> Self:
        assert self.modelled
        encoded = self.modelled.encoded(observations, self.targets.genes)
        return self._replace(modelled=None, encoded=encoded)


class SearchResult(NamedTuple):
    """What a search has found for one target. Its scores are less the `noise_cost`."""

    ensemble: Ensemble
    inclusion: Inclusion
    evidence: float
    history: Array
    """The best score as the search went."""


def noise_cost(model: Model, start: Start) -> float:
    """What a score leaves out, since it is the same for all models under one filter."""
    return model.dynamics.sample_weight * start.regression.noise.log_determinant / 2


def log_evidence(model: Model, start: Start, scores: Array) -> float:
    """Of a target's data under a method: evidence times prior, summed over the models found."""
    return float(np.logaddexp.reduce(scores)) - noise_cost(model, start)


def of_target(
    model: Model,
    settings: Settings,
    start: Start,
    searched: SearchResult,
    fit: Fit,
    inputs: Array,
    span: Array,
) -> Findings:
    """`fit` is the best model's, and `inputs` [input, point] are what its weights belong to."""
    (ensemble, inclusion, evidence, history), target = searched, start.target
    factors = bayes_factors(model, target, start.codes, start.regression, inclusion, fit)
    members = representatives(ensemble.score)
    structure = ensemble.structure[members]
    codes = np.where(structure >= 0, np.append(start.codes, 0)[structure.clip(-1)], structure)
    drive = saturated(fit.weights[0] + fit.weights[1:] @ inputs, *span)
    return Findings(
        Targets(
            hubs=model.hub_table(factors.log_factor),
            genes=np.array([target.gene]),
            column=factors.column(model, target, settings),
        ),
        errors=penalised_error(history + noise_cost(model, start), start.regression)[None],
        evidence=np.array([evidence]),
        modelled=Modelled(
            members=Members.of_one(target, start.noise, codes, ensemble.weights[members]),
            output_range=span[None],
            fitted=model.free_run(target, start.noise, drive).astype(np.float32)[None],
        ),
    )


def evidence_of(
    findings: Findings, method: Method, given: Given, **tables: pd.DataFrame
) -> Evidence:
    """The result's `edges` stay empty until the combiner has calibrated the column."""
    assert findings.encoded and given.fitted
    every, encoded = findings.targets, findings.encoded
    if others := given.unsearched:
        every = every.with_others(others.targets)
        encoded = gathered([encoded, others.encoded[method.name]])
    hubs = Hubs.from_counts(every.hubs, given.settings.dynamics.hub_strength)
    errors = findings.errors.mean(axis=0)
    result = MethodResult(
        ranking=pd.DataFrame(),
        kind=method.kind,
        ensemble=encoded.models_file(method.kind, given.observations, given.fitted.dynamics),
        courses=named_file({"fitted": encoded.fitted}),
        convergence=pd.DataFrame({"step": np.arange(1, len(errors) + 1), "error": errors}),
        estimates={
            "hub_strength": hubs.strength,
            "searched": len(findings.evidence),
            "log_evidence": float(findings.evidence.mean()),
        },
        evidence=findings.evidence,
        **tables,
    )
    return Evidence(every.column, models=Models(result, hubs))


def search_effort(observations: Observations, children: int) -> Effort:
    """Of a search that fits so many models for each target."""
    targets, regulators = len(observations.targets), len(observations.regulators)
    points = observations.values.shape[1]
    seconds = targets * (children * (1.8e-5 + 1.55e-7 * points) + 4.5e-8 * regulators * points)
    return Effort(seconds, 20_000 * targets + 150 * regulators * points)
