"""Made-up results of any size, which cost no inference."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from grnray.combine.columns import for_users
from grnray.combine.merge import merge
from grnray.data.activities import RegulatorActivities
from grnray.data.hidden import HiddenRegulators
from grnray.data.method_result import MethodResult
from grnray.data.selection import select
from grnray.data.study import Observations, Study
from grnray.methods.registry import methods_of
from grnray.run.network import Network
from grnray.settings import Settings

AWKWARD_NAMES = (
    "NA",
    "007",
    "1e5",
    "SEPT2",
    "true",
    "a\tb",
    'say "hi"',
    "two\r\nlines",
    "a,b",
    "=1+1",
    "@SUM(A1)",
    "</script><img src=x onerror=alert(1)>",
    "<!--<script>",
    "<b>bold</b> &amp; %{x} {{7*7}}",
    r"$\frac{$",
    "__proto__",
    "σ³² 遺伝子",
)


def make_network(
    genes=12, *, regulators=None, series=3, replicates=1, times=8, source="made-up.tsv", **settings
):
    """`genes` is a count or the names. Each gene has one likely regulator, and a few unlikely."""
    names = tuple(f"G{n + 1}" for n in range(genes)) if isinstance(genes, int) else tuple(genes)
    size, rng, settings = len(names), np.random.default_rng(0), Settings(**settings)
    values = 5 + rng.normal(0, 0.3, (series, times, size)).cumsum(axis=1)
    observations = Observations.from_series(list(values), step=10.0)
    observations = replace(
        observations,
        regulators=np.arange(regulators or size),
        condition=np.arange(series) // replicates,
    )
    study = Study(
        observations,
        genes=names,
        runs=tuple(f"series {n + 1}" for n in range(series)),
        time_unit="min",
        source=source,
        notes=(f"Read {size} genes from {source}.",),
        summary={"genes": size},
    )
    pairs = pd.DataFrame(
        {
            "regulator": (rng.random(8 * size) ** 3 * (regulators or size)).astype(np.int64),
            "target": np.tile(np.arange(size), 8),
            "confidence": rng.random(8 * size) ** np.repeat([0.15, 2, *[30] * 6], size),
            "sign": rng.choice([1, 1, -1], 8 * size),
            "lag": 10.0 * rng.integers(0, 4, 8 * size),
        }
    )
    pairs = pairs[pairs.regulator != pairs.target].drop_duplicates(["regulator", "target"])
    methods = {one.name: _method(one, pairs, observations, rng) for one in methods_of(settings)}
    run = {
        "versions": {"grnray": "0.1.0"},
        "settings": settings.model_dump(mode="json"),
        "seed": settings.seed,
        "notes": [*study.notes, "A treatment ends at 40 min."],
        "estimates": {name: result.estimates for name, result in methods.items()},
    }
    own = {
        name: replace(one, ranking=one.edges.assign(selected=one.edges.confidence > 0.6))
        for name, one in methods.items()
    }
    edges = merge(observations, own, settings.max_edges)
    if settings.preset != "paper":
        edges["selected"] = select(edges["confidence"].to_numpy(), settings.fdr)
    return Network(for_users(edges, study), study, methods, run)


def _method(method, pairs, observations, rng):
    size = len(observations.values)
    edges = pairs.assign(confidence=pairs.confidence ** rng.uniform(0.7, 1.4, len(pairs)))
    if method.preset == "paper":
        edges["selected"] = edges.confidence > 0.6
    fitted = observations.values + rng.normal(0, 0.1, observations.values.shape)
    fitted[:, observations.starts[:-1]] = np.nan
    fronts = {
        "target": np.repeat(np.arange(size), 4),
        "error": rng.uniform(0.3, 0.9, (size, 4)).cumprod(axis=1).ravel(),
        "regulators": np.tile(np.arange(4), size),
    }
    return MethodResult(
        ranking=edges.reset_index(drop=True),
        kind=method.kind,
        ensemble={
            "phase": np.exp(1j * rng.random((2, 3))),
            "on": np.array(True),
            "no": np.empty(0),
        },
        courses=fitted.astype(np.float32),
        convergence=pd.DataFrame({"step": np.arange(20), "error": 0.1 + 0.7 ** np.arange(20)}),
        fronts=pd.DataFrame(fronts) if method.name == "fcm" else None,
        weights=pairs[["regulator", "target"]].assign(weight=0.5) if method.name == "fcm" else None,
        estimates={"hub_prior": 0.5},
    )


def make_sweep():
    """Two data sets of one group, two setups and three seeds, each of which adds to the scores."""
    return pd.DataFrame(
        {
            "dataset": f"net-{dataset + 1}",
            "group": "net",
            "method": method,
            "preset": "default",
            "variant": variant,
            "seed": seed,
            "status": "done",
            "seconds": 2.0,
            "aupr": 0.2 + 0.2 * dataset + 0.1 * setup + 0.01 * seed,
            "auroc": 0.6 + 0.2 * dataset + 0.1 * setup + 0.01 * seed,
        }
        for dataset in range(2)
        for setup, (method, variant) in enumerate([("hscvfnt", "default"), ("fcm", "<b>L</b>=2")])
        for seed in range(3)
    )


def data_of(file):
    """What a report hands to its scripts."""
    found = re.search(r'<script id="data"[^>]*>(.*?)</script>', file.read_text("utf-8"), re.S)
    return json.loads(found[1])


def with_symbols(network, symbols):
    study = replace(network.study, symbols=symbols)
    numbers = {
        end: pd.Index(study.genes).get_indexer(network.edges[end])
        for end in ("regulator", "target")
    }
    return replace(network, study=study, edges=for_users(network.edges.assign(**numbers), study))


def make_cascade(conditions=("wt", "mut")):
    """G1, G2 and G3 each have 20 targets in the prior, which move at 20, 40 and 60 min.

    Those of G2 fall, and those of G3 stay put in `mut`. G1 itself was not measured, and the three
    other regulators do nothing.
    """
    network = make_network(126, regulators=6, series=2 * len(conditions), times=9)
    observations, rng = network.study.observations, np.random.default_rng(1)
    condition, targets = np.arange(2 * len(conditions)) // 2, np.arange(6, 126)
    values, owner = rng.normal(8, 0.1, observations.values.shape), (targets - 6) // 20
    for regulator, height in enumerate([2, -2, 2]):
        working = (regulator < 2) | (np.array(conditions)[condition].repeat(9) != "mut")
        step = 1 / (1 + np.exp((20 * (regulator + 1) - observations.times) / 4))
        values[targets[owner == regulator]] += height * working * step
    for unknown in (values, *(one.fitted for one in network.methods.values())):
        unknown[0] = np.nan
    prior = np.column_stack([owner, targets, np.ones_like(targets)])
    observations = replace(
        observations, values=values, condition=condition, prior=prior, log_scale=np.array(True)
    )
    series = [
        {"name": run, "condition": conditions[n // 2], "replicate": str(n % 2)}
        for n, run in enumerate(network.study.runs)
    ]
    study = replace(network.study, observations=observations, summary={"series": series})
    course, one = np.tanh(observations.times / 20 - 1)[None], np.ones(1)
    activities = RegulatorActivities(np.array([0]), course, 0 * course, one, 0 * one)
    return replace(network, study=study, regulator_activities=activities)


def make_stresses():
    """70 regulators with symbols and a prior, under cold, heat and salt.

    sigE has 117 known targets, sigK 11 and 3 new ones, and the others 10. Those of the 19
    regulators after sigE rise in heat, and so do those of ihfB, which are ihfA's. Four others
    fall in cold, and one of heat's rises in salt too. sigG follows a hidden regulator, as do most
    of sigK's targets.
    """
    sizes = [117, 11, *[10] * 67]
    names = [f"BSU{10 * n:05}" for n in range(70 + sum(sizes) + 20)]
    network = make_network(names, regulators=70, series=9, replicates=3, times=6)
    observations, rng = network.study.observations, np.random.default_rng(2)
    owner, target = np.repeat(np.arange(69), sizes), 70 + np.arange(sum(sizes))
    owner, target = np.r_[owner, [69] * 10], np.r_[target, target[owner == 3]]
    values, condition = rng.normal(8, 0.2, observations.values.shape), np.arange(54) // 18
    for where, height, regulators in [(0, -2, range(30, 34)), (1, 2, range(1, 20)), (2, 1, [5])]:
        for regulator in regulators:
            step = 1 / (1 + np.exp((8 + regulator - observations.times) / 3))
            values[target[owner == regulator]] += height * step * (condition == where)
    prior = np.column_stack([owner, target, np.ones_like(owner)])
    conditions = np.repeat(["cold", "heat", "salt"], 3)
    symbols = dict(zip(names, ["sigE", "sigK", "sigG", "ihfA"], strict=False))
    study = replace(
        network.study,
        observations=replace(observations, values=values, prior=prior, log_scale=np.array(True)),
        symbols=symbols | {names[69]: "ihfB", names[-1]: "=1+1", "BSU99990": "yflat"},
        summary={
            "series": [
                {"name": run, "condition": str(one)}
                for run, one in zip(network.study.runs, conditions, strict=True)
            ],
            "set_aside": {"flat": ["BSU99990"]},
        },
    )
    between = [(n // 3 + 2, n) for n in range(6, 36)] + [(2, 0), (3, 0), (3, 1)]
    new = np.array([*between, *[(1, len(names) - n) for n in (1, 2, 3)]])
    doubtful = np.column_stack([np.ones(60, int), np.arange(70, 130)])
    edges = pd.DataFrame(np.vstack([prior[:, :2], new, doubtful]), columns=["regulator", "target"])
    least = np.repeat([0.9, 0.6, 0.05], [len(prior), len(new), len(doubtful)])
    confidence = least + 0.09 * rng.random(len(edges))
    edges = edges.assign(
        confidence=confidence,
        sign=np.where(edges.target % 4, 1, -1),
        lag=10.0,
        selected=confidence > 0.5,
        confidence_hscvfnt=confidence,
        confidence_fcm=confidence,
        **{
            f"evidence_{name}": rng.normal(1, 1, len(edges)).round(3)
            for name in ("screen", "coresponse", "hunch")
        },
    ).sort_values("confidence", ascending=False, ignore_index=True)
    followers, course = (
        np.r_[2, target[owner == 1][:9]],
        np.sin(observations.times / 10) + condition,
    )
    hidden = HiddenRegulators(
        course[None], 0 * followers, followers, np.full(10, 0.8), np.ones(10, int), np.zeros(10)
    )
    fronts = network.methods["fcm"].fronts.query("target != 2")
    methods = network.methods | {"fcm": replace(network.methods["fcm"], fronts=fronts)}
    edges = for_users(edges, study)
    return replace(network, edges=edges, study=study, methods=methods, hidden_regulators=hidden)
