"""Whole maps as a result folder holds them."""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.hubs import logistic
from grnray.dynamics.scales import UnitRange
from grnray.dynamics.steady_state import Relaxation, SteadyState, relax
from grnray.methods.fcm.constants import STEEPNESS

KIND = "published-maps"


class StoredMaps(NamedTuple):
    """The last front."""

    maps: Array
    """[member, regulator, target]."""
    errors: Array
    parts: Array
    """[member]: its share of the ensemble."""
    regulators: Array
    targets: Array
    unit: UnitRange
    start: Array
    """[gene]: the mean state, where the relaxation starts."""
    steepness: float = STEEPNESS
    relaxation: Relaxation = Relaxation()

    def steady_state(self, held: dict[int, float]) -> SteadyState:
        """Of each map of the ensemble. A level beyond the states' range is clipped to it."""
        maps, (low, span) = self.maps[self.parts > 0].astype(float), self.unit

        def following(levels: Array) -> Array:
            state = ((levels - low) / span).clip(0, 1)[:, self.regulators]
            net = np.clip(self.steepness * np.einsum("mr,mrt->mt", state, maps), -500, 500)
            return low[self.targets] + span[self.targets] * logistic(net)

        start = np.tile(self.unit.back(self.start), (len(maps), 1))
        return relax(following, start, self.targets, held, span, self.relaxation)
