"""The trial: screen some targets again, with decoys beside regulators and nothing known of either.

An edge counts as false if a decoy wins it, if a common cause explains it away, or if it was
probable and dissolves among the decoys without any one of them winning.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from grnray.combine.common_causes import of_targets
from grnray.combine.decoys import Decoys, add_decoys
from grnray.data.arrays import Array, stream
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics import constants, hubs, timeline
from grnray.dynamics.calibration import Calibration, Curve, PairChances
from grnray.dynamics.fit.fitted import Sampled
from grnray.dynamics.fit.gibbs import LastDraws
from grnray.dynamics.fit.hyperparameters import Hyperparameters
from grnray.dynamics.fit.screen import Screened, Tested, screen, trial_rounds
from grnray.dynamics.pair_prior import denying
from grnray.dynamics.regression import batches
from grnray.dynamics.shared import Dynamics
from grnray.runtime.work import Runner
from grnray.settings import Settings


class Tally(NamedTuple):
    """The log odds of the trial's probable edges."""

    regulators: Array
    decoys: Array
    withdrawn: Array
    """Regulators' edges that were explained away, or that dissolved."""


def against_decoys(
    observations: Observations,
    hyper: Hyperparameters,
    sampled: Sampled,
    calibration: Calibration,
    settings: Settings,
    runner: Runner,
) -> tuple[Curve, dict[str, Any]]:
    """The curve that `calibration` still lacks, and the counts behind it."""
    rng = stream(settings.seed, constants.Stream.DECOYS)
    decoys = add_decoys(observations, hyper.transform, rng)
    rounds = trial_rounds(len(observations.targets), settings)
    screened, causes = _screen_with(decoys, hyper, sampled.genes, rounds, settings, runner)
    hub_prior = hubs.Hubs.estimate(screened.hubs, settings.dynamics.hub_strength)
    before = _log_odds(sampled, hyper.regulator_odds, calibration)
    doubts = calibration._replace(causes=causes)
    won = _tally(decoys, sampled.genes, before, screened.tested, hub_prior, doubts)
    per_decoy = len(observations.regulators) / len(decoys.origins)
    weights = np.r_[np.full(len(won.decoys), per_decoy), np.ones(len(won.withdrawn))]
    curve = fit_curve(won.regulators, np.r_[won.decoys, won.withdrawn], weights)
    untried = 1 - len(sampled.genes) / len(observations.targets)
    curve = curve._replace(ceiling=ceiling(len(won.regulators), weights.sum(), untried))
    return curve, {
        "against": "genes" if decoys.are_genes else "knockoffs",
        "decoys": len(decoys.origins),
        "regulator_edges": len(won.regulators),
        "decoy_edges": round(weights.sum()),
        **curve._asdict(),
    }


def ceiling(real: float, false: float, untried: float) -> float:
    """Where decoys win much, one lucky hub can own the top of the ranking, so that is doubted too.

    The counts start from two edges of regulators. As far as the trial left targets `untried`,
    decoys start with as many: a trial that nobody wins says nothing for the luckiest of many.
    """
    ratio = (false + 2 * untried) / (real + 2)
    return float(np.clip((1 - ratio) / (1 - constants.TOLERATED_DECOYS), 0.5, 1))


