"""Accuracy on the public networks, from their time series alone."""

import numpy as np
import pandas as pd

import grnray
from grnray.inputs.readers.edges import read_edges
from scripts.checks.runs import (
    FAMILIES,
    Bench,
    Case,
    beside_screen,
    means,
    scores,
)

BINS = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]


def table(bench: Bench) -> pd.DataFrame:
    """The AUPR of the merged network, beside that of the screen and of each method within it."""
    rows = [
        scores(bench.default(case, seed), case.gold) | {"family": family}
        for family in FAMILIES
        for case in bench.cases(family)
        for seed in range(bench.seeds)
    ]
    return means(rows, "family", ["aupr", "screen", "hscvfnt", "fcm"])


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
