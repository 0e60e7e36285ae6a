"""What the fit hands to the combiner and the methods."""

from dataclasses import dataclass
from typing import Any

from grnray.data.activities import RegulatorActivities
from grnray.dynamics.fit.hyperparameters import Hyperparameters
from grnray.dynamics.fit.screen import ScreenResult, ShortLists
from grnray.dynamics.shared import Dynamics


@dataclass(frozen=True, eq=False)
class Fitted:
    dynamics: Dynamics
    hyper: Hyperparameters
    lists: ShortLists
    estimates: dict[str, Any]
    """As JSON for `run.json`."""
    notes: list[str]
    """The same in sentences for the user."""
    screened: ScreenResult | None = None
    """None for the plain map, which has no screen."""
    activities: RegulatorActivities | None = None
