"""The measures of Liu et al. (2019). A map is [regulator, target], and all its weights count."""

import numpy as np
import pandas as pd
from scipy.special import expit

from grnray.data.arrays import Array
from grnray.data.result import Result
from grnray.data.study import Observations
from grnray.methods.fcm.constants import EDGE_WEIGHT, STEEPNESS
from grnray.methods.fcm.paper import ensemble
from grnray.methods.fcm.paper.scaling import state_range
from grnray.methods.fcm.paper.stored import KIND
from grnray.settings.fcm import FcmSettings

_NEW_STARTS = 10
_STARTS_SEED = 20190101  # every map of one size is tried on the same starts


def density(weights: Array) -> float:
    """The share of weights that are edges."""
    return float(np.mean(np.abs(weights) >= EDGE_WEIGHT))


def model_error(true: Array, learned: Array) -> float:
    """The mean absolute difference of the weights."""
    return float(np.mean(np.abs(true - learned)))


def ss_mean(true: Array, learned: Array) -> float:
    """The harmonic mean of the shares of edges and of absent edges that were learned as such."""
    real, found = np.abs(true) >= EDGE_WEIGHT, np.abs(learned) >= EDGE_WEIGHT
    a, b = (np.mean(right) if len(right) else 1.0 for right in (found[real], ~found[~real]))
    return float(2 * a * b / (a + b)) if a + b else 0.0


def out_of_sample_error(true: Array, learned: Array, length: int) -> float:
    """The mean absolute difference of both maps' free runs of `length` points from new starts."""
    starts = np.random.default_rng(_STARTS_SEED).random((_NEW_STARTS, len(true)))
    real, ours, total = starts, starts, 0.0
    for _ in range(length - 1):
        real, ours = expit(STEEPNESS * real @ true), expit(STEEPNESS * ours @ learned)
        total += np.mean(np.abs(real - ours))
    return float(total / (length - 1))


def data_error(fitted: Array, observations: Observations) -> float:
    """The mean squared error of fitted courses, on the paper's scale of [0, 1]."""
    _, span = state_range(observations.values)
    targets = observations.targets
    misses = (fitted - observations.values[targets]) / span[targets, None]
    misses[:, [series.start for series in observations.series()]] = np.nan
    return float(np.nanmean(misses**2))


def measures(network: Result, truth: pd.DataFrame, true_map: bool) -> dict[str, float]:
    """Score a run's map against `truth`, as `read_edges` returns it. Empty without a map.

    `true_map` says that the data came from a map with the weights of `truth`.
    """
    result = network.methods.get("fcm")
    if result is None or result.weights is None:
        return {}
    true = _true_weights(network, truth, true_map)
    learned = np.zeros_like(true)
    learned[result.weights["regulator"], result.weights["target"]] = result.weights["weight"]
    return _score(true, learned, result.fitted, network.study.observations, true_map)


def combinations(network: Result, truth: pd.DataFrame, true_map: bool) -> pd.DataFrame:
    """Score each way of turning the run's one front into a map. Empty without such a front.

    The rows `members ...` describe the maps of the run's own ensemble, one measure at a time.
    """
    result = network.methods.get("fcm")
    if result is None or result.kind != KIND:
        return pd.DataFrame()
    from grnray.methods.fcm.paper.result import fit  # compiles, which `evaluate` must not

    observations, true = network.study.observations, _true_weights(network, truth, true_map)
    maps, errors, parts = (result.models[name] for name in ("maps", "errors", "parts"))

    def score(weights: Array) -> dict[str, float]:
        learned = np.zeros_like(true)
        learned[np.ix_(observations.regulators, observations.targets)] = weights
        return _score(true, learned, fit(weights, observations)[1], observations, true_map)

    ways = {
        "best": FcmSettings(ensemble="best"),
        "weighted 30%": FcmSettings(ensemble="weighted"),
        **{
            f"average {percent}%": FcmSettings(ensemble="average", share=percent / 100)
            for percent in range(10, 101, 10)
        },
    }
    rows = {
        name: score(ensemble.combine(maps, ensemble.shares(maps, errors, way)))
        for name, way in ways.items()
    }
    members = pd.DataFrame([score(member) for member in maps[parts > 0]])
    for name in ("min", "mean", "max"):
        rows[f"members {name}"] = {
            str(column): value for column, value in members.agg(name).items()
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("combination").reset_index()


def _true_weights(network: Result, truth: pd.DataFrame, true_map: bool) -> Array:
    """A square map of the study's genes, then any genes that were set aside. Edges alone are 1."""
    genes = pd.Index([*network.study.genes, *truth["regulator"], *truth["target"]]).unique()
    edges = truth[truth["present"]]
    weights = np.zeros((len(genes), len(genes)))
    places = tuple(genes.get_indexer(pd.Index(edges[end])) for end in ("regulator", "target"))
    weights[places] = edges["weight"] if true_map else 1
    return weights


def _score(
    true: Array, learned: Array, fitted: Array, observations: Observations, true_map: bool
) -> dict[str, float]:
    scores = {
        "data_error": data_error(fitted, observations),
        "density": density(learned),
        "map_ss_mean": ss_mean(true, learned),
    }
    if true_map:
        length = max(series.stop - series.start for series in observations.series())
        scores["model_error"] = model_error(true, learned)
        scores["out_of_sample_error"] = out_of_sample_error(true, learned, length)
    return scores
