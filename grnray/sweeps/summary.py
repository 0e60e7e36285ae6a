"""Means and their spread over seeds, as text."""

from collections.abc import Sequence

import pandas as pd

from grnray.data.wording import aligned
from grnray.report.sweep import STANDINGS, as_text, group_means


def mark_hits(results: pd.DataFrame) -> pd.DataFrame:
    """Add `hit` after `f_score`: 1 where a run has its data set's highest F-score."""
    if "f_score" not in results:
        return results
    scores = results["f_score"].astype(float)
    best = scores.groupby(results["dataset"]).transform("max")
    columns = list(results.columns)
    columns.insert(columns.index("f_score") + 1, "hit")
    return results.assign(hit=(scores >= best - 1e-12).astype(float).where(scores.notna()))[columns]


def summarise(results: pd.DataFrame, metrics: Sequence[str], keys: Sequence[str]) -> str:
    """A line per data set and `keys`, then per group: the mean ± the standard deviation over seeds.

    A group's value for a seed is the mean over its data sets. `runs` counts the runs behind a line.
    """
    metrics = [metric for metric in dict.fromkeys(metrics) if metric in results]
    results = results.astype(dict.fromkeys(metrics, float))
    groups = group_means(results, keys)
    rows = []
    for labels, runs in pd.concat([results, groups]).groupby(["dataset", *keys], sort=False):
        seeds = runs.groupby("seed")[metrics].mean()
        rows.append([*map(str, labels), str(len(runs)), *(_spread(seeds[one]) for one in metrics)])
    return aligned([["dataset", *keys, "runs", *metrics], *rows])


def compare_setups(standings: pd.DataFrame, metric: str) -> str:
    """A line per group and setup, from the table of `standings_of`."""
    rows = [[group, *row] for group, rows in as_text(standings).items() for row in rows]
    heading = f"By {metric}, against each group's first line. Each ± is a 95% interval."
    return f"{heading}\n{aligned([['group', *STANDINGS], *rows])}"


def _spread(values: pd.Series) -> str:
    if not values.count():
        return "-"
    mean = values.mean()
    style = ".1e" if 0 < abs(mean) < 0.001 else ".4f" if 0 < abs(mean) < 0.1 else ".3f"
    return f"{mean:{style}}" + (f" ± {values.std():{style}}" if values.count() > 1 else "")