def _screen_with(
    decoys: Decoys,
    hyper: Hyperparameters,
    genes: Array,
    rounds: int,
    settings: Settings,
    runner: Runner,
) -> tuple[Screened, PairChances]:
    trial = replace(decoys.observations, targets=genes)
    candidates = len(trial.regulators)
    sources = np.arange(candidates - len(decoys.origins), candidates)
    own = denying(sources, decoys.origins, candidates, len(genes))
    odds = np.full(candidates, hubs.logit(hubs.expected_chance(candidates)))
    unknown = replace(hyper, regulator_odds=odds, prior=own, activities=None)
    dynamics = unknown.dynamics(trial, timeline.regulator_levels(trial))

    def screened_in(stage: str, dynamics: Dynamics, last: LastDraws | None) -> Screened:
        shared = [trial, dynamics, last, Tested(genes)]
        return gathered(runner.map(stage, screen, shared, batches(genes)))

    screened = screened_in("decoys", dynamics, None)
    for number in range(2, rounds + 1):
        learned = hubs.Hubs.estimate(screened.hubs, settings.dynamics.hub_strength)
        dynamics = replace(dynamics, regulator_odds=learned.log_odds())
        last = LastDraws(genes, screened.lists.seed, screened.lists.noise)
        screened = screened_in(f"decoys-{number}", dynamics, last)
    return screened, of_targets("decoys-common-causes", trial, dynamics, screened.lists, runner)


def _log_odds(sampled: Sampled, prior_odds: Array, calibration: Calibration) -> Array:
    """[gene, regulator], discounted as the trial's are: what misfit explains was never probable."""
    row, source = np.indices(sampled.log_factors.shape).reshape(2, -1)
    log_factor = sampled.log_factors.ravel()
    pairs = source, sampled.genes[row], log_factor, log_factor + prior_odds[source]
    return calibration.discounted(*pairs).reshape(sampled.log_factors.shape)


def _tally(
    decoys: Decoys,
    genes: Array,
    earlier: Array,
    log_factors: Array,
    prior: hubs.Hubs,
    doubts: Calibration,
) -> Tally:
    """`earlier` holds the log odds from before there were decoys.

    Regulators with copies say nothing either way: the knockoff of one is one more copy.
    """
    leader, real = doubts.leader, len(doubts.leader)
    origins = np.r_[decoys.observations.regulators[:real], decoys.origins]
    copies = origins[:real][np.bincount(leader)[leader] > 1]
    counted = ~np.isin(genes, copies)[:, None] & ~np.isin(origins, copies)
    row, source = np.nonzero(counted & (genes[:, None] != origins))
    target, log_factor, is_real = genes[row], log_factors[row, source], source < real
    pairs = source, target, log_factor, prior.edge_odds(source, log_factor)
    doubted = doubts.discounted(*pairs)
    undoubted = doubts._replace(causes=PairChances.none()).discounted(*pairs)
    won, before = doubted > 0, np.full(len(source), -np.inf)
    before[is_real] = earlier[row[is_real], source[is_real]]
    taken = np.isin(target, target[won & ~is_real])
    dissolved = (before > -constants.WEAK) & (undoubted < constants.WEAK) & ~taken
    withdrawn = np.r_[undoubted[is_real & (undoubted > 0) & ~won], before[dissolved]]
    return Tally(doubted[won & is_real], doubted[won & ~is_real], withdrawn)


def fit_curve(real: Array, false: Array, weights: Array) -> Curve:
    """The posterior mean of the curve, from the log odds of regulators' and of decoys' edges.

    If a share f of the regulators' edges with some log odds is false, decoys win as many. So an
    edge with those odds is a decoy's with the probability f / (1 + f).
    """
    grid = np.meshgrid(np.linspace(-8, 2, 51), np.geomspace(0.1, 1.5, 15))
    intercept, slope = (axis.reshape(-1, 1) for axis in grid)

    def false_share(log_odds: Array) -> Array:
        return hubs.logistic(-intercept - slope * hubs.compressed(log_odds))

    spreads = constants.CURVE_SPREADS
    log_posterior = -((intercept / spreads[0]) ** 2 + (np.log(slope) / spreads[1]) ** 2)[:, 0] / 2
    log_posterior += np.log(false_share(false) / (1 + false_share(false))) @ weights
    log_posterior -= np.log1p(false_share(real)).sum(axis=1)
    posterior = hubs.normalised(log_posterior)
    return Curve(float(posterior @ intercept[:, 0]), float(posterior @ slope[:, 0]))
