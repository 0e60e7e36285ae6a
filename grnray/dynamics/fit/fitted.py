"""What the fit hands to the combiner and the methods."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from grnray.data.activities import RegulatorActivities
from grnray.data.arrays import Array
from grnray.data.column import Column
from grnray.data.hidden import HiddenRegulators
from grnray.dynamics.fit.hyperparameters import Hyperparameters
from grnray.dynamics.fit.screen import ShortLists
from grnray.dynamics.hubs import Hubs
from grnray.dynamics.shared import Dynamics


class Screen(NamedTuple):
    """What the linear fits say about the edges, before either method has searched."""

    column: Column
    hubs: Hubs
    activity_share: float
    """Of the fitted edges, those that go through an activity."""
    displaced: Array | None = None
    """[regulator]: the share of its probable edges that it has lost to hidden regulators."""


def probable_edges(column: Column, hubs: Hubs, rows: Array | slice = slice(None)) -> Array:
    """[regulator]: how many of its edges into these targets are more likely than not."""
    odds, found = hubs.log_odds(), column.rows(rows)
    return np.bincount(found.source[found.value + odds[found.source] > 0], minlength=len(odds))


@dataclass(frozen=True, eq=False)
class Fitted:
    dynamics: Dynamics
    hyper: Hyperparameters
    lists: ShortLists
    estimates: dict[str, Any]
    """As JSON for `run.json`."""
    notes: list[str]
    """The same in sentences for the user."""
    screen: Screen | None = None
    """None for the plain map, which has no screen."""
    activities: RegulatorActivities | None = None
    hidden: HiddenRegulators | None = None
