"""The evidence of one gene for a treatment, and for each time at which it may have ended."""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.fit import gibbs
from grnray.fit.linear import fit_linear
from grnray.jit.vectors import transposed
from grnray.model import timeline
from grnray.model.constants import PUSH_CHANCES, PUSH_SIZE
from grnray.model.evidence import Regression, alternatives, overlaps
from grnray.model.regression import Model, Target
from grnray.settings import Settings


class Treatments(NamedTuple):
    """The ends of the treatment that are compared."""

    ends: Array
    pushes: Array
    """[point, end × treated condition] as float32."""


def open_treatments(
    observations: Observations, start: float, settings: Settings
) -> Treatments | None:
    wanted, ends = settings.dynamics.treatment_end, timeline.treatment_ends(observations, start)
    if wanted == "none" or not len(ends):
        return None
    ends = ends if isinstance(wanted, str) else np.array([wanted])
    each = [transposed(PUSH_SIZE * timeline.pushes(observations, start, end)) for end in ends]
    return Treatments(ends, np.hstack(each))


def treatment_alone(
    model: Model, target: Target, draw: gibbs.Draw, treatments: Treatments
) -> Array:
    """[end, push chance] for a gene without regulators, with its memory integrated out.

    Fitted without the pushes, its memory would grow to carry them, and then one step of treatment
    would explain as much as all the true ones.
    """
    without, gains = [], []
    for memory in model.dynamics.noise_grid.memories[::2].tolist():
        noise = model.whitening(target, draw.noise._replace(memory=memory))
        evidence, gain = treatment_evidence(draw.regression._replace(noise=noise), treatments)
        without.append(evidence - model.dynamics.sample_weight * noise.log_determinant / 2)
        gains.append(without[-1] + gain)
    return np.logaddexp.reduce(gains) - np.logaddexp.reduce(without)


def treatment_evidence(regression: Regression, treatments: Treatments) -> tuple[float, Array]:
    """The log evidence without pushes, and what they add to it [end, push chance π].

    That is Σ over conditions of log(1 − π + π × the push's Bayes factor).
    """
    regulators = regression.columns[regression.source < regression.regulators]
    fit = fit_linear(regression, regression.noise, regulators)
    overlap = overlaps(regression.noise, fit, treatments.pushes)
    gains = alternatives(regression, fit, overlap, -1)[0].reshape(len(treatments.ends), -1, 1)
    either = np.logaddexp(np.log1p(-PUSH_CHANCES), np.log(PUSH_CHANCES) + gains)
    return fit.log_evidence, either.sum(axis=1)
