"""How well a ranking, or a selected set, matches the true edges.

A measure whose denominator is empty is NaN, except that selecting nothing has precision 0.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from grnray.data.arrays import Array

CALIBRATION_BINS = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The pairs that a list scores. All other pairs tie for last place, and are only counted."""

    scores: Array
    true: Array
    """Whether each scored pair is an edge."""
    pairs: int
    """How many pairs there are, scored or not."""
    edges: int
    """How many of them are edges."""

    def _steps(self) -> tuple[Array, Array]:
        """True and false positives, accumulated down the groups of equal scores."""
        _, group = np.unique(-self.scores, return_inverse=True)
        called, hits = np.cumsum(np.bincount(group)), np.cumsum(np.bincount(group, self.true))
        if len(self.scores) < self.pairs:
            called, hits = np.append(called, self.pairs), np.append(hits, self.edges)
        return hits, called - hits

    def aupr(self) -> float:
        """Average precision: the precision at each threshold, weighted by the recall it adds."""
        hits, misses = self._steps()
        return ratio(np.diff(hits, prepend=0) @ (hits / (hits + misses)), self.edges)

    def aupr_trapezoid(self) -> float:
        """The area under straight lines between the thresholds, from a precision of 1."""
        hits, misses = self._steps()
        precision = np.append(1, hits / (hits + misses))
        return ratio(np.trapezoid(precision, np.append(0, hits)), self.edges)

    def aupr_dream4(self) -> float:
        """The DREAM challenges' area (Stolovitzky et al. 2009): ties come in random order.

        A step finds d edges, one in every s pairs, after h edges in n pairs. It adds
        ∫ (h + x) / (n + s x) dx over 0 ≤ x ≤ d, which is (d + (h − n / s) ln(1 + s d / n)) / s.
        """
        hits, misses = self._steps()
        d, size = np.diff(hits, prepend=0), np.diff(hits + misses, prepend=0)
        h, n, density = hits - d, hits + misses - size, d / size
        area = density * (d + (h - n * density) * np.log1p(size / np.maximum(n, 1)))
        return ratio(area.sum(), self.edges)

    def auroc(self) -> float:
        """The chance that an edge outranks a pair that is none; a tie counts half."""
        hits, misses = self._steps()
        outranked = np.diff(misses, prepend=0) @ (hits - np.diff(hits, prepend=0) / 2)
        return ratio(float(outranked), self.edges * (self.pairs - self.edges))

    def precision_recall_curve(self) -> pd.DataFrame:
        """`recall` and `precision` at each threshold, from the top down."""
        hits, misses = self._steps()
        return pd.DataFrame({"recall": hits / self.edges, "precision": hits / (hits + misses)})

    def roc_curve(self) -> pd.DataFrame:
        """`false_positive_rate` and `true_positive_rate` at each threshold, from the origin."""
        hits, misses = self._steps()
        return pd.DataFrame(
            {
                "false_positive_rate": np.append(0, misses) / max(self.pairs - self.edges, 1),
                "true_positive_rate": np.append(0, hits) / self.edges,
            }
        )

    def calibration_curve(self, bins: tuple[float, ...] = CALIBRATION_BINS) -> pd.DataFrame:
        """`low`, `high`, `pairs`, mean `confidence` and `true_share` of each bin that has pairs."""
        place = np.digitize(self.scores, bins[1:-1])
        rows = [
            (low, high, inside.sum(), self.scores[inside].mean(), self.true[inside].mean())
            for number, (low, high) in enumerate(pairwise(bins))
            if (inside := place == number).any()
        ]
        return pd.DataFrame(rows, columns=["low", "high", "pairs", "confidence", "true_share"])

    def cut_measures(self, selected: Array) -> dict[str, float]:
        """The measures of the network made of the `selected` scored pairs."""
        called, hits = int(selected.sum()), int(self.true[selected].sum())
        false, absent = called - hits, self.pairs - self.edges
        precision, sensitivity = hits / max(called, 1), ratio(hits, self.edges)
        specificity = ratio(absent - false, absent)
        return {
            "precision": precision,
            "sensitivity": sensitivity,
            "specificity": specificity,
            "f_score": harmonic_mean(precision, sensitivity),
            "ss_mean": harmonic_mean(sensitivity, specificity),
            "fdr": false / max(called, 1),
            "selected": called,
            "true_positives": hits,
            "false_positives": false,
        }


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def harmonic_mean(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a + b else 0.0
