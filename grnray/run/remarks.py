"""What a run says about the limits of its result."""

from typing import Any

from grnray.data.study import Observations
from grnray.data.wording import count, some
from grnray.dynamics.fit.summary import remedies

_NAMED_GROUPS = 5


def on_alike(groups: list[list[str]]) -> list[str]:
    if not groups:
        return []
    named = "; ".join(some(group) for group in groups[:_NAMED_GROUPS])
    more = f". run.json lists all {count(len(groups), 'group')}" * (len(groups) > _NAMED_GROUPS)
    return [
        "The data can't tell these regulators apart, so each group shares the credit for its "
        f"targets and has no edge within it: {named}{more}."
    ]


def on_no_edges(observations: Observations, estimates: dict[str, Any]) -> str:
    trial = estimates["calibration"]
    cause = "no regulator explains a target clearly enough"
    if 2 * trial.get("decoy_edges", 0) > trial.get("regulator_edges", 0):
        cause = "decoys and hidden common causes explain the genes about as well as regulators do"
    return f"These data support no edge: {cause}. {remedies(observations)} would help."
