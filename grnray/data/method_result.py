"""What one method hands to the merge, and a result folder keeps of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from grnray.data.arrays import Array, Arrays, from_arrow, opened


@dataclass(frozen=True, eq=False)
class MethodResult:
    """What one method found. Genes are numbers into `Observations.values`."""

    ranking: pd.DataFrame | bytes
    """Its `edges`, or their Arrow file. A genome has millions, which a run itself never reads."""
    kind: str
    """What `models` are, which says who can decode them."""
    ensemble: Arrays | bytes
    courses: Array | bytes
    """These two are its `models` and its `fitted`, or their Arrow files."""
    convergence: pd.DataFrame
    """`step` and `error`: the search's best error so far, averaged over targets."""
    fronts: pd.DataFrame | None = None
    """`target` (-1 for a map of all genes), then `error` and one more column, which is named
    after the second objective."""
    weights: pd.DataFrame | None = None
    """`regulator`, `target` and `weight`: a map's non-zero weights, self-loops included."""
    logic: pd.DataFrame | None = None
    """A row for each regulator of each gate: `target`, `gate` (counted within the target),
    `operator` (1 for AND, 0 for OR), `regulator`, `negated` and the gate's `support`."""
    evidence: Array | None = None
    """[searched target]: its log evidence under this form of model. Only its mean is stored."""
    estimates: dict[str, Any] = field(default_factory=dict)
    """What the method estimated or measured, as JSON for `run.json`."""

    @cached_property
    def edges(self) -> pd.DataFrame:
        """`regulator`, `target`, `confidence`, `sign` and `lag` (in the input's unit of time).

        A method with a rule of its own adds `selected`. There are no self-loops, and absent pairs
        have no evidence.
        """
        if not isinstance(self.ranking, bytes):
            return self.ranking
        edges: pd.DataFrame = opened(self.ranking).to_pandas(ignore_metadata=True)
        return edges

    @cached_property
    def models(self) -> Arrays:
        """The fitted ensemble, with every constant that decoding it takes."""
        held = self.ensemble
        return from_arrow(opened(held)) if isinstance(held, bytes) else held

    @cached_property
    def fitted(self) -> Array:
        """[target, point] as float32: the fitted course of each of `Observations.targets`.

        It is on the scale of `Observations.values`, and NaN where the model says nothing.
        """
        held = self.courses
        return from_arrow(opened(held))["fitted"] if isinstance(held, bytes) else held


def merge_weights(results: Iterable[MethodResult]) -> Array:
    """What each method counts for: 0 if the evidence has ruled it out, unless it has all."""
    weights = np.array([one.estimates.get("merge_weight", 1.0) for one in results])
    return weights if weights.any() else weights + 1
