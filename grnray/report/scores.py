"""What a report shows when it is given a gold standard."""

from typing import Any

import numpy as np
import pandas as pd

from grnray.analysis.comparison import compare
from grnray.analysis.evaluate import evaluate
from grnray.data.result import Result
from grnray.data.wording import count
from grnray.report.document import numbers
from grnray.report.summary import MEASURE_LABELS

_SHOWN = ("aupr", "chance", "auroc", "precision", "sensitivity", "f_score", "sign_accuracy")
_MOST_POINTS = 1_000


def score(network: Result, gold: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the measures and a sentence for the page, and the curves for its scripts."""
    measures, ranking = evaluate(network, gold), compare(network, gold).ranking
    verdict = f"The gold standard has {count(measures['true_edges'], 'edge')}"
    if selected := measures["selected"]:
        scored = "" if selected == len(network.cut()) else " that it can judge"
        verdict += (
            f", among them {measures['true_positives']:,} of the {selected:,} selected{scored}"
        )
    shown = {
        MEASURE_LABELS[name]: measures[name] for name in _SHOWN if measures.get(name) is not None
    }
    pr, roc, bins = (
        ranking.precision_recall_curve(),
        ranking.roc_curve(),
        ranking.calibration_curve(),
    )
    curves = {
        "pr": _curve(pd.concat([pr[:1].assign(recall=0.0), pr])[["recall", "precision"]]),
        "roc": _curve(roc[["false_positive_rate", "true_positive_rate"]]),
        "calibration": _curve(bins[["confidence", "true_share"]])
        | {"edges": bins["pairs"].tolist()},
        "chance": measures["chance"],
        "selected": selected
        and {
            "precision": measures["precision"],
            "recall": measures["sensitivity"],
            "fallout": measures["false_positives"] / max(ranking.pairs - ranking.edges, 1),
        },
    }
    return {"verdict": f"{verdict}.", "measures": shown}, curves


def _curve(points: pd.DataFrame) -> dict[str, Any]:
    """Keep points evenly along the curve's length, so that it loses no visible corner."""
    x, y = points.to_numpy(float).T
    length = np.cumsum(np.hypot(np.diff(x, prepend=0), np.diff(y, prepend=0)))
    if len(x) > _MOST_POINTS:
        kept = np.searchsorted(length, np.linspace(0, length[-1], _MOST_POINTS))
        x, y = x[np.unique(kept)], y[np.unique(kept)]
    return {"x": numbers(x), "y": numbers(y)}
