"""The stages that turn the model's odds into confidences that hold on these data."""

from dataclasses import replace
from typing import Any

import numpy as np

from grnray.combine import common_causes
from grnray.combine.alike import leaders
from grnray.combine.decoy_fdr import against_decoys
from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.data.wording import count
from grnray.dynamics import timeline
from grnray.dynamics.calibration import Calibration, Curve, PairChances
from grnray.dynamics.fit.fitted import Fitted
from grnray.evidence.correlation import exclusive_pairs
from grnray.runtime.work import Runner
from grnray.settings import Settings


def calibrate(
    observations: Observations, fitted: Fitted, settings: Settings, runner: Runner
) -> Fitted:
    """Add what `edge_table` needs, and say what the confidences were checked against."""
    dynamics, hyper = fitted.dynamics, fitted.hyper
    if hyper is None or fitted.sampled is None:
        return _noted(
            fitted, {"against": None}, "The confidences are those of the map's own posterior."
        )
    if dynamics.prior and dynamics.prior.is_learned:
        edges = fitted.estimates["prior"]["tested_edges"]
        note = (
            f"The confidences were checked against {count(edges, 'edge')} of the prior, each "
            "left out in turn."
        )
        return _noted(fitted, {"against": "prior"}, note)
    samples, alone = (
        hyper.sample_weight * len(observations.times),
        np.arange(len(dynamics.regulator_odds)),
    )
    spiked = np.flatnonzero(timeline.has_lone_spike(observations.values))
    calibration = Calibration(Curve(), PairChances.none(), samples, alone, spiked)
    if observations.covariation:
        # Cells bring their own null, in `cells.effects`. The rest would judge only their mean.
        note = "The confidences say how far an effect among the cells stands out from all others."
        return _noted(_with(fitted, calibration), {"against": "cells"}, note)
    calibration = calibration._replace(leader=leaders(observations, samples))
    curve, estimates = against_decoys(
        observations, hyper, fitted.sampled, calibration, settings, runner
    )
    causes = common_causes.of_targets("common-causes", observations, dynamics, fitted.lists, runner)
    calibration = calibration._replace(curve=curve, causes=causes)
    # Within one sample a level can't be told from a drive, and only likeness is left to go by.
    unresolved = 2 * (1 - curve.ceiling)
    if unresolved and hyper.lag_shares[0] and estimates["against"] == "genes":
        exclusive = exclusive_pairs(observations, runner)
        calibration = calibration._replace(
            causes=causes.times(1 - unresolved), exclusive=exclusive.times(unresolved)
        )
        estimates["exclusive_edges"] = int(np.sum(calibration.exclusive.chance > 0.5))
    fitted = replace(_with(fitted, calibration), alike=_groups(observations, calibration.leader))
    return _noted(fitted, estimates, _about_decoys(estimates))


def _about_decoys(estimates: dict[str, Any]) -> str:
    decoys = (
        "genes that are no regulators"
        if estimates["against"] == "genes"
        else "made to look like the regulators"
    )
    note = (
        f"The confidences were checked against {count(estimates['decoys'], 'decoy')}, {decoys}: in "
        f"a trial, regulators won {count(estimates['regulator_edges'], 'probable edge')}, and "
        f"decoys or hidden common causes {estimates['decoy_edges']:,}."
    )
    if exclusive := estimates.get("exclusive_edges"):
        note += (
            f" Instead, an edge is probable for {count(exclusive, 'gene')} far more like one "
            "regulator than any other, though a shared operon or promoter would look the same."
        )
    return note


def _groups(observations: Observations, leader: Array) -> list[Array]:
    shared = np.flatnonzero(np.bincount(leader) > 1)
    return [observations.regulators[leader == one] for one in shared]


def _with(fitted: Fitted, calibration: Calibration) -> Fitted:
    return replace(fitted, dynamics=replace(fitted.dynamics, calibration=calibration))


def _noted(fitted: Fitted, estimates: dict[str, Any], note: str) -> Fitted:
    return replace(
        fitted, estimates=fitted.estimates | {"calibration": estimates}, notes=[*fitted.notes, note]
    )
