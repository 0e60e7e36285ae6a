"""Empirical Bayes: estimate from the data what both methods take as given, then screen."""

from dataclasses import replace

import numpy as np

from grnray.data.arrays import Array
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics import timeline
from grnray.dynamics.constants import LANDMARKS, PROBED_GENES, REGULATORS_PER_FACTOR, SAMPLED_GENES
from grnray.dynamics.fit import m_step, plain, summary
from grnray.dynamics.fit.activities import RegulonCourses
from grnray.dynamics.fit.e_step import Expectations, Round, e_step, own_past
from grnray.dynamics.fit.fitted import Fitted, Sampled
from grnray.dynamics.fit.gibbs import LastDraws, draws_per_gene
from grnray.dynamics.fit.grid import Trials, open_trials
from grnray.dynamics.fit.hyperparameters import Hyperparameters, expected_lags, given
from grnray.dynamics.fit.screen import Tested, screen, trial_rounds
from grnray.dynamics.hubs import Hubs
from grnray.dynamics.regression import batches
from grnray.dynamics.shared import Dynamics
from grnray.errors import InputError
from grnray.evidence.regulons import stacking
from grnray.evidence.regulons.known import Known
from grnray.evidence.regulons.learn import Regulons, learn
from grnray.runtime.work import Runner
from grnray.settings import Settings


def check(observations: Observations, settings: Settings) -> None:
    """Raise an `InputError` for settings that the data rule out, before any work starts."""
    wanted = settings.dynamics
    if wanted.plain is True and (need := plain.obstacle(observations, settings)):
        raise InputError(f"dynamics.plain needs {need}. Leave dynamics.plain at auto.")
    start, end = wanted.treatment_start or 0.0, given(wanted.treatment_end, np.inf)
    stated = wanted.treatment_end != "none" and (start or end < np.inf)
    if stated and not timeline.pushes(observations, start, end).any():
        until = f"to {end:g}" if end < np.inf else "on"
        raise InputError(
            f"A treatment from time {start:g} {until} touches no step of a treated series. Check "
            "--treatment-start, --treatment-end and their unit, and which series are controls."
        )
    if observations.log_scale and wanted.transform not in ("auto", 1):
        raise InputError(
            "dynamics.transform applies to linear values, and these are logarithms. Leave it at "
            "auto, or say --scale linear if they are not."
        )


def idle(observations: Observations, settings: Settings) -> dict[str, str]:
    """The stated settings that these data give nothing to act on, each with where it applies."""
    wanted, found = settings.dynamics, {}
    if wanted.steady_slack != "auto" and not timeline.has_steady_states(observations):
        found["dynamics.steady_slack"] = "It applies only with steady states or --knockouts."
    if (
        wanted.history_slack != "auto"
        and not timeline.unseen(observations, *expected_lags(observations, settings)).any()
    ):
        found["dynamics.history_slack"] = (
            "It applies only to lags longer than a series' first step."
        )
    if wanted.background != "auto" and len(observations.regulators) < REGULATORS_PER_FACTOR:
        found["dynamics.background"] = (
            f"It applies only with {REGULATORS_PER_FACTOR} regulators or more."
        )
    return found


def cpu_seconds(observations: Observations, settings: Settings) -> float:
    """What the fit will cost. A first fit takes one more pass, also in the trial of decoys."""
    targets, regulators = len(observations.targets), len(observations.regulators)
    genes, points = observations.values.shape
    sampled = min(genes, regulators + SAMPLED_GENES)
    draws, first_fits = draws_per_gene(observations), max(targets, sampled) + PROBED_GENES
    redrawn = sampled * settings.dynamics.rounds
    if len(observations.prior):
        known = Known.of(observations)
        landmarks = min(len(known.genes), LANDMARKS)
        learning = 2.5e-9 * (targets + 8 * landmarks) * landmarks * len(known.sources)
    else:
        learning, first_fits = 0.0, first_fits + min(targets, SAMPLED_GENES)
        redrawn += (trial_rounds(targets, settings) - 1) * SAMPLED_GENES
    passes = draws * redrawn + (draws + 1) * first_fits
    return learning + passes * (2e-3 + 1.1e-5 * points + 2.7e-8 * regulators * points)


def estimate(observations: Observations, settings: Settings, runner: Runner) -> Fitted:
    """Rounds of EM refine the hyperparameters and smooth the regulators' courses.

    Then the plain map takes over if it explains the data better, or else every target is screened.
    """
    check(observations, settings)
    wanted, hyper = settings.dynamics, Hyperparameters.initial(observations, settings)
    levels = measured = timeline.regulator_levels(observations)
    if wanted.plain is True:
        return plain.fit_map(observations, hyper, measured, settings, runner)
    regulons = learn(observations, settings, runner)
    prior = stacking.before_screen(observations, regulons)
    hyper = replace(hyper, prior=prior, activities=RegulonCourses.of(observations, regulons))
    own = observations.values[observations.regulators]
    has_course = ~np.isnan(own).all(axis=1) & ~timeline.has_lone_spike(own)
    regulators = observations.regulators[has_course]
    sample = timeline.evenly(np.union1d(regulators, observations.targets), SAMPLED_GENES)
    genes = np.union1d(sample, regulators) if wanted.denoise else sample

    hyper = _from_own_pasts(observations, hyper, measured, sample, settings, runner)
    last, even_noise = None, hyper.noise_grid
    if probing := wanted.lags == "auto" and len(hyper.lag_shares) > 1:
        hyper = replace(hyper, lag_shares=m_step.with_lag_zero(hyper.lag_shares, 0.0))
    for number in range(1, wanted.rounds + 1):
        dynamics = hyper.dynamics(observations, levels)
        trials = open_trials(observations, hyper, settings, sample)
        this = Round(number, last, trials)
        expected = _expect(f"round-{number}", observations, dynamics, this, genes, runner)
        hyper, last = m_step.m_step(hyper, trials, expected, observations, settings), expected.draws
        if probing and number == 1:
            offered = replace(hyper, noise_grid=even_noise)
            settled = _probe_lag_zero(observations, offered, measured, sample, settings, runner)
            if settled.lag_shares[0] > 0.5:  # the draws so far have made do without most edges
                hyper, last = settled, None
            else:
                hyper = replace(hyper, lag_shares=settled.lag_shares)
        if wanted.denoise:
            # At lag 0, a smoothed course would bring in other genes' values from the same sample.
            at, levels = np.searchsorted(genes, regulators), measured.copy()
            trust = (1 - hyper.lag_shares[0]) * expected.delayed[at, None]
            levels[has_course] += trust * (expected.smoothed[at] - measured[has_course])
    if plain.wins(observations, dynamics, expected.draws, sample, measured, settings):
        return plain.fit_map(observations, hyper, measured, settings, runner)
    return _screen(observations, hyper, levels, expected.draws, regulons, settings, runner)


