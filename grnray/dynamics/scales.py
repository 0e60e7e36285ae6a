"""The scales on which genes are read and fitted."""

from typing import NamedTuple, Self

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.constants import ZERO_OFFSET


class UnitRange(NamedTuple):
    """x = (value − low) / span. The fields have an entry for each gene, or broadcast."""

    low: Array
    span: Array

    @classmethod
    def of(cls, values: Array, flat_at: float = 0.0) -> Self:
        """Stretch each of `values` [gene, point] to [0, 1]. A flat gene lands on `flat_at`."""
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        varies = high > low
        return cls(
            np.where(varies, low, np.nan_to_num(low) - flat_at), np.where(varies, high - low, 1)
        )

    def forward(self, values: Array) -> Array:
        """`values` has the genes on its first axis."""
        return ((values.T - self.low) / self.span).T

    def back(self, x: Array) -> Array:
        return (self.low + self.span * x.T).T


class Scale(NamedTuple):
    """y = ((x / unit + offset) ** power - centre) / spread, with the logarithm at power 0.

    This is a Box-Cox transform (Box and Cox 1964), chosen so that the noise is about the same at
    every level. The fields are numbers for one gene, or arrays that broadcast for several.
    """

    power: float
    unit: Array
    offset: Array
    centre: Array
    spread: Array

    @classmethod
    def fit(cls, values: Array, power: float) -> Self:
        """The scale that gives one gene's values mean 0 and variance 1."""
        seen = values[~np.isnan(values)]
        unit, offset = (1.0, 0.0) if power == 1 else (_mean(seen) or 1.0, ZERO_OFFSET)
        bent = _bend(seen / unit + offset, power)
        centre = _mean(bent)
        spread = np.sqrt(_mean((bent - centre) ** 2))
        return cls(power, *np.array([unit, offset, centre, spread or 1.0]))

    @classmethod
    def plain(cls) -> Self:
        """The scale of a plain fuzzy cognitive map, the same for every gene."""
        return cls(1.0, *np.array([1.0, 0.0, 0.5, 0.25]))

    def forward(self, values: Array) -> Array:
        return (_bend(values / self.unit + self.offset, self.power) - self.centre) / self.spread

    def back(self, y: Array) -> Array:
        bent = y * self.spread + self.centre
        if self.power == 1:
            return bent
        straight = np.maximum(bent, 0) ** (1 / self.power) if self.power else np.exp(bent)
        return np.maximum(straight - self.offset, 0) * self.unit

    def log_slope(self, values: Array) -> Array:
        """log dy/dx, which makes likelihoods on different scales comparable."""
        if self.power == 1:
            return 0 * values - np.log(self.spread)
        bend = (self.power - 1) * np.log(values / self.unit + self.offset)
        return bend + np.log((self.power or 1) / (self.unit * self.spread))


def _mean(values: Array) -> float:
    """Several times as quick as NumPy's on one gene's values, and this runs for every power."""
    return float(np.add.reduce(values) / len(values))


def _bend(values: Array, power: float) -> Array:
    return values**power if power else np.log(values)
