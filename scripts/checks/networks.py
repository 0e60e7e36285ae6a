"""Accuracy on the public networks, from their time series alone."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import grnray
from grnray.inputs.readers.edges import read_edges
from grnray.methods.registry import methods_of
from grnray.run.columns import for_users
from grnray.run.inference import prepared
from grnray.run.plan import make_plan
from grnray.runtime.serial import SerialRunner
from grnray.settings import Settings
from scripts.checks.runs import (
    FAMILIES,
    Bench,
    Case,
    beside_screen,
    infer,
    means,
    scores,
)
from scripts.checks.screen import screen_rankings

BINS = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
ABLATIONS = {
    "no seeding": {"seeding": False},
    "no treatment": {"treatment_end": "none"},
    "no thresholds": {"thresholds": False},
    "no denoising": {"denoise": False},
    "no protein stage": {"protein_time": 0, "lag_offset": 0},
    "no hub prior": {"hub_strength": 0},
    "no transform": {"transform": 1},
    "no memory": {"memory": 0},
    "no measurement noise": {"process_share": 1},
    "samples count in full": {"sample_weight": 1},
    "first sample is free": {"start_slack": 200},
    "lag 0 kept": {"lags": (0, 1)},
}
SEARCHES: dict[str, dict[str, Any]] = {
    "trees": {"method": "hscvfnt"},
    "no gates": {"method": "hscvfnt", "hscvfnt": {"gates": False}},
    "two trees, one generation": {
        "method": "hscvfnt",
        "hscvfnt": {"population": 2, "generations": 1},
    },
    "maps": {"method": "fcm"},
    "regulators not computed": {"method": "fcm", "fcm": {"computed": False}},
    "one island": {"method": "fcm", "fcm": {"islands": 1}},
    "no migrants": {"method": "fcm", "fcm": {"migrants": 0}},
    "no front, record or migrants": {
        "method": "fcm",
        "fcm": {"population": 2, "record": 1, "migrants": 0},
    },
}


def table(bench: Bench) -> pd.DataFrame:
    rows = []
    for family in FAMILIES:
        for number, case in enumerate(bench.cases(family), 1):
            for seed in range(bench.seeds):
                network = bench.default(case, seed)
                row = scores(network, case.gold) | {"family": family}
                row["networks 1-3" if number <= 3 else "networks 4-5"] = row["aupr"]
                if family.startswith("DREAM4"):
                    signed = grnray.evaluate(network, case.beside("goldstandard_signed"))
                    row["sign_accuracy"] = signed["sign_accuracy"]
                rows.append(row | {"fdr": row["fdr"] if row["selected"] else np.nan})
    columns = [
        "aupr",
        "networks 1-3",
        "networks 4-5",
        "screen",
        "hscvfnt",
        "fcm",
        "auroc",
        "selected",
    ]
    return means(rows, "family", [*columns, "fdr", "sign_accuracy"])


def spread(bench: Bench) -> pd.DataFrame:
    """Each 100-gene DREAM4 network's AUPR over the seeds."""
    rows = [
        {"network": number, "aupr": grnray.evaluate(bench.default(case, seed), case.gold)["aupr"]}
        for number, case in enumerate(bench.cases("DREAM4 100"), 1)
        for seed in range(bench.seeds)
    ]
    return pd.DataFrame(rows).groupby("network")["aupr"].agg(["mean", "std", "min", "max"])


def clock(bench: Bench) -> pd.DataFrame:
    """The plant clock, one run at a time. Each run has another seed."""
    folder, rows = bench.data / "millar10", []
    values = pd.read_csv(folder / "expression.tsv", sep="\t", index_col=0)
    for run, samples in pd.read_csv(folder / "samples.tsv", sep="\t").groupby("replicate"):
        course = values[samples["sample"]].T.reset_index(drop=True)
        course.insert(0, "Time", samples["time"].to_numpy())
        rows.append(
            scores(beside_screen(course, seed=run), folder / "gold.tsv") | {"data": "millar10"}
        )
    return means(rows, "data", ["aupr", "screen", "hscvfnt", "fcm"])


def searches(bench: Bench) -> pd.DataFrame:
    """One part of a method switched off at a time, on one fit of each network and seed.

    `evidence` is the log evidence of a DREAM4 target's stored models.
    """
    made = [grnray.simulate(genes=50, seed=100 + n, logic=1) for n in range(3)]
    cases = [("DREAM4 100", one.series, one.gold) for one in bench.cases("DREAM4 100")[:3]]
    cases += [("logic", one.expression, one.truth) for one in made]
    rows = []
    for (family, data, gold), seed in product(cases, range(bench.seeds)):
        plan = make_plan(data, Settings(seed=seed))
        given, combiner = prepared(plan, SerialRunner(plan.settings))
        for part, chosen in SEARCHES.items():
            settings = Settings.model_validate(chosen | {"seed": seed})
            (method,), runner = methods_of(settings), SerialRunner(settings)
            found = method.evidence(replace(given, settings=settings), runner)
            with screen_rankings() as screened:
                edges = combiner.ranked(given, {method.name: found}, runner)[0]
            for name, ranking in (("screen", screened[0]), (part, edges)):
                named = for_users(ranking, plan.study)[["regulator", "target", "confidence"]]
                rows.append({"part": name, family: grnray.evaluate(named, gold)["aupr"]})
            if family != "logic":
                rows[-1]["evidence"] = found.models.result.evidence.mean()
    return means(rows, "part", ["DREAM4 100", "logic", "evidence"])