def _expect(
    stage: str,
    observations: Observations,
    dynamics: Dynamics,
    this: Round,
    genes: Array,
    runner: Runner,
) -> Expectations:
    shared = [observations, dynamics, this]
    return gathered(runner.map(f"estimate-{stage}", e_step, shared, batches(genes)))


def _probe_lag_zero(
    observations: Observations,
    hyper: Hyperparameters,
    levels: Array,
    sample: Array,
    settings: Settings,
    runner: Runner,
) -> Hyperparameters:
    """Offer lag 0 to some genes, and settle its share.

    Before the treatment and the hubs are known, shared causes would pass for lag 0. But without it,
    a gene that has no memory looks like one that never follows its drive. So `hyper` has had a
    round, and should have its first noise grid back.
    """
    shares = m_step.with_lag_zero(hyper.lag_shares, hyper.usual_lag_shares[0])
    offered = replace(hyper, lag_shares=shares)
    probe = Round(settings.dynamics.rounds + 1, None, Trials(sample, {}, None))
    dynamics, genes = offered.dynamics(observations, levels), timeline.evenly(sample, PROBED_GENES)
    return m_step.settle_lag_zero(
        offered, _expect("lags", observations, dynamics, probe, genes, runner)
    )


def _screen(
    observations: Observations,
    hyper: Hyperparameters,
    levels: Array,
    last: LastDraws,
    regulons: Regulons | None,
    settings: Settings,
    runner: Runner,
) -> Fitted:
    """Screen every target. That also settles the hubs, and the weight of the user's prior."""
    dynamics, work = hyper.dynamics(observations, levels), batches(observations.targets)
    sample = timeline.evenly(observations.targets, SAMPLED_GENES)
    tested = Tested(np.union1d(sample, regulons.tested) if regulons else sample)
    screened = gathered(runner.map("screen", screen, [observations, dynamics, last, tested], work))
    hubs = Hubs.estimate(screened.hubs, settings.dynamics.hub_strength)
    hyper = replace(hyper, regulator_odds=hubs.log_odds(), hub_strength=hubs.strength)
    dynamics = replace(dynamics, regulator_odds=hyper.regulator_odds, hub_strength=hubs.strength)
    estimates, activities = summary.estimates(observations, hyper, screened.lists.noise), None
    if dynamics.prior:
        known = screened.tested[np.isin(tested.genes, regulons.tested if regulons else [])]
        prior, learned = stacking.after_screen(
            observations, settings, regulons, dynamics.prior, hyper.regulator_odds, known
        )
        dynamics, estimates = replace(dynamics, prior=prior), estimates | learned
    if hyper.activities:
        activities = hyper.activities.updated(screened.channels).described(observations)
        estimates["prior"]["activities"] = len(activities.regulators)
        estimates["prior"]["activity_share"] = float(
            screened.channels[1].sum() / screened.channels.sum()
        )
    sampled = Sampled(sample, screened.tested[np.isin(tested.genes, sample)])
    notes = summary.notes(observations, hyper, estimates)
    return Fitted(
        dynamics,
        screened.lists,
        estimates,
        notes,
        activities=activities,
        hyper=hyper,
        sampled=sampled,
    )


def _from_own_pasts(
    observations: Observations,
    hyper: Hyperparameters,
    levels: Array,
    sample: Array,
    settings: Settings,
    runner: Runner,
) -> Hyperparameters:
    """Find the transform, the treatment and how series start. The rest needs regulators."""
    trials = open_trials(observations, hyper, settings, sample)
    first = {
        name: one for name, one in trials.values.items() if name in ("transform", "start_slack")
    }
    trials = trials._replace(values=first)
    # A gene that drifted would turn a short push into a lasting one, and hide the treatment's end.
    memories = hyper.noise_grid.memories
    if len(memories) > 1:
        memories = np.minimum(memories, memories[-2])
    dynamics = hyper.dynamics(observations, levels)
    dynamics = replace(dynamics, noise_grid=hyper.noise_grid._replace(memories=memories))
    shared = [observations, dynamics, trials]
    noise = gathered(runner.map("estimate-treatment", own_past, shared, batches(sample)))
    return m_step.from_own_pasts(hyper, trials, noise, observations, settings)
