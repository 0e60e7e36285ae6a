"""The stages from matched cells to their column."""

from typing import Any, NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.data.cells import MatchedCells
from grnray.data.column import Column
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics.constants import REGULATORS_PER_GENE
from grnray.dynamics.edges import kept_pairs
from grnray.dynamics.hubs import compressed, usual_odds
from grnray.evidence.cells import effects, transport
from grnray.evidence.cells.constants import COURSE_WEIGHT, MOST_PIECES, STEPS_IN_A_PIECE
from grnray.evidence.source import Evidence, Given, Source
from grnray.runtime.work import Runner
from grnray.settings import Settings


class CellFit(NamedTuple):
    """[target, regulator]."""

    log_factor: Array
    sign: Array


class Cells(Source):
    name = "cells"

    def evidence(self, given: Given, runner: Runner) -> Evidence | None:
        if not (cells := given.cells):
            return None
        roles = effects.Roles(given.observations.regulators, given.observations.targets)
        effect = fit_effects(cells, roles, runner)
        measured: Any = ~np.isnan(given.observations.values[roles.regulators]).all(axis=1)
        possible = (roles.regulators[:, None] != roles.targets) & measured[:, None]
        rivals = effects.rivals(effect * possible, roles, cells.ordered)
        log_factor = effects.log_factors(effect, rivals, possible, len(cells.used))
        if not cells.ordered:  # the edge is as likely to run the other way: keep its odds under 1
            log_factor = -np.logaddexp(-log_factor, np.log(REGULATORS_PER_GENE / len(effect)))
        fit = CellFit(log_factor.T.astype(np.float32), np.sign(effect.T).astype(np.int8))
        column = self.whole_column(given, fit, runner)
        return Evidence(column, dynamics_weight=COURSE_WEIGHT * cells.ordered)

    @staticmethod
    def column(
        observations: Observations, fit: CellFit, settings: Settings, genes: Array
    ) -> Column:
        rows, usual = observations.targets.searchsorted(genes), usual_odds(fit.sign.shape[1])
        log_factor = compressed(usual + fit.log_factor[rows]) - usual
        return Column.of(log_factor, kept_pairs(observations, settings), sign=fit.sign[rows])


def fit_effects(cells: MatchedCells, roles: effects.Roles, runner: Runner) -> Array:
    """[regulator, target]."""
    steps, count = np.arange(len(cells.weights)), len(cells.used)
    if not cells.ordered:
        work = np.array_split(cells.used, min(MOST_PIECES, count))
        parts = runner.map("cells-moments", effects.simultaneous_moments, [cells, roles], work)
        return effects.simultaneous(gathered(parts).sums, roles, count)
    if not len(steps):
        return np.zeros((len(roles.regulators), len(roles.targets)))
    shared = [
        cells,
        roles,
        effects.Drift(transport.drift(cells.states, map(cells.step, steps.tolist()))),
    ]
    work = np.array_split(steps, min(MOST_PIECES, -(-len(steps) // STEPS_IN_A_PIECE)))
    moments = gathered(runner.map("cells-moments", effects.lagged_moments, shared, work))
    return effects.lagged(moments, count)
