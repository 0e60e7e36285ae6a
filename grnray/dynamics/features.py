"""What may drive a target: a regulator at some lag and through some shape, or a treatment's push.

An input is named by a code, `source << 8 | lag << 3 | shape`. Sources count the regulators and
then the treated conditions.
"""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.constants import EQUALISE, HILL, LEAST_SPREAD, PUSH_SIZE, THRESHOLDS
from grnray.runtime.jit.compiled import kernel

SHAPES = len(THRESHOLDS)
ACTIVITY = SHAPES
"""In the place of a shape: the input is the regulator's activity, as it is and without a lag."""
SOURCE_SHIFT = 8
LAG_SHIFT = 3
NO_INPUT = -1


def encode(source: Array, lag: Array, shape: Array) -> Array:
    return source << SOURCE_SHIFT | lag << LAG_SHIFT | shape


def decode(code: Array) -> tuple[Array, Array, Array]:
    """Return the source, the lag and the shape."""
    variant = code & (1 << SOURCE_SHIFT) - 1
    return code >> SOURCE_SHIFT, variant >> LAG_SHIFT, variant & (1 << LAG_SHIFT) - 1


class Features(NamedTuple):
    """All that is needed to compute any input at every point."""

    signal: Array
    """[regulator, point]: levels, from 0 to about 1, without gaps."""
    centre: Array
    """[regulator, shape]."""
    gain: Array
    """[regulator, shape]."""
    delays: Array
    """See `timeline.delays`."""
    pushes: Array
    """See `timeline.pushes`."""
    activity: Array
    """[point, regulon] as float32: `Activities.drives` of the target's fold."""
    regulon: Array
    """[regulator]: its column there, or -1."""


def hill(level: Array, threshold: Array, coefficient: int) -> Array:
    """xⁿ / (xⁿ + Kⁿ), or x itself where the threshold K is 0."""
    power = np.maximum(level, 0) ** coefficient
    return np.where(threshold > 0, power / (power + threshold**coefficient + 1e-300), level)


def normalisation(signal: Array) -> tuple[Array, Array]:
    """Return `Features.centre` and `Features.gain`. They leave an activity as it is."""
    effects = (hill(signal, threshold, HILL) for threshold in np.array(THRESHOLDS))
    centre, spread = np.array([(one.mean(1), one.std(1)) for one in effects]).transpose(1, 2, 0)
    spread = spread + LEAST_SPREAD
    gain = 1 / (
        spread**EQUALISE
        * np.median(spread[np.ptp(signal, axis=1) > 0] if signal.std(1).any() else spread, axis=0)
        ** (1 - EQUALISE)
    )
    return np.c_[centre, np.zeros(len(signal))].copy(), np.c_[gain, np.ones(len(signal))].copy()


def columns(features: Features, codes: Array) -> Array:
    """[code, point]: the inputs' values. Sorted codes share the work of a delay."""
    out = np.empty((len(codes), features.signal.shape[1]))  # unlike a kernel, it gets huge pages
    _fill(features, codes, out)
    return out


@kernel
def _fill(features: Features, codes: Array, out: Array) -> None:
    regulators, n = features.signal.shape
    protein, delayed = np.zeros(n + 1), np.empty(n)
    for c in range(len(codes)):
        source, row = codes[c] >> SOURCE_SHIFT, out[c]
        if source >= regulators:
            for t in range(n):
                row[t] = PUSH_SIZE * features.pushes[source - regulators, t]
            continue
        shape = codes[c] & (1 << LAG_SHIFT) - 1
        if shape == ACTIVITY:
            for t in range(n):
                row[t] = features.activity[t, features.regulon[source]]
            continue
        if c == 0 or codes[c] >> LAG_SHIFT != codes[c - 1] >> LAG_SHIFT:
            level = features.signal[source]
            table = features.delays[(codes[c] & (1 << SOURCE_SHIFT) - 1) >> LAG_SHIFT]
            now = before = 0.0
            for t in range(n):
                now = table[0, t] * now + (table[1, t] * before + table[2, t] * level[t])
                protein[t], before = now, level[t]
            for t in range(n):
                at = np.uint32(table[3, t])
                delayed[t] = protein[at] + (table[3, t] - at) * (protein[at + 1] - protein[at])
        centre, gain = features.centre[source, shape], features.gain[source, shape]
        half = THRESHOLDS[shape] ** HILL
        for t in range(n):
            power = max(delayed[t], 0.0) ** HILL
            row[t] = gain * ((power / (power + half) if shape else delayed[t]) - centre)
