"""A whole method, as small as one can be: each gene follows the gene that best foretells it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grnray.data.arrays import Array
from grnray.data.method_result import MethodResult
from grnray.data.records import flattened, gathered, restored
from grnray.data.study import Observations
from grnray.dynamics.regression import batches
from grnray.dynamics.steady_state import Relaxation, relax
from grnray.methods.method import Effort, Method


class Lines(NamedTuple):
    """[target]."""

    target: Array
    regulator: Array
    slope: Array
    intercept: Array
    correlation: Array


class StoredLines(NamedTuple):
    lines: Lines
    rest: Array
    relaxation: Relaxation = Relaxation()


def fit_lines(observations: Observations, settings, genes) -> Lines:
    """The task. Its annotations say how its records are unpacked."""
    values = observations.values
    later = np.setdiff1d(np.arange(values.shape[1]), observations.starts)

    def of_gene(gene):
        others, course = np.setdiff1d(observations.regulators, gene), values[gene, later]
        each = np.corrcoef(course, values[others][:, later - 1])[0, 1:]
        best = np.abs(each).argmax()
        line = np.polyfit(values[others[best], later - 1], course, 1)
        return Lines(*(np.array([one]) for one in (gene, others[best], *line, each[best])))

    return gathered(map(of_gene, genes))


class Correlation(Method):
    name, preset, kind = "correlation", "paper", "lines"

    def effort(self, observations, settings):
        return Effort(1e-8 * len(observations.targets) * observations.values.size, 0)

    def infer(self, observations, settings, runner):
        work, values = batches(observations.targets), observations.values
        lines = gathered(runner.map(self.name, fit_lines, [observations], work))
        courses = (lines.intercept + lines.slope * np.roll(values[lines.regulator], 1, 1).T).T
        courses[:, observations.starts[:-1]] = np.nan
        edges = {
            "regulator": lines.regulator,
            "target": lines.target,
            "confidence": lines.correlation**2,
            "sign": np.sign(lines.slope).astype(int),
            "lag": observations.median_step(),
            "selected": lines.correlation**2 > 0.5,
        }
        return MethodResult(
            ranking=pd.DataFrame(edges),
            kind=self.kind,
            ensemble=flattened(StoredLines(lines, values.mean(axis=1))),
            courses=courses.astype(np.float32),
            convergence=pd.DataFrame({"step": [1], "error": 1 - edges["confidence"].mean()}),
        )

    def respond(self, models, held):
        lines, rest, relaxation = restored(StoredLines, models)

        def drive(state):
            return lines.intercept + lines.slope * state[:, lines.regulator]

        return relax(drive, rest[None], lines.target, held, np.abs(rest), relaxation)
