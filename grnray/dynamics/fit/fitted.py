"""What the fit hands to the methods."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from grnray.data.activities import RegulatorActivities
from grnray.data.arrays import Array
from grnray.dynamics.fit.hyperparameters import Hyperparameters
from grnray.dynamics.fit.screen import ShortLists
from grnray.dynamics.shared import Dynamics


class Sampled(NamedTuple):
    """What the screen found for some targets."""

    genes: Array
    log_factors: Array
    """[gene, regulator], without the user's prior."""


@dataclass(frozen=True, eq=False)
class Fitted:
    dynamics: Dynamics
    lists: ShortLists
    estimates: dict[str, Any]
    """As JSON for `run.json`."""
    notes: list[str]
    """The same in sentences for the user."""
    decided_by: str | None = None
    """The one method that counts in the merge, if the evidence has ruled the others out."""
    activities: RegulatorActivities | None = None
    hyper: Hyperparameters | None = None
    """None for the plain map, which has none to estimate."""
    sampled: Sampled | None = None
    alike: Sequence[Array] = ()
    """Groups of genes that the data can't tell apart as regulators."""
