"""From inclusion probabilities to every regulator's Bayes factor, and on to a table of edges."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics import covariation, hubs
from grnray.dynamics.constants import CLEAR, KEPT_PAIRS
from grnray.dynamics.features import ACTIVITY, decode
from grnray.dynamics.inclusion import Inclusion
from grnray.dynamics.likelihood import Fit, Regression
from grnray.dynamics.pair_prior import PairPrior
from grnray.dynamics.regression import Model, Target
from grnray.dynamics.shared import Dynamics
from grnray.machine import in_threads

_AT_ONCE = 50_000
"""Edges that a thread judges at a time. Their arrays fit a core's cache."""


class BayesFactors(NamedTuple):
    """[regulator]: what the data say about each edge into one target."""

    log_factor: Array
    """The log Bayes factor of the edge, the user's prior included."""
    sign: Array
    lag: Array


class EdgeRows(NamedTuple):
    """[edge]: the same for the most probable edges of several targets."""

    source: Array
    target: Array
    log_factor: Array
    sign: Array
    lag: Array
    informed: Array | None
    """See `PairPrior.log_odds`."""


def bayes_factors(
    model: Model,
    target: Target,
    codes: Array,
    regression: Regression,
    inclusion: Inclusion,
    best: Fit,
) -> BayesFactors:
    """A candidate's factor is its posterior over its prior odds.

    Any other regulator's is what it would add to the best model, summed over its variants.

    An activity has no lag. So an edge has that of the regulator's mRNA, even if the activity fits
    better, unless the Bayes factor of the mRNA alone is under 1.
    """
    count, dynamics = model.regulators, model.dynamics
    log_factor, sign, lag = np.zeros(count), np.zeros(count, np.int8), np.zeros(count, np.int8)
    of_mrna = np.zeros(count)  # the log of that factor times the mRNA's share of the prior
    if regression.regulators < np.isfinite(target.shift).sum():
        gains, weights, lags = model.scan(target, regression, best)
        at = gains.argmax(axis=0), np.arange(count)
        log_factor = gains[at] + np.log(np.exp(gains - gains[at]).sum(axis=0)) + target.shift
        variant = gains[:-1].argmax(axis=0) if dynamics.activities else at[0]
        sign[:], lag[:], of_mrna[:] = np.sign(weights[at]), lags[variant], gains[variant, at[1]]

    genes = regression.source < regression.regulators
    source, (regulator, lags, shape) = regression.source[genes], decode(codes[genes])
    present, absent = inclusion.present[genes], inclusion.absent[: regression.regulators]
    by_lag = np.zeros((regression.regulators, len(model.features.delays)))
    np.add.at(by_lag, (source, lags), present * (shape != ACTIVITY))
    mrna = by_lag.sum(axis=1) + 1e-300
    either = mrna + np.bincount(source, present * (shape == ACTIVITY))
    against = np.log(absent)[source]
    log_factor[regulator] = np.log(either)[source] - against - dynamics.regulator_odds[regulator]
    prior_odds = dynamics.regulator_odds[regulator] + target.shift[regulator]
    of_mrna[regulator] = np.log(mrna)[source] - against - prior_odds
    sign[regulator] = np.sign(np.bincount(source, inclusion.effect[genes]))[source]
    lag[regulator] = by_lag.argmax(axis=1)[source]
    if activities := dynamics.activities:
        lag[activities.sources] *= (of_mrna > activities.log_shares[0])[activities.sources]
    if model.observations.covariation:
        log_factor, sign = covariation.combined(model, target, log_factor, sign)
    log_factor[model.observations.regulators == target.gene] = 0
    return BayesFactors(log_factor, sign, lag)


def from_data(target: Target, factors: BayesFactors) -> Array:
    """[regulator]: the log Bayes factors without the user's prior."""
    return factors.log_factor - np.where(np.isfinite(target.shift), target.shift - target.cells, 0)


def edge_rows(model: Model, target: Target, factors: BayesFactors, max_edges: int) -> EdgeRows:
    """A target's share of the pairs that are kept."""
    observations = model.observations
    most = -(-max(KEPT_PAIRS, 2 * max_edges) // len(observations.targets))
    kept, prior = np.flatnonzero(observations.regulators != target.gene), model.dynamics.prior
    log_odds, informed = factors.log_factor + model.dynamics.regulator_odds, None
    if prior and prior.is_learned:
        row = int(np.searchsorted(observations.targets, target.gene))
        log_odds = informed = prior.log_odds(row, target.gene, from_data(target, factors))
        factors = _oriented(model, prior, target, factors)
    if len(kept) > most:
        kept = np.sort(kept[np.argpartition(-log_odds[kept], most)[:most]])
    return EdgeRows(
        source=kept.astype(np.int32),
        target=np.full(len(kept), target.gene, np.int32),
        log_factor=factors.log_factor[kept].astype(np.float32),
        sign=factors.sign[kept],
        lag=factors.lag[kept],
        informed=None if informed is None else informed[kept].astype(np.float32),
    )


def _oriented(
    model: Model, prior: PairPrior, target: Target, factors: BayesFactors
) -> BayesFactors:
    """An edge that rests on the prior, and not on the fitted models, takes no sign from them.

    It has the listed sign, or else that of the target's correlation with the regulator's activity.
    """
    fallback = factors.sign.copy()
    is_weak, at = from_data(target, factors) < CLEAR, prior.listed.of(target.gene)
    if activities := model.dynamics.activities:
        drives = model.features_for(target).activity
        fallback[activities.sources] = np.sign(np.nan_to_num(target.y) @ drives)
    signed = prior.listed.sign[at] != 0
    fallback[prior.listed.source[at][signed]] = prior.listed.sign[at][signed]
    return factors._replace(sign=np.where(is_weak, fallback, factors.sign))


def edge_table(
    edges: EdgeRows, prior: hubs.Hubs, observations: Observations, dynamics: Dynamics
) -> pd.DataFrame:
    """`MethodResult.edges`: by a prior that was learned from, or else by hubs and decoys."""
    if edges.informed is not None:
        confidence = hubs.logistic(edges.informed.astype(float))
    else:
        cuts = range(_AT_ONCE, len(edges.source), _AT_ONCE)
        parts = np.split(edges.source, cuts), np.split(edges.log_factor, cuts)
        log_odds = np.concatenate(in_threads(prior.edge_odds, *parts))
        confidence = hubs.logistic(hubs.compressed(log_odds))
        if dynamics.calibration:
            pairs = observations.regulators, edges.source, edges.target
            confidence = dynamics.calibration.confidence(*pairs, edges.log_factor, log_odds)
    return pd.DataFrame(
        {
            "regulator": observations.regulators[edges.source],
            "target": edges.target,
            "confidence": confidence,
            "sign": edges.sign,
            "lag": dynamics.lags[edges.lag] * observations.median_step(),
        }
    )
