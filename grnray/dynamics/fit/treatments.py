"""The evidence of one gene for a treatment, and for each time at which it may have ended."""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array, frozen
from grnray.data.study import Observations
from grnray.dynamics import timeline
from grnray.dynamics.constants import PUSH_CHANCES, PUSH_SIZE
from grnray.dynamics.fit import gibbs
from grnray.dynamics.fit.linear import fit_linear
from grnray.dynamics.kalman import Filter, whiten_across
from grnray.dynamics.likelihood import Fit, Overlaps, Regression, alternatives
from grnray.dynamics.regression import Model, Target
from grnray.runtime.jit.compiled import kernel
from grnray.runtime.jit.vectors import transposed
from grnray.settings import Settings


class Treatments(NamedTuple):
    """The ends of the treatment that are compared."""

    ends: Array
    pushes: Array
    """[point, end] as float32: those of all conditions together, since they share no series."""
    condition: Array
    """[point]: which of the treated conditions it belongs to, or -1."""


def open_treatments(
    observations: Observations, start: float, settings: Settings
) -> Treatments | None:
    wanted, ends = settings.dynamics.treatment_end, timeline.treatment_ends(observations, start)
    if wanted == "none" or not len(ends):
        return None
    ends = ends if isinstance(wanted, str) else np.array([wanted])
    together = np.array([timeline.pushes(observations, start, end).sum(axis=0) for end in ends])
    return Treatments(ends, transposed(PUSH_SIZE * together), timeline.treated_as(observations))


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
    overlap = overlaps_by_condition(regression.noise, fit, treatments)
    gains = alternatives(regression, fit, overlap, -1)[0].reshape(-1, len(treatments.ends), 1)
    either = np.logaddexp(np.log1p(-PUSH_CHANCES), np.log(PUSH_CHANCES) + gains)
    return fit.log_evidence, either.sum(axis=0)


def overlaps_by_condition(noise: Filter, fit: Fit, treatments: Treatments) -> Overlaps:
    """`evidence.overlaps` of the pushes [condition × end], at a cost of one condition's.

    The filter carries nothing into the next series, so each push w is a part of their whitened
    sum. The latent factors B, whose rows b are orthogonal, come in afterwards. With P = I − B'B,

        (Pw)'r = w'(Pr),      |Pw|² = |w|² − Σ (2 − |b|²) (b'w)²
    """
    factors, rows = noise.factors, len(fit.white)
    bare = noise._replace(factors=factors[:0])
    white = whiten_across(bare, frozen(treatments.pushes), fit.slope, 0, len(treatments.ends))[0]
    against = np.vstack([fit.white - fit.white @ factors.T @ factors, factors])
    sums = _sums(against, white, frozen(treatments.condition)).reshape(len(against) + 1, -1)
    squares = sums[-1] - (2 - np.sum(factors**2, axis=1)) @ sums[rows:-1] ** 2
    return Overlaps(sums[:rows].astype(np.float32), squares.astype(np.float32))


@kernel
def _sums(rows: Array, white: Array, condition: Array) -> Array:
    """[row + 1, condition, end]: the products with `white` [point, end], and last its squares."""
    count = 0
    for one in condition:
        count = max(count, one + 1)
    sums = np.zeros((len(rows) + 1, count, white.shape[1]))
    for t in range(len(white)):
        for i in range(len(sums) if condition[t] >= 0 else 0):
            out, pushes = sums[i, condition[t]], white[t]
            for end in range(len(out)):
                out[end] += (rows[i, t] if i < len(rows) else pushes[end]) * pushes[end]
    return sums
