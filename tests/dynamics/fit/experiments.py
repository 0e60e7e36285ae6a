"""Small experiments on a planted network, and runs on them that are checked for soundness."""

import json
import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import grnray
from grnray.data.expression import Expression, Series

GENES = tuple("ABCDEFGH")
EDGES = (("A", "E", 1, 1), ("B", "F", -1, 1), ("C", "G", 1, 1), ("A", "H", -1, 1))
"""Regulator, target, sign and lag. Regulators wander on their own, and D does nothing."""
APART = (*EDGES[:3], ("D", "H", -1, 1))
"""No shared regulator, for methods that cannot tell two targets of one from an edge."""
PAIR = ["regulator", "target"]
PAIRS = {edge[:2] for edge in EDGES}
MEMORY, EFFECT, REST = 0.4, 0.8, 100.0


def courses(series=6, times=16, edges=EDGES, treatment=None, untreated=0, seed=0):
    """[series, time, gene]. A `treatment` (start, end) pushes a third of the genes in a series."""
    rng, settling = np.random.default_rng(seed), 12
    noise = np.where(np.isin(GENES, [edge[1] for edge in edges]), 0.02, 0.15)
    push = rng.choice([-0.6, 0.9, 0, 0, 0, 0], (series, len(GENES)))
    push[:untreated] = 0
    start, end = treatment or (0, 0)
    level = np.ones((settling + times, series, len(GENES)))
    for t in range(6, len(level)):
        drive = 1 + push * (start < t - settling <= end)
        for regulator, target, sign, lag in edges:
            change = level[t - lag, :, GENES.index(regulator)] - 1
            drive[:, GENES.index(target)] += sign * EFFECT * change
        level[t] = MEMORY * level[t - 1] + (1 - MEMORY) * drive + rng.normal(0, noise, drive.shape)
    return REST * np.maximum(level[settling:], 0.02).transpose(1, 0, 2)


def expression(values, kept=None, conditions=None, genes=GENES):
    """From [series, time, gene]. `kept` lists the times that were sampled in each series."""
    count, times, _ = values.shape
    kept = kept or [range(times)] * count
    series = tuple(
        Series(
            f"series {n}",
            tuple(map(float, kept[n])),
            tuple(n * times + t for t in kept[n]),
            conditions[n] if conditions else f"series {n}",
        )
        for n in range(count)
    )
    samples = tuple(f"sample {n}" for n in range(count * times))
    return Expression(tuple(genes), samples, values.reshape(count * times, -1).T.copy(), series)


def planted(**options):
    return expression(courses(**options))


def at_rest(held):
    """[sample, gene]: the steady states with the regulators at `held` [sample, gene], as shares."""
    level = held.copy()
    for regulator, target, sign, _ in EDGES:
        level[:, GENES.index(target)] *= 1 + sign * EFFECT * (held[:, GENES.index(regulator)] - 1)
    return REST * level


def with_steady_states(data, values):
    """Append `values` [sample, gene] as samples without a time."""
    added = range(len(data.samples), len(data.samples) + len(values))
    return replace(
        data,
        samples=(*data.samples, *(f"steady {n}" for n in added)),
        values=np.hstack([data.values, values.T]),
        steady_states=tuple(added),
    )


def infer(data, settings=None, **options):
    """Run the default preset, and check what must hold for any data and any settings."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        network = grnray.infer(data, serial=True, quiet=True, settings=settings, **options)
        assert_sound(network)
    return network


def assert_sound(network):
    edges, seen = network.edges, network.study.observations
    both = len(np.intersect1d(seen.regulators, seen.targets))
    assert len(edges) == len(seen.regulators) * len(seen.targets) - both
    assert (edges["regulator"] != edges["target"]).all()
    assert not edges.isna().any(axis=None)
    assert edges["confidence"].between(0, 1).all() and edges["confidence"].is_monotonic_decreasing
    assert len(seen.prior) or edges.loc[edges["selected"], "sign"].abs().eq(1).all()
    json.dumps(network.run, allow_nan=False)
    for result in network.methods.values():
        assert not np.isinf(result.fitted).any()
        assert np.isfinite(result.convergence["error"]).all()
        assert result.convergence["error"].is_monotonic_decreasing
        for table in (result.fronts, result.weights):
            assert table is None or np.isfinite(table.to_numpy(float)).all()


@cache
def usual():
    """The run on the planted network, without any option."""
    return infer(planted())


def confidences(network, column="confidence"):
    return network.edges.set_index(PAIR)[column]


def best_pairs(network, count=None, column="confidence"):
    return set(confidences(network, column).nlargest(count or len(PAIRS)).index)


def estimates(network):
    return network.run["estimates"]["dynamics"]


def table(pairs):
    return pd.DataFrame(sorted(pairs), columns=PAIR)
