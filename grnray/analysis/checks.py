"""From refits and shuffled runs to the outcome of each check, and to a verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from grnray.analysis.constants import LEAST_GAIN, SIGNIFICANT
from grnray.data.arrays import Array
from grnray.data.result import Result
from grnray.data.study import Observations
from grnray.data.validation import EDGE_TYPES, Check, Validation
from grnray.data.wording import count
from grnray.dynamics.timeline import replicate_groups

_PAIR = ["regulator", "target"]


def forecast(observations: Observations, by_gene: Array, by_point: Array) -> Check:
    """Judge sums of absolute errors, [2, gene] and [2, point]: without regulators, and with them.

    The test is Diebold and Mariano's, a t-test of the difference in loss. Genes and replicates
    share their noise, so each condition and time counts once.
    """
    groups = replicate_groups(observations)
    own, network = (np.bincount(groups, errors) for errors in by_point)
    saved = (own - network)[own > 0]
    genes, better = int((by_gene[0] > 0).sum()), int((by_gene[1] < by_gene[0]).sum())
    figures: dict[str, Any] = {"genes": genes, "genes_better": better, "samples": len(saved)}
    if not genes:
        finding = "No refit selected an edge that could be put to the test."
        return Check("Forecast", "fail", finding, figures | {"gain": None, "p": None})
    gain, p = float(saved.sum() / own.sum()), 1.0
    if saved.std():
        p = float(stats.t.sf(saved.mean() / stats.sem(saved), len(saved) - 1))
    finding = (
        f"Regulators improve on a gene's own past for {better:,} of {count(genes, 'target')}. "
        f"The mean error is {abs(gain):.1%} {'lower' if gain > 0 else 'higher'}"
    )
    if gain > 0:
        finding += " (p < 0.001)" if p < 0.001 else f" (p = {p:.2g})"
    outcome: Any = "fail" if gain < LEAST_GAIN else "pass" if p < SIGNIFICANT else "unclear"
    return Check("Forecast", outcome, f"{finding}.", figures | {"gain": gain, "p": p})


def edge_stability(edges: pd.DataFrame, refits: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """`Validation.edges`. An edge that a table does not list has the confidence 0 there."""
    tables = [one.set_index(_PAIR)[["confidence", "selected"]] for one in (edges, *refits)]
    pairs = pd.concat([one[one["selected"]] for one in tables]).index.unique()
    own, *others = (one.astype(float).reindex(pairs, fill_value=0.0) for one in tables)
    confidence, stability = np.mean(others or [0 * own], axis=0).T
    table = own.assign(stability=stability, refit_confidence=confidence).reset_index()
    return table.astype(EDGE_TYPES).sort_values(
        "confidence", ascending=False, kind="stable", ignore_index=True
    )


def stability(edges: pd.DataFrame, refits: int) -> Check:
    shares = edges["stability"][edges["selected"]]
    stable = int((shares > 0.5).sum())
    figures = {"refits": refits, "selected": len(shares), "stable": stable}
    if shares.empty:
        return Check("Stability", "unclear", "There is no selected edge to find again.", figures)
    if not refits:
        return Check("Stability", "unclear", "No part of the data could be refitted.", figures)
    finding = f"{stable:,} of {count(len(shares), 'selected edge')} came back in " + (
        "the one refit." if refits == 1 else f"most of the {refits} refits."
    )
    return Check("Stability", "pass" if 2 * stable >= len(shares) else "fail", finding, figures)


def shuffled_times(network: Result, shuffled: pd.DataFrame) -> Check:
    """Edges that come back owe nothing to time. Many others show only that counts say little."""
    observations, real, null = network.study.observations, network.cut(), _selected(shuffled)
    again = len(null & _selected(real))
    figures = {"selected": len(real), "selected_shuffled": len(null), "in_both": again}
    finding = (
        f"With the samples out of order, the run selects {count(len(null), 'edge')}, against "
        f"{len(real):,}" + (f". In both: {again:,}." if null and len(real) else ".")
    )
    outcome: Any = "pass"
    if real.empty:
        outcome = "unclear"
    elif 2 * again >= len(real):
        outcome = "fail"
        if len(observations.prior) or np.isnan(observations.times).any():
            outcome = "unclear"
            finding += " They may rest on the prior or on steady states, which have no order."
    elif 2 * len(null) >= len(real) and network.calibrated:  # the papers' rules fix the number
        outcome = "unclear"
        finding += " So the number of edges is no evidence by itself."
    return Check("Shuffled times", outcome, finding, figures)


def shuffled_prior(network: Result, prior: Array, shuffled: pd.DataFrame) -> Check:
    """Whether the run tells the real prior from a false one, and if not, whether it leans on it."""
    genes = np.array(network.study.genes, dtype=object)
    real, false = (
        set(map(tuple, genes[one[one[:, 2] == 1, :2]]))
        for one in (network.study.observations.prior, prior)
    )
    false -= real
    selected = _selected(network.edges)
    kept, fooled = len(selected & real), len(_selected(shuffled) & false)
    figures = {
        "prior_edges": len(real),
        "prior_selected": kept,
        "shuffled_edges": len(false),
        "shuffled_selected": fooled,
    }
    finding = (
        f"The run selects {kept:,} of the prior's {count(len(real), 'edge')}, and {fooled:,} of "
        f"{len(false):,} when they are dealt to other targets."
    )
    outcome: Any = "unclear"
    if 2 * fooled * len(real) < kept * len(false) and kept > 1:
        outcome = "pass"
    elif false and 2 * kept > len(selected):
        outcome = "fail"
    return Check("Shuffled prior", outcome, finding, figures)


def conclude(checks: dict[str, Check], edges: pd.DataFrame, notes: list[str]) -> Validation:
    """Only a forecast or a prior speaks for the edges. Chance findings can be stable too."""
    passed = {name for name, check in checks.items() if check.outcome == "pass"}
    failed = [check.title.lower() for check in checks.values() if check.outcome == "fail"]
    verdict: Any = "inconclusive"
    more = "More conditions, or closer samples, would help."
    if not edges["selected"].any():
        verdict, summary = "fail", f"The result selects no edge, so it has none to trust. {more}"
    elif "forecast" in passed and not failed:
        verdict, summary = (
            "pass",
            "The selected edges hold up on data that they were not fitted to.",
        )
    elif "forecast" in passed:
        summary = (
            f"The edges forecast new data, but fail on {' and '.join(failed)}. Do not rely on a "
            "single one."
        )
    elif "shuffled_prior" in passed:
        summary = "The data bear the prior out, but the time courses do not confirm the edges."
    elif failed:
        verdict, summary = "fail", f"Do not trust these edges: nothing confirms them. {more}"
    else:
        summary = f"No check fails, but the forecast's gain could be chance. {more}"
    return Validation(verdict, summary, checks, edges, notes)


def _selected(edges: pd.DataFrame) -> set[tuple[str, str]]:
    return set(edges.loc[edges["selected"], _PAIR].itertuples(index=False, name=None))
