"""How many of a simulation's gates and hidden regulators a run has found."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from grnray.data.result import Result
from grnray.sweeps.simulate import Simulation

FEWEST_TARGETS = 10
"""A hidden regulator with fewer is not asked for."""
LEAST_CORRELATION = 0.8
"""Between its log activity and a reported course, for it to count as found."""

Gate = tuple[str, str, frozenset[str]]
"""The target, AND or OR, and the regulators, each with any NOT."""


class Planted(NamedTuple):
    gates: set[Gate]
    activities: pd.DataFrame
    """The log activities of the hidden regulators that are asked for."""

    @classmethod
    def of(cls, made: Simulation) -> Self:
        truth, gates = made.truth, set()
        if "logic" in truth:
            for target, gate in truth[truth["logic"] != ""].groupby("target"):
                literals = np.where(gate["weight"] < 0, "NOT ", "") + gate["regulator"]
                gates.add((str(target), gate["logic"].iloc[0], frozenset(literals)))
        sizes = truth["regulator"].value_counts()
        large = made.hidden_activities.filter(items=sizes.index[sizes >= FEWEST_TARGETS])
        return cls(gates, large.apply(np.log))

    def measures(self, result: Result) -> dict[str, int]:
        found: dict[str, int] = {}
        if self.gates:
            named = {_gate(*row) for row in result.logic[["target", "logic"]].to_numpy()}
            found |= {"gates": len(self.gates), "gates_named": len(named)}
            found["gates_right"] = len(named & self.gates)
        if count := len(self.activities.columns):
            courses = pd.concat([self.activities, result.hidden_courses], axis=1)
            alike = np.abs(courses.corr().to_numpy())[:count, count:]
            found["hidden"] = count
            found["hidden_found"] = int(np.any(alike > LEAST_CORRELATION, axis=1).sum())
        return found


def _gate(target: str, logic: str) -> Gate:
    operator = "AND" if " AND " in logic else "OR"
    return target, operator, frozenset(logic.split(f" {operator} "))
