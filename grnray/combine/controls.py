"""Check the dynamics against negative controls: decoys, and hidden common causes."""

from typing import Any, NamedTuple

import numpy as np

from grnray.combine import common_causes
from grnray.combine.alike import leaders
from grnray.combine.calibration import Calibration
from grnray.combine.constants import LEAST_WEIGHT, MISSED_POWER, SURE, VOUCHING_EDGES
from grnray.combine.decoy_fdr import against_decoys
from grnray.data.arrays import Array
from grnray.data.column import Column
from grnray.dynamics import timeline
from grnray.dynamics.constants import SAMPLED_GENES
from grnray.dynamics.hubs import usual_odds
from grnray.evidence.source import Doubts, Given
from grnray.runtime.work import Runner


class Controls(NamedTuple):
    calibration: Calibration
    estimates: dict[str, Any]
    doubts: Doubts = Doubts()
    dynamics_weight: float = 1.0


def run_controls(given: Given, runner: Runner) -> Controls:
    observations, fitted = given.observations, given.fitted
    assert fitted
    calibration = Calibration.none(len(observations.regulators))
    if not fitted.screen:
        return Controls(calibration, {"against": None})
    samples = fitted.hyper.sample_weight * len(observations.times)
    spiked = np.flatnonzero(timeline.has_lone_spike(observations.values))
    calibration = calibration._replace(samples=samples, spiked=spiked)
    if given.cells:  # they bring their own null, and decoys would judge only their mean
        return Controls(calibration, {"against": "cells"})
    calibration = calibration._replace(leader=leaders(observations, samples))
    curve, counts = against_decoys(observations, fitted, calibration, given.settings, runner)
    shared = observations, fitted.dynamics, fitted.lists
    causes = common_causes.of_targets("common-causes", *shared, runner)
    left = float(np.clip(curve.of(np.array(SURE)) / usual_odds(len(calibration.leader)), 0, 1))
    unresolved, weight = max(left, 1 - curve.ceiling), 1 - (1 - LEAST_WEIGHT) * left
    # Within one sample a level can't be told from a drive, so neither can a cause from an edge.
    causes = causes._replace(value=(1 - unresolved * fitted.hyper.lag_shares[0]) * causes.value)
    if fitted.hidden:
        causes = common_causes.with_hidden(causes, observations, fitted.hidden, fitted.screen)
    vouched = max(counts["regulator_edges"] - counts["decoy_edges"], 0)
    return Controls(
        calibration._replace(curve=curve, causes=causes),
        counts,
        Doubts(unresolved, 1 / (1 + vouched / VOUCHING_EDGES)),
        weight,
    )


def missed_shares(given: Given, calibration: Calibration, columns: list[Column]) -> Array:
    """`Doubts.missed`, for the screen and on a sample of the targets.

    A regulator has the share of all, or its own if higher, as when a treatment absorbs a knockout.
    """
    observations, screened = given.observations, given.fitted and given.fitted.screen
    count = len(observations.regulators)
    if not (columns and screened):
        return np.ones(count)
    likely = np.any([one.value.max(axis=1, initial=0) > -usual_odds(count) for one in columns], 0)
    rows = timeline.evenly(np.flatnonzero(likely), SAMPLED_GENES)
    probable = sum(one.rows(rows).dense(count) for one in columns) > -usual_odds(count)
    genes = observations.targets[rows]
    found = calibration.log_odds(observations, genes, screened.column.rows(rows), screened.hubs)
    missed, tried = np.sum(probable & (found < 0), axis=0), np.sum(probable, axis=0)
    share = float((missed.sum() + 1) / (tried.sum() + 1))
    return np.maximum((missed + share) / (tried + 1), share) ** MISSED_POWER