def archives(bench: Bench) -> pd.DataFrame:
    """What the maps' fronts and migrants do beyond the ranking, on networks 1 to 3.

    The RMSE of predicted knockouts is in thousandths. The other columns are the AUPR on noise-free
    maps of 20 nodes that the islands must find without a seed.
    """
    rows, parts = [], ("maps", "no migrants", "no front, record or migrants")
    for part, seed in product(parts, range(bench.seeds)):
        chosen, row = SEARCHES[part], {"part": part}
        for family in ("DREAM4 100", "DREAM4 10"):
            for case in bench.cases(family)[:3]:
                network = infer(case.series, settings=chosen, seed=seed)
                rows.append(row | {family: 1000 * _knockout_errors(network, case)["predicted"]})
        for density, number in product((0.2, 0.4), range(3)):
            made = grnray.simulate("fcm", 20, density=density, times=10, seed=number)
            unseeded = chosen | {"dynamics": {"seeding": False}}
            network = infer(made.expression, settings=unseeded, seed=seed)
            rows.append(row | {f"{density:.0%}": grnray.evaluate(network, made.truth)["aupr"]})
    return means(rows, "part", ["DREAM4 100", "DREAM4 10", "20%", "40%"])


def protein(bench: Bench) -> pd.DataFrame:
    """The merged network with and without the protein stage, on networks 1 to 3."""
    rows, without = [], {"dynamics": ABLATIONS["no protein stage"]}
    for family in ("DREAM4 100", "DREAM4 10", "gnw32"):
        for case, seed in product(bench.cases(family)[:3], range(bench.seeds)):
            both = {"with": {}, "without": without}
            runs = {name: infer(case.series, seed=seed, settings=one) for name, one in both.items()}
            aupr = {name: scores(network, case.gold)["aupr"] for name, network in runs.items()}
            rows.append({"family": family} | aupr)
    return means(rows, "family", ["with", "without"])


def calibration(bench: Bench) -> pd.DataFrame:
    pooled = pd.concat(
        bench.default(case, seed).edges.merge(read_edges(case.gold), on=["regulator", "target"])
        for case in bench.cases("DREAM4 100")
        for seed in range(bench.seeds)
    )
    bins = pooled.groupby(pd.cut(pooled["confidence"], BINS, include_lowest=True), observed=True)
    return bins[["confidence", "present"]].mean().assign(pairs=bins.size())


def prediction(bench: Bench) -> pd.DataFrame:
    rows = [
        {"family": family} | _knockout_errors(bench.default(case), case)
        for family in ("DREAM4 10", "DREAM4 100")
        for case in bench.cases(family)
    ]
    return means(rows, "family", ["predicted", "no change"])


def _knockout_errors(network: grnray.Network, case: Case) -> dict[str, float]:
    """The RMSE of predicted changes from the wild type, without the knocked-out gene.

    The wild type is the mean of the series' first samples.
    """
    observed = pd.read_csv(case.beside("knockouts"), sep="\t")
    observed -= pd.read_csv(case.series, sep="\t", index_col=0).loc[0].mean()
    observed.index = observed.columns
    changes = {
        gene: network.predict(knockout=gene).set_index("gene")["change"] for gene in observed.index
    }
    predicted = pd.DataFrame(changes).T.reindex_like(observed)
    errors = {"predicted": predicted - observed, "no change": 0 * predicted - observed}
    return {name: np.sqrt(np.nanmean(error**2)) for name, error in errors.items()}


def ablation(bench: Bench) -> pd.DataFrame:
    """One part switched off at a time, on networks 1 to 3 of DREAM4 100 with seed 0."""
    cases = bench.cases("DREAM4 100")[:3]
    rows = [scores(bench.default(case), case.gold) | {"part": "default"} for case in cases]
    for part, chosen in ABLATIONS.items():
        method = "ensemble" if "seeding" in chosen else "hscvfnt"  # the methods share the rest
        for case in cases:
            network = beside_screen(case.series, method=method, settings={"dynamics": chosen})
            rows.append(scores(network, case.gold) | {"part": part})
    return means(rows, "part", ["screen", "hscvfnt", "fcm"])
