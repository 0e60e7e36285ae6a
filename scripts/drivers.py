"""Rank the known drivers of 15 responses, and count the drivers that shuffled data give.

docs/accuracy.md describes the files in `data/`.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

import grnray
from grnray.analysis.resampling import shuffled_prior
from grnray.data.result import Result
from grnray.data.study import Observations
from grnray.run.drivers import subject

RESPONSES = Path(__file__).parents[1] / "data" / "responses"
SHUFFLES = 10


@cache
def read(name: str, prior: str, controls: str | None) -> Result:
    folder = RESPONSES / name
    options = {"samples": folder / "samples.tsv", "prior": RESPONSES / prior, "controls": controls}
    options["symbols"] = next(folder.glob("symbols.tsv"), None)
    return subject(next(folder.glob("expression.tsv*")), options)


def ranks(data: Result, condition: str, known: list[str]) -> dict[str, float]:
    """`rank` is the known drivers' geometric mean rank among the regulons of five or more."""
    table = grnray.drivers(data, condition=condition).query("targets >= 5")
    named = table.get("regulator_symbol", table["regulator"]).isin(known)
    called = (named & (table["q"] < 0.05)).sum()
    return {"rank": gmean(np.flatnonzero(named) + 1), "known": named.sum(), "called": called}


def shuffled_samples(observations: Observations, rng: np.random.Generator) -> Observations:
    """A sample that several series share stays shared."""
    totals = np.nansum(observations.values, axis=0)
    _, first, sample = np.unique(totals, return_index=True, return_inverse=True)
    return replace(observations, values=observations.values[:, rng.permutation(first)[sample]])


def has_driver(data: Result, observations: Observations) -> bool:
    study = replace(data.study, observations=observations)
    return grnray.drivers(replace(data, study=study), top=1)["q"][0] < 0.05


def main() -> None:
    rows, tables = {}, {}
    for case in pd.read_table(RESPONSES / "drivers.tsv").itertuples():
        controls = None if case.reference in ("first", "mean") else case.reference
        tables[case.folder] = data = read(case.folder, case.prior, controls)
        rows[case.name] = ranks(data, case.condition, case.drivers.split())
    found = pd.DataFrame(rows).T
    found.loc["all"] = {**found.sum(), "rank": gmean(found["rank"])}
    print(found.round(1).to_string(), flush=True)
    for shuffle in (shuffled_samples, shuffled_prior):
        called = [
            has_driver(data, shuffle(data.study.observations, np.random.default_rng(seed)))
            for data in tables.values()
            for seed in range(SHUFFLES)
        ]
        print(f"{shuffle.__name__}: {sum(called)} of {len(called)} tables have a driver")


if __name__ == "__main__":
    main()
