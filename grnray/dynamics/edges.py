"""From inclusion probabilities to every regulator's Bayes factor, sign and lag."""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.data.column import Column
from grnray.data.study import Observations
from grnray.dynamics.constants import KEPT_PAIRS
from grnray.dynamics.features import ACTIVITY, decode
from grnray.dynamics.inclusion import Inclusion
from grnray.dynamics.likelihood import Fit, Regression
from grnray.dynamics.regression import Model, Target
from grnray.settings import Settings


class BayesFactors(NamedTuple):
    """[regulator]: what the data say about each edge into one target."""

    log_factor: Array
    sign: Array
    lag: Array

    def column(self, model: Model, target: Target, settings: Settings) -> Column:
        """The target's row, with the pairs that are most probable."""
        log_odds = self.log_factor + model.dynamics.regulator_odds + target.shift
        kept, (values, sign, lag) = kept_pairs(model.observations, settings), np.atleast_2d(*self)
        return Column.of(values, kept, log_odds[None], sign=sign, lag=lag)


def kept_pairs(observations: Observations, settings: Settings) -> int:
    """How many regulators each target keeps."""
    return -(-max(KEPT_PAIRS, 2 * settings.max_edges) // len(observations.targets))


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

    An activity has no lag, and may be upside down. So an edge has the lag and the sign of the
    regulator's mRNA, even if the activity fits better, unless the mRNA's Bayes factor is under 1.
    """
    count, dynamics = model.regulators, model.dynamics
    log_factor, lag = np.zeros(count), np.zeros(count, np.int8)
    signs = np.zeros((2, count), np.int8)  # by the mRNA, and by the activity
    of_mrna = np.zeros(count)  # the log of that factor times the mRNA's share of the prior
    if regression.regulators < np.isfinite(target.shift).sum():
        gains, weights, lags = model.scan(target, regression, best)
        log_factor = (top := gains.max(axis=0)) + np.log(np.exp(gains - top).sum(axis=0))
        at = (gains[:-1] if dynamics.activities else gains).argmax(axis=0), np.arange(count)
        signs[:], lag[:], of_mrna[:] = np.sign([weights[at], weights[-1]]), lags[at[0]], gains[at]

    genes = regression.source < regression.regulators
    source, (regulator, lags, shape) = regression.source[genes], decode(codes[genes])
    present, absent = inclusion.present[genes], inclusion.absent[: regression.regulators]
    by_lag = np.zeros((regression.regulators, len(model.features.delays)))
    np.add.at(by_lag, (source, lags), present * (shape != ACTIVITY))
    mrna = by_lag.sum(axis=1) + 1e-300
    either = mrna + np.bincount(source, present * (shape == ACTIVITY))
    against = np.log(absent)[source] + (dynamics.regulator_odds + target.shift)[regulator]
    log_factor[regulator] = np.log(either)[source] - against
    of_mrna[regulator] = np.log(mrna)[source] - against
    for sign, channel in zip(signs, (shape != ACTIVITY, shape == ACTIVITY), strict=True):
        sign[regulator] = np.sign(np.bincount(source, inclusion.effect[genes] * channel))[source]
    lag[regulator] = by_lag.argmax(axis=1)[source]
    if activities := dynamics.activities:
        active = activities.sources
        by_mrna = (of_mrna > activities.log_shares[0])[active]
        lag[active] *= by_mrna
        signs[0, active] = np.where(
            by_mrna, signs[0, active], signs[1, active] * activities.oriented
        )
    log_factor[np.isinf(target.shift)] = 0
    return BayesFactors(log_factor, signs[0], lag)
