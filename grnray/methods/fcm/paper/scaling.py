"""The range of a map's states."""

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.scales import UnitRange

MIDDLE = 0.5
"""The state of a gene that is flat or was never measured."""


def state_range(values: Array) -> UnitRange:
    """Data in [0, 1] stay as they are. Otherwise each gene is stretched to fill that range."""
    if ((values < 0) | (values > 1)).any():
        return UnitRange.of(values, MIDDLE)
    return UnitRange(np.zeros(len(values)), np.ones(len(values)))
