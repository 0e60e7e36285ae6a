"""Which of several setups is better, and whether by more than the seed.

Two setups are compared only on the data sets and seeds on which both finished. With d their
difference there, each interval is Student's, mean(d) ± t(0.975, n − 1) · sd(d) / √n, once over the
n seeds and once over the n data sets. Mean ranks are those of Demšar 2006.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

LEVEL = 0.95
EVERYTHING = "all data sets"
_LOWER_IS_BETTER = {
    "fdr",
    "false_positives",
    "lag_error",
    "data_error",
    "model_error",
    "out_of_sample_error",
    "seconds",
    "cpu_seconds",
}


def standings(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    """A row for each `group` of data sets and `setup`, from a row for each run.

    `runs` has `group`, `dataset`, `setup`, `seed`, `status`, `cpu_seconds` and the metric. Each
    group's first setup is the one from which the others' `difference` is taken.
    """
    runs = runs.assign(value=runs[metric].astype(float))
    runs = runs[runs.groupby("dataset")["value"].transform("count") > 0]
    groups = [(str(name), own) for name, own in runs.groupby("group", sort=False)]
    if len(groups) > 1:
        groups.append((EVERYTHING, runs))
    sign = -1 if metric in _LOWER_IS_BETTER else 1
    return pd.DataFrame([{"group": name} | row for name, own in groups for row in _rows(own, sign)])


def _rows(runs: pd.DataFrame, sign: int) -> list[dict[str, Any]]:
    setups = runs.dropna(subset="value")["setup"].unique()
    if len(setups) < 2:
        return []
    values = runs.pivot_table("value", ["dataset", "seed"], "setup")[setups]
    means = values.groupby("dataset").mean()
    tried = runs[runs["value"].notna() | (runs["status"] == "failed")]
    everywhere = tried.groupby("setup")["dataset"].nunique()[setups] == len(means)
    ranked = (sign * means.loc[:, everywhere]).round(12)
    ranks = ranked.rank(axis=1, ascending=False, na_option="bottom").mean()
    cpu = runs.astype({"cpu_seconds": float}).groupby(["setup", "dataset"])["cpu_seconds"].median()
    return [
        {
            "setup": setup,
            "datasets": int(means[setup].count()),
            "mean": means[setup].mean(),
            "rank": ranks.get(setup, np.nan),
            "cpu_seconds": cpu.loc[setup].mean(),
            **(_paired(values[setup] - values[setups[0]], sign) if number else _UNPAIRED),
        }
        for number, setup in enumerate(setups)
    ]


_UNPAIRED = dict.fromkeys(("difference", "by_seeds", "by_datasets", "wins", "compared"), np.nan)


def _paired(differences: pd.Series, sign: int) -> dict[str, Any]:
    """`by_seeds` and `by_datasets` are the intervals' half widths."""
    table = differences.unstack("seed").dropna(how="all")
    if table.empty:
        return _UNPAIRED
    by_dataset = table.mean(axis=1)
    return {
        "difference": by_dataset.mean(),
        "by_seeds": _half_width(table.dropna(axis=1).mean()),
        "by_datasets": _half_width(by_dataset),
        "wins": int((sign * by_dataset > 1e-12).sum()),
        "compared": len(by_dataset),
    }


def _half_width(sample: pd.Series) -> float:
    if len(sample) < 2:
        return np.nan
    return float(stdtrit(len(sample) - 1, (1 + LEVEL) / 2) * sample.std() / np.sqrt(len(sample)))
