"""Score a result against a gold standard. docs/scoring.md defines every measure."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grnray.analysis import fcm_measures
from grnray.analysis.comparison import PAIR, Comparison, compare, genes_of
from grnray.analysis.metrics import ratio
from grnray.data.arrays import Array
from grnray.errors import InputError

LARGEST_SCORED_MAP = 2_000
"""The second paper's measures take all N × N weights, so they stop at this many genes."""


def evaluate(
    result: Any,
    gold: Any,
    *,
    top: int | None = None,
    genes: Any = None,
    targets: Any = None,
    self_loops: bool = False,
    new_only: bool = False,
    known_only: bool = False,
    known_regulators: bool = False,
) -> dict[str, Any]:
    """Return the measures by name; one that is undefined for these inputs is None.

    `result` is a `Network`, a result folder or a ranked edge list. `gold` is an edge list or a
    target × regulator matrix. The measures that need a cut take the `top` best pairs, or else the
    selected ones, or else as many as there are true edges. `genes`, a file or a list of names,
    limits the pairs that count, and `targets` only their targets. `self_loops` counts each gene
    paired with itself. `new_only` leaves out the pairs that the run's prior lists, and
    `known_only` the regulators and targets for which the gold standard has no edge to find.
    `known_regulators` leaves out only such regulators.
    """
    if top is not None and top < 1:
        raise InputError(f"--top must be at least 1, not {top}.")
    parts = {"new_only": new_only, "known_only": known_only, "known_regulators": known_regulators}
    comparison = compare(result, gold, genes=genes, targets=targets, self_loops=self_loops, **parts)
    ranking, listed = comparison.ranking, comparison.listed
    if top is None and "selected" in listed:
        selected, cut = listed["selected"].to_numpy(bool), "selected"
    else:
        top = top or ranking.edges
        selected, cut = np.arange(len(listed)) < top, f"top {top}"
    measures = {
        "aupr": ranking.aupr(),
        "aupr_trapezoid": ranking.aupr_trapezoid(),
        "aupr_dream4": ranking.aupr_dream4(),
        **_methods_areas(comparison),
        "auroc": ranking.auroc(),
        **ranking.cut_measures(selected),
        **_known_and_new(listed[selected]),
        **_signs_and_lags(comparison, selected),
        **({} if any(parts.values()) or targets is not None else _map_measures(comparison)),
        "chance": ranking.edges / ranking.pairs,
        "pairs": ranking.pairs,
        "unlisted_pairs": ranking.pairs - len(listed),
        "true_edges": ranking.edges,
    }
    return {name: None if math.isnan(one) else one for name, one in measures.items()} | {"cut": cut}


def _methods_areas(comparison: Comparison) -> dict[str, float]:
    """The AUPR of each method's own confidences, in a run that merged several."""
    names = comparison.network.methods if comparison.network else {}
    own = {name: comparison.listed[f"confidence_{name}"] for name in names if len(names) > 1}
    return {
        f"aupr_{name}": replace(comparison.ranking, scores=scores.to_numpy(float)).aupr()
        for name, scores in own.items()
    }


def _known_and_new(cut: pd.DataFrame) -> dict[str, float]:
    """The false shares among the edges that the run's prior lists, and among the others."""
    if "in_prior" not in cut:
        return {}
    known = cut["in_prior"].to_numpy(bool)
    return {"fdr_known": 1 - cut["true"][known].mean(), "fdr_new": 1 - cut["true"][~known].mean()}


def _signs_and_lags(comparison: Comparison, selected: Array) -> dict[str, float]:
    """Among the true edges in the cut. An unknown sign counts as wrong."""
    listed, truth = comparison.listed, comparison.truth
    if "weight" in truth:
        truth = truth.assign(sign=np.sign(truth["weight"]))
    hits = listed[selected].merge(truth, on=PAIR, suffixes=("", "_true"))
    measures = {}
    if truth["sign"].any() and listed["sign"].any():
        signed = hits[hits["sign_true"] != 0]
        agreement = signed["sign"] * signed["sign_true"]
        measures["sign_accuracy"] = ratio((agreement > 0).sum(), len(signed))
        measures["wrong_signs"] = ratio((agreement < 0).sum(), len(signed))
    if "lag_true" in hits:
        right = np.isclose(hits["lag"], hits["lag_true"], rtol=1e-4, atol=0)
        measures["lag_accuracy"] = ratio(right.sum(), len(hits))
        measures["lag_error"] = ratio((hits["lag"] - hits["lag_true"]).abs().sum(), len(hits))
    return measures


def _map_measures(comparison: Comparison) -> dict[str, float]:
    network, gold = comparison.network, comparison.gold
    if not network or len(genes_of(gold).union(list(network.study.genes))) > LARGEST_SCORED_MAP:
        return {}
    return fcm_measures.measures(network, gold, is_map(gold))


def is_map(gold: pd.DataFrame) -> bool:
    """Whether the truth is a fuzzy cognitive map: it has weights, and no lags that differ."""
    return "weight" in gold and ("lag" not in gold or gold["lag"].nunique() == 1)
