"""The plain map as a model of one target."""

import numpy as np

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics.regression import Model, Noise, Target
from grnray.dynamics.scales import Scale
from grnray.dynamics.shared import Dynamics


class PlainModel(Model):
    """The plain map, x(t + 1) = sigmoid(5 W x(t)): one scale, self-loops, and maybe no noise."""

    @property
    def capacity(self) -> int:
        return self.regulators

    def target(self, gene: int) -> Target:
        values = np.where(self._series_start, np.nan, self._unforced(gene))
        return self._target(gene, values, Scale.plain())

    def output_range(self, target: Target) -> Array:
        return target.scale.forward(np.array([0.0, 1.0]))

    def _memory_doubt(self) -> float:
        return 0.0

    def _expected_noise(self, noise: Noise) -> float:
        return noise.size


def model_of(observations: Observations, dynamics: Dynamics) -> Model:
    return (PlainModel if dynamics.plain else Model)(observations, dynamics)
