"""The transfer function of a fuzzy cognitive map, in a form that loops can vectorise."""

import numpy as np

from grnray.runtime.jit.compiled import kernel
from grnray.runtime.jit.elementary import exp

_ONE = np.float32(1)


@kernel
def sigmoid(x: float) -> np.float32:
    """1 / (1 + exp(-x)) in float32, within 3e-7."""
    return _ONE / (_ONE + exp(-np.float32(x)))
