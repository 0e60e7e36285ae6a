"""A sweep's report: methods and settings side by side, with their spread over seeds."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from grnray.analysis.standings import standings
from grnray.data.wording import count
from grnray.report.document import figure, numbers, render
from grnray.report.summary import MEASURE_LABELS

MOST_CHARTS = 48
_SHARES = {
    *MEASURE_LABELS,
    "aupr_trapezoid",
    "aupr_dream4",
    "hit",
    "specificity",
    "lag_accuracy",
    "map_ss_mean",
    "density",
}
"""Measures that lie between 0 and 1."""
_SETUP = ["variant", "preset", "method"]
_LABELS = MEASURE_LABELS | {"aupr_dream4": "AUPR, as in DREAM4", "cpu_seconds": "CPU seconds"}
STANDINGS = (
    "setup",
    "data sets",
    "mean",
    "mean rank",
    "difference",
    "over seeds",
    "over data sets",
    "better on",
    "CPU seconds",
)
"""The headings of `as_text`."""


def sweep_report(results: pd.DataFrame, metrics: list[str]) -> bytes:
    """The page, from a row per run.

    The columns are `dataset`, `method`, `preset`, `variant`, `seed`, `status`, `seconds` and the
    metrics. Data sets that share a `group` are also averaged, and a failed run may have an `error`.
    """
    results = results.assign(setup=_setups(results))
    failed = results["status"] == "failed"
    runs = results[~failed]
    metrics = [
        one for one in dict.fromkeys([*metrics, "seconds"]) if one in runs and runs[one].count()
    ]
    runs = runs.astype(dict.fromkeys(metrics, float))
    panels = _panels(pd.concat([group_means(runs, ["setup"]), runs]), metrics)
    labels = [_LABELS.get(one, one.replace("_", " ").capitalize()) for one in metrics]
    table = standings_of(results, metrics[0]) if metrics else pd.DataFrame()
    sizes = [
        count(results[column].nunique(), noun)
        for column, noun in (("dataset", "data set"), ("setup", "setup"), ("seed", "seed"))
    ]
    return render(
        "sweep.html",
        ["sweep.js"],
        {
            "metrics": labels,
            "shares": [one in _SHARES for one in metrics],
            "panels": panels[:MOST_CHARTS],
            "costs": _costs(table)[-MOST_CHARTS:],
        },
        verdict=f"{len(runs):,} of {count(len(results), 'run')} finished: {', '.join(sizes)}.",
        metrics=labels,
        panels=panels,
        standings=as_text(table),
        headings=STANDINGS,
        most_charts=MOST_CHARTS,
        failures=results[failed].to_dict("records"),
    )


def standings_of(results: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Compare the setups within each group. Empty if none has two."""
    group, cpu = results.get("group", results["dataset"]), results.get("cpu_seconds")
    return standings(results.assign(setup=_setups(results), group=group, cpu_seconds=cpu), metric)


def as_text(table: pd.DataFrame) -> dict[str, list[list[str]]]:
    """The cells of the standings, by group."""

    def shown(value: float, prefix: str = "") -> str:
        return "-" if pd.isna(value) else prefix + figure(value)

    groups: dict[str, list[list[str]]] = {}
    for row in table.to_dict("records"):
        groups.setdefault(row["group"], []).append(
            [
                row["setup"],
                str(row["datasets"]),
                *(shown(row[column]) for column in ("mean", "rank")),
                shown(row["difference"], "+" * (row["difference"] > 0)),
                *(shown(round(row[column], 12), "± ") for column in ("by_seeds", "by_datasets")),
                "-" if pd.isna(row["wins"]) else f"{row['wins']:.0f} of {row['compared']:.0f}",
                shown(row["cpu_seconds"]),
            ]
        )
    return groups


def _costs(table: pd.DataFrame) -> list[dict[str, Any]]:
    """For each group, the setups that were timed on all of its data sets."""
    if table.empty:
        return []
    whole = table["datasets"] == table.groupby("group")["datasets"].transform("max")
    return [
        {"name": name, "setups": list(own["setup"])}
        | {column: numbers(own[column]) for column in ("mean", "cpu_seconds")}
        for name, own in table[whole & (table["cpu_seconds"] > 0)].groupby("group", sort=False)
    ]


def _setups(results: pd.DataFrame) -> list[str]:
    """Name each run's method and settings by what tells it from the others."""
    parts = results[_SETUP].fillna("").astype(str)
    if (parts[parts["preset"] != ""].groupby("variant")["preset"].nunique() == 1).all():
        parts = parts.drop(columns="preset")
    varying = parts.loc[:, parts.nunique() > 1] if len(parts.drop_duplicates()) > 1 else parts
    return [", ".join(dict.fromkeys(filter(None, row))) for row in varying.to_numpy()]


def group_means(runs: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Runs under their group's name, for the seeds that finished on all of its data sets.

    `keys` are the columns that tell one setup from another.
    """
    if "group" not in runs:
        return runs[:0]
    sizes = runs.groupby("group")["dataset"].transform("nunique")
    complete = runs.groupby(["group", *keys, "seed"])["dataset"].transform("nunique") == sizes
    names = [f"{group}, mean of {size}" for group, size in zip(runs["group"], sizes, strict=True)]
    return runs.assign(dataset=names)[complete & (sizes > 1)]


def _panels(runs: pd.DataFrame, metrics: list[str]) -> list[dict[str, Any]]:
    """One for each data set, with a row for each setup."""
    keys = ["dataset", "setup"]
    methods = runs.groupby(keys, sort=False)["method"].first()
    by_seed = runs.groupby([*keys, "seed"])[metrics].mean()
    setups, seeds = by_seed.groupby(keys), by_seed.index.get_level_values("seed").to_numpy()
    values = by_seed.to_numpy()
    means, deviations = (
        one.reindex(methods.index).to_numpy() for one in (setups.mean(), setups.std())
    )
    panels: dict[str, list[dict[str, Any]]] = {}
    for (name, setup), method, mean, deviation in zip(
        methods.index, methods, means, deviations, strict=True
    ):
        own = setups.indices[name, setup]
        panels.setdefault(str(name), []).append(
            {
                "setup": setup,
                "method": method,
                "seeds": [str(seed) for seed in seeds[own]],
                "values": [*map(numbers, values[own].T)],
                "mean": numbers(mean, 8),
                "deviation": numbers(deviation, 8),
            }
        )
    return [{"name": name, "rows": rows} for name, rows in panels.items()]
