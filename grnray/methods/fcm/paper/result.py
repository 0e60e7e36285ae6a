"""What the last front says about the network."""

import numpy as np
import pandas as pd

from grnray.data.arrays import Array, row_means
from grnray.data.method_result import MethodResult
from grnray.data.records import flattened
from grnray.data.study import Observations
from grnray.methods.fcm.constants import EDGE_WEIGHT
from grnray.methods.fcm.paper import ensemble, genome
from grnray.methods.fcm.paper.courses import arrange
from grnray.methods.fcm.paper.free_run import data_error, new_states
from grnray.methods.fcm.paper.islands import Front
from grnray.methods.fcm.paper.scaling import MIDDLE, state_range
from grnray.methods.fcm.paper.stored import KIND, StoredMaps
from grnray.settings.fcm import FcmSettings


def describe(front: Front, observations: Observations, settings: FcmSettings) -> MethodResult:
    """Combine the front into one map. An edge's confidence is the magnitude of its weight."""
    parts = ensemble.shares(front.maps, front.errors, settings)
    weights = ensemble.combine(front.maps, parts)
    error, fitted = fit(weights, observations)
    rows, columns = np.nonzero(weights)
    links = pd.DataFrame(
        {
            "regulator": observations.regulators[rows],
            "target": observations.targets[columns],
            "weight": weights[rows, columns].astype(float),
        }
    )
    between = links[links["regulator"] != links["target"]].reset_index(drop=True)
    unit, roles = state_range(observations.values), (observations.regulators, observations.targets)
    start = row_means(unit.forward(observations.values), MIDDLE)
    stored = StoredMaps(front.maps, front.errors, parts, *roles, unit, start)
    return MethodResult(
        ranking=between[["regulator", "target"]].assign(
            confidence=between["weight"].abs(),
            sign=np.sign(between["weight"]).astype(int),
            lag=observations.median_step(),
            selected=between["weight"].abs() >= EDGE_WEIGHT,
        ),
        kind=KIND,
        ensemble=flattened(stored),
        courses=fitted,
        convergence=pd.DataFrame({"step": front.evaluations, "error": front.lowest}),
        fronts=pd.DataFrame(
            {"target": -1, "error": front.errors, settings.objective: front.second}
        ),
        weights=links,
        estimates={
            "evaluations": int(front.evaluations[-1]),
            "front_size": len(parts),
            "ensemble_size": int(np.count_nonzero(parts)),
            "data_error": error,
            "density": float(np.mean(np.abs(weights) >= EDGE_WEIGHT)),
            "rescaled": bool(unit.low.any() or (unit.span != 1).any()),
        },
    )


def fit(weights: Array, observations: Observations) -> tuple[float, Array]:
    """A map's Data Error, and its free run as `MethodResult.fitted`."""
    courses, targets = arrange(observations), observations.targets
    states = new_states(courses)
    error = data_error(genome.encode(weights[None])[0], courses, states)
    computed = np.where(np.isnan(courses.given), states, np.nan)[..., : len(targets)]
    later = courses.points >= 0
    later[courses.bounds[:-1]] = False
    run = np.full((len(targets), observations.values.shape[1]), np.nan)
    run[:, courses.points[later]] = computed[later].T
    low, span = state_range(observations.values)
    return error, (low[targets, None] + span[targets, None] * run).astype(np.float32)
