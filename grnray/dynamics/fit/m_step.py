"""The M step, on the driver: move each hyperparameter to where the E step's evidence points."""

from dataclasses import replace

import numpy as np

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics import constants
from grnray.dynamics.constants import INDEPENDENT_WEIGHT, PUSH_CHANCES
from grnray.dynamics.fit.e_step import Expectations, NoiseStatistics
from grnray.dynamics.fit.grid import Grid
from grnray.dynamics.fit.hyperparameters import (
    Hyperparameters,
    expected_noise,
    expected_shapes,
    given,
)
from grnray.dynamics.hubs import Hubs
from grnray.dynamics.shared import NoiseGrid
from grnray.settings import Settings


def from_own_pasts(
    hyper: Hyperparameters,
    compared: Grid,
    noise: NoiseStatistics,
    observations: Observations,
    settings: Settings,
) -> Hyperparameters:
    """Take only what does not depend on knowing the genes' regulators."""
    hyper = _best_values(hyper, compared, noise, observations, settings)
    design_effect = max(float(noise.dependence[:, 1].mean()), 1)  # Kish (1965)
    return replace(
        hyper,
        typical_noise=float(np.median(noise.size)),
        design_effect=design_effect,
        surely_treated=hyper.treatment_end is not None and design_effect > constants.REPLICATED,
        sample_weight=given(settings.dynamics.sample_weight, INDEPENDENT_WEIGHT / design_effect),
    )


def settle_lag_zero(hyper: Hyperparameters, probe: Expectations) -> Hyperparameters:
    """Lower the share of lag 0, the more the fewer probable edges need it. It never rises again.

    Unless nearly all edges need it, the sampling resolves regulation, and genes that move within
    the same sample are more likely to share a cause than to regulate each other. The likelihood
    cannot tell the two, so EM would only undo this.
    """
    shares = _shares(probe.lags, hyper.lag_shares, hyper.lag_shares, constants.PROBE_PRIOR_EDGES)
    middle, steepness = constants.SAME_SAMPLE
    needed, other = np.array([shares[0] / middle, (1 - shares[0]) / (1 - middle)]) ** steepness
    zero = needed / (needed + other)
    return replace(hyper, lag_shares=with_lag_zero(hyper.lag_shares, min(shares[0], zero)))


def with_lag_zero(shares: Array, zero: float) -> Array:
    """The same shares of lags, scaled to leave this share to lag 0."""
    zero *= zero >= constants.RARE
    if not shares[1:].any():
        return shares
    return np.r_[zero, (1 - zero) * shares[1:] / shares[1:].sum()]


def m_step(
    hyper: Hyperparameters,
    compared: Grid,
    expected: Expectations,
    observations: Observations,
    settings: Settings,
) -> Hyperparameters:
    wanted, noise, grid = settings.dynamics, expected.noise, hyper.noise_grid
    hyper = _best_values(hyper, compared, noise, observations, settings)
    if hyper.activities:
        hyper = replace(hyper, activities=hyper.activities.updated(expected.channels))
    # n samples with serial correlation r say as much as n (1 − r) / (1 + r) independent ones.
    serial = max(noise.dependence[:, 0].mean(), 0)
    weight = INDEPENDENT_WEIGHT * (1 - serial) / (1 + serial) / hyper.design_effect
    hubs = Hubs.from_counts(expected.hubs, wanted.hub_strength)
    lag_shares = _shares(expected.lags, hyper.lag_shares, hyper.usual_lag_shares)
    if wanted.lags == "auto":
        lag_shares = with_lag_zero(lag_shares, min(lag_shares[0], hyper.lag_shares[0]))
    return replace(
        hyper,
        sample_weight=given(wanted.sample_weight, float(weight)),
        typical_noise=float(np.median(noise.size)),
        noise_grid=grid._replace(prior=_noise_prior(noise.posterior, grid)),
        lag_shares=lag_shares,
        shape_shares=_shares(expected.shapes, hyper.shape_shares, expected_shapes(settings)),
        regulator_odds=hubs.log_odds(),
        hub_strength=hubs.strength,
    )


def _best_values(
    hyper: Hyperparameters,
    compared: Grid,
    noise: NoiseStatistics,
    observations: Observations,
    settings: Settings,
) -> Hyperparameters:
    for name, evidence in noise.compared.values.items():
        total, values = evidence.sum(axis=0), constants.GRID[name]
        if name == "history_slack":
            judged = evidence.any(axis=1).sum() * len(observations.series())
            total[0] += constants.HISTORY_EVIDENCE * judged
        if total.max() - total[values.index(getattr(hyper, name))] > constants.CLEAR:
            hyper = replace(hyper, **{name: values[total.argmax()]})
    by_gene = noise.compared.treatments
    if by_gene is None or compared.treatments is None:
        return replace(hyper, treatment_end=None)
    total, genes = by_gene.sum(axis=0), by_gene.any(axis=(1, 2)).sum()
    conditions = len(np.unique(observations.condition[observations.treated]))
    needed = np.log(total.size) + constants.TREATMENT_EVIDENCE * genes * conditions
    if (
        settings.dynamics.treatment_end == "auto"
        and total.max() < needed
        and not hyper.surely_treated
    ):
        return replace(hyper, treatment_end=None)
    end, chance = np.unravel_index(total.argmax(), total.shape)
    return replace(
        hyper,
        treatment_end=float(compared.treatments.ends[end]),
        push_chance=float(PUSH_CHANCES[chance]),
    )


def _shares(
    posterior: Array, used: Array, expected: Array, prior_edges: float = constants.PRIOR_EDGES
) -> Array:
    """Mixture shares by EM, from edges' posteriors [edge, kind] under the shares `used`."""
    likelihood = posterior / np.where(used > 0, used, np.inf)
    shares = used
    for _ in range(30):
        weights = likelihood * shares
        counts = (weights / weights.sum(axis=1, keepdims=True)).sum(axis=0)
        shares = (counts + prior_edges * expected * (used > 0)) / (len(weights) + prior_edges)
    shares = np.where(shares < constants.RARE, 0, shares)
    return shares / shares.sum()


def _noise_prior(posterior: Array, grid: NoiseGrid) -> Array:
    """The same for genes' memory and process share, taken as independent of each other."""
    likelihood, shares = posterior / grid.prior, expected_noise(*grid[:2])
    for _ in range(5):
        weights = likelihood * shares
        counts = (weights / weights.sum(axis=(1, 2), keepdims=True)).sum(axis=0)
        shares = np.outer(*(counts.sum(axis) + constants.NOISE_PRIOR_GENES for axis in (1, 0)))
    return shares / shares.sum()
