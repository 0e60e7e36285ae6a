"""The posterior around a model that a search has found.

A search keeps the best model of each set of regulators. Around each lie many that differ in their
pushes, lags and weak inputs, and that together may outweigh it. They are summed by Gibbs sampling,
with the drive taken as linear in its inputs at the slope that it has in the model.
"""

import numpy as np
from numpy.random import Generator

from grnray.data.arrays import Array
from grnray.dynamics.fit.sampler import sample_linear
from grnray.dynamics.inclusion import Inclusion, accumulate, empty_inclusion
from grnray.dynamics.likelihood import Fit, Regression, overlaps


def linearised(regression: Regression, fit: Fit) -> Regression:
    """The linear problem that Gauss-Newton solves at a fit whose inputs all share one slope."""
    noise = regression.noise._replace(
        intake=regression.noise.intake * fit.slope,
        data=fit.weights @ fit.white[:-1] + fit.white[-1],
    )
    return regression._replace(noise=noise)


def judged_alone(regression: Regression, fit: Fit) -> Inclusion:
    """Each input's probability given the others of this one model, without sampling."""
    inclusion = empty_inclusion(regression)
    accumulate(regression, fit, overlaps(regression.noise, fit, regression.across), 1.0, inclusion)
    return inclusion


def explore(
    regression: Regression, inputs: Array, room: int, sweeps: int, rng: Generator
) -> tuple[Inclusion, Array]:
    """Sample from a model with these inputs. Return the probabilities, and the last inputs."""
    slots, inclusion = np.full(room, -1), empty_inclusion(regression)
    slots[: len(inputs)] = inputs[:room]
    sample_linear(regression, slots, sweeps, inclusion, rng)
    return inclusion, np.sort(slots[slots >= 0])
