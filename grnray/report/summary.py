"""A result in plain words, for the report, the terminal and notebooks."""

from html import escape
from typing import Any

import pandas as pd

from grnray.data.expected import expected_false
from grnray.data.result import Result
from grnray.data.wording import count

METHOD_LABELS = {"hscvfnt": "Neural trees", "fcm": "Cognitive maps"}
MEASURE_LABELS = {
    "aupr": "AUPR",
    "auroc": "AUROC",
    "chance": "AUPR by chance",
    "precision": "Precision",
    "sensitivity": "Recall",
    "f_score": "F-score",
    "fdr": "False discovery rate",
    "ss_mean": "SS Mean",
    "sign_accuracy": "Right signs",
}


def describe_run(network: Result) -> str:
    """The size of the experiment and how it was analysed, in one line."""
    observations = network.study.observations
    series = observations.series()
    parts = [count(len(network.study.genes), "gene"), count(len(series), "time series")]
    if steady := len(observations.starts) - 1 - len(series):
        parts.append(count(steady, "steady state"))
    methods = " and ".join(METHOD_LABELS.get(name, name).lower() for name in network.methods)
    settings = network.run["settings"]
    return f"{', '.join(parts)}; {methods}, {settings['preset']} preset, seed {settings['seed']}"


def verdict(network: Result) -> str:
    """How many edges were selected, and how many of those are expected to be false."""
    confidence = network.cut()["confidence"]
    selected = (
        f"{len(confidence):,} of {count(len(network.edges), 'ranked edge')} "
        f"{'was' if len(confidence) == 1 else 'were'} selected"
    )
    if not network.calibrated:
        return (
            f"{selected} by the published rules. In the paper preset confidence is a ranking "
            "score and no probability, so it does not tell how many are false."
        )
    if confidence.empty:
        return (
            "No edge was selected: even the best is not sure enough for a false discovery rate "
            f"of {network.run['settings']['fdr']:.0%}. Take the ranking as a list of hints."
        )
    return f"{selected}. {expected_false(network.cut())}"


def top_regulators(network: Result, limit: int) -> pd.DataFrame:
    """The regulators with the most selected `targets`, and how many of those each `represses`."""
    edges = network.cut()
    counts = (edges["sign"] < 0).groupby(edges["regulator"], sort=False).agg(["size", "sum"])
    counts = counts.set_axis(["targets", "represses"], axis="columns")
    return counts.sort_values("targets", ascending=False, kind="stable").head(limit)


def least_stable(network: Result, limit: int) -> list[Any]:
    """The selected edges that most refits of a validation did not select, the rarest first."""
    if network.validation is None:
        return []
    edges = network.validation.edges.query("selected and stability <= 0.5")
    return list(edges.sort_values("stability", kind="stable").head(limit).itertuples())


def as_text(network: Result) -> str:
    return "\n".join([f"Network of {describe_run(network)}.", *_findings(network)])


def as_html(network: Result) -> str:
    lines = "".join(f"<p>{escape(line)}</p>" for line in _findings(network))
    table = network.edges.head(10).to_html(index=False, float_format="{:.3g}".format, border=0)
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'  # or a name with $ would be set as maths
        f"<p><b>Network of {escape(describe_run(network))}</b></p>{lines}{table}</div>"
    )


def _findings(network: Result) -> list[str]:
    hubs, symbols = top_regulators(network, 5)["targets"], network.study.symbols
    listed = ", ".join(
        f"{symbols.get(str(gene), gene)} ({targets:,})" for gene, targets in hubs.items()
    )
    return [verdict(network), *([f"Regulators with the most targets: {listed}."] if listed else [])]
