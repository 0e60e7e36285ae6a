"""How strongly each regulator's targets speak for it. This ranks the drivers, and tests nothing.

With the genes' `weighted` responses x [gene, time] and a regulon's edge weights e, its activity is
a = e·x / |e|, the z-score of decoupler's univariate linear model (Badia-i-Mompel et al. 2022). In a
ridge regression on all regulons, those that share targets compete, which gives a second z-score b.
The score is the root of Σ (a² + b²) / 2 over the times, weighed by what the regulator's own mRNA
says. The constants are tuned: see docs/drivers.md.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grnray.analysis import constants
from grnray.analysis.enrichment import Regulons
from grnray.analysis.responses import Response
from grnray.data.arrays import Array
from grnray.data.study import Observations


class Competition(NamedTuple):
    """The ridge regression on the regulons, which serves every response."""

    lengths: Array
    """[regulon]: of its edge weights, about their mean over the genes."""
    ridge: Array
    """[regulon, regulon]: turns the activities into z-scores of the joint fit."""

    @classmethod
    def of(cls, regulons: Regulons, genes: int) -> "Competition":
        sums = regulons.weights.sum(axis=1)
        gram = (regulons.weights @ regulons.weights.T).toarray() - np.outer(sums, sums) / genes
        lengths = np.sqrt(np.maximum(np.diag(gram), 1e-9))
        gram /= np.outer(lengths, lengths)
        inverse = np.linalg.inv(gram + constants.COMPETITION_RIDGE * np.eye(len(gram)))
        # The fit's covariance is A⁻¹ G A⁻¹ = A⁻¹ − λ A⁻², for A = G + λ I.
        variance = np.diag(inverse) - constants.COMPETITION_RIDGE * np.sum(inverse**2, axis=1)
        return cls(lengths, inverse / np.sqrt(np.maximum(variance, 1e-9))[:, None])


def denoised(response: Response) -> Array:
    """[gene, time]: each departure, shrunk as far as its replicates scatter (a Wiener filter)."""
    departure, contrast = response.departure(), response.contrast
    if not contrast.replicated():
        return departure
    squares, degrees = (response.levels @ contrast.residuals) ** 2, contrast.residuals.shape[1]
    # Each gene's variance is drawn towards the typical one, as in limma (Smyth 2004).
    typical = np.median(squares.mean(axis=1)) * constants.VARIANCE_DEGREES
    variance = (squares.sum(axis=1) + typical) / (degrees + constants.VARIANCE_DEGREES)
    noise = variance * np.mean(np.sum(contrast.weights**2, axis=0))
    power = np.mean(departure**2, axis=1)
    return departure * (power / (power + noise + 1e-18))[:, None]


def standard_scores(response: Response, targets: Array) -> Array:
    """[gene, time]: every time has variance 1 over the targets, so an early one counts as much."""
    x = denoised(response)
    x = x - x[targets].mean(axis=0)
    spread = x[targets].std(axis=0)
    return x / np.where(spread > 1e-9, spread, np.inf)


def weighted(response: Response, targets: Array) -> Array:
    """`standard_scores`, partly whitened so that the main trend does not drown a brief response.

    Each singular value s is divided by a power of √(s² + f²), where f is their median.
    """
    standard = standard_scores(response, targets)
    squares, axes = np.linalg.eigh(standard[targets].T @ standard[targets])
    kept = squares > 1e-9 * squares[-1] + 1e-12
    if not kept.any():
        return standard
    singular, axes = np.sqrt(squares[kept]), axes[:, kept]
    gain = np.hypot(singular, np.median(singular)) ** -constants.WHITENING
    x = standard @ (axes * gain) @ axes.T
    return x / np.sqrt(np.sum(x[targets] ** 2) / len(targets))


def scores(
    regulons: Regulons, competition: Competition, response: Response, observations: Observations
) -> tuple[Array, Array]:
    """The score of each course [regulon], and the activity at each time [regulon, time]."""
    targets, sizes = observations.targets, regulons.sizes()
    standard, x = standard_scores(response, targets), weighted(response, targets)
    alone = regulons.weights @ x / competition.lengths[:, None]
    squares = (alone**2 + (competition.ridge @ alone) ** 2) / 2
    if not (response.absolute or response.period):
        falling = 1 - (1 - constants.FALLING_WEIGHT) * regulons.unsigned[:, None]
        squares *= np.where(alone < 0, falling, 1)
    # Targets that respond strongly count a little even if they go both ways.
    size = np.linalg.norm(x, axis=1)
    excess = (size - size[targets].mean()) / (size[targets].std() + 1e-12)
    unrest = np.maximum(abs(regulons.weights) @ excess / competition.lengths, 0)
    total = squares.sum(axis=1) + constants.UNREST_WEIGHT * unrest**2
    total *= sizes / (sizes + constants.IDLE_TARGETS)
    total *= _own_weight(size, observations)[regulons.regulators]
    return np.sqrt(total), regulons.weights @ standard / competition.lengths[:, None]


def _own_weight(size: Array, observations: Observations) -> Array:
    """[gene]: more for one that responds itself and is abundant, and less for a silent one."""
    measured = ~np.isnan(observations.values).all(axis=1)

    def share_below(values: Array) -> Array:
        ranks = pd.Series(np.where(measured, values.round(9), np.nan)).rank()
        return (ranks / (measured.sum() + 1)).fillna(0.5).to_numpy()

    weight = np.maximum(1 - share_below(size), 1e-3) ** -constants.OWN_RESPONSE
    if not observations.log_scale:  # the mean of a log ratio is no abundance
        level = share_below(np.nansum(observations.values, axis=1))
        weight *= np.exp(constants.OWN_LEVEL * (level - 0.5))
    if observations.unexpressed is not None:
        weight[observations.unexpressed] *= constants.UNEXPRESSED_WEIGHT
    return weight
