"""Slow, obvious versions of the published FCM's parts, and data to try them on."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.special import expit

from grnray.data.study import Observations
from grnray.methods.fcm.paper.method import PublishedMaps
from grnray.runtime.serial import SerialRunner
from grnray.settings import Settings


def planted(genes, seed=0, density=0.4, series=5, points=10):
    """A random map with strong weights, and its free runs."""
    rng = np.random.default_rng(seed)
    weights = rng.uniform(0.4, 1, (genes, genes)) * rng.choice([-1, 1], (genes, genes))
    weights *= rng.random((genes, genes)) < density
    states = [rng.random((series, genes))]
    for _ in range(points - 1):
        states.append(expit(5 * states[-1] @ weights))
    return weights, Observations.from_series(list(np.stack(states, axis=1)), step=10.0)


def awkward(genes, seed):
    """Ragged series with gaps, steady states, a knockout, and regulators that are no targets."""
    rng = np.random.default_rng(seed)
    lengths = [*rng.integers(2, 7, size=7), 1, 1]
    observations = Observations.from_series([rng.random((n, genes)) for n in lengths])
    values = np.where(rng.random(observations.values.shape) < 0.15, np.nan, observations.values)
    return replace(
        observations,
        values=values,
        times=np.r_[observations.times[:-2], np.nan, np.nan],
        altered=np.array([[8, genes - 1, -1]]),
        regulators=np.arange(genes - 1),
        targets=np.arange(genes // 3, genes),
    )


def slow_free_run(weights, observations):
    """[gene, point], for data in [0, 1]; NaN where the map computes nothing."""
    values, times = observations.values, observations.times
    computed = np.full(values.shape, np.nan)
    for run, (start, stop) in enumerate(pairwise(observations.starts)):

        def measured(gene, point, start=start, stop=stop):
            seen = [p for p in range(start, stop) if not np.isnan(values[gene, p])]
            if point in seen:
                return values[gene, point]
            if seen:
                return np.interp(times[point], times[seen], values[gene, seen])
            return np.nanmean(values[gene])

        state = np.array([measured(gene, start) for gene in range(len(values))])
        for point in range(start + 1, stop) or [start]:
            following = expit(5 * state[observations.regulators] @ weights)
            state = np.array([measured(gene, point) for gene in range(len(values))])
            for gene, level in zip(observations.targets, following, strict=True):
                if [run, gene, -1] not in observations.altered.tolist():
                    state[gene] = computed[gene, point] = level
    return computed


def slow_data_error(weights, observations):
    return np.nanmean((slow_free_run(weights, observations) - observations.values) ** 2)


def slow_similarity(maps):
    edges = [(np.abs(one) >= 0.05).astype(float) for one in maps]
    return np.array([-sum(np.linalg.norm(a - b) for b in edges) / (len(maps) - 1) for a in edges])


def paper(seed=0, **fcm):
    return Settings(preset="paper", method="fcm", seed=seed, fcm=fcm)


def infer(observations, seed=0, **fcm):
    settings = paper(seed, **fcm)
    return PublishedMaps().infer(observations, settings, SerialRunner(settings))


def weight_matrix(result, genes):
    weights = np.zeros((genes, genes))
    weights[result.weights["regulator"], result.weights["target"]] = result.weights["weight"]
    return weights
