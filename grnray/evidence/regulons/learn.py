"""The stages that turn the user's prior into pairs' prior odds and regulators' activities."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array, stream
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics import constants
from grnray.dynamics.regression import batches
from grnray.dynamics.timeline import evenly
from grnray.evidence.logistic import Weighed, weigh_sizes
from grnray.evidence.profiles import Profiles
from grnray.evidence.regulons import activities, neighbours
from grnray.evidence.regulons.known import Known
from grnray.evidence.regulons.reach import Reach, usual_reach
from grnray.evidence.regulons.reliability import coherence, examples_of, gain_of_copy, reliability
from grnray.runtime.work import Runner
from grnray.settings import Settings


@dataclass(frozen=True, eq=False)
class Regulons:
    """What the prior says before any regulator's course is looked at."""

    known: Known
    tested: Array
    """The known genes that are left out in turn, to weigh evidence and to judge the prior."""
    gain: float
    shuffled_gains: Array
    log_reach: Array
    """[target]: see `reach`."""
    log_odds: Array | None = None
    """[target, regulon] as float16. None unless genes that behave alike do share regulators."""
    weights: Array | None = None
    """Of `neighbours.KINDS` in those."""
    activities: Array | None = None
    """[fold + 1, regulon, point]: from the genes outside each fold, and last from all."""
    coherence: Array | None = None
    """[regulon]: see `reliability.coherence`."""


class PairEvidence(NamedTuple):
    values: Array
    """[gene, regulon, kind]."""


class PairOdds(NamedTuple):
    log_odds: Array
    log_reach: Array


class Landmarks(NamedTuple):
    genes: Array


def learn(observations: Observations, settings: Settings, runner: Runner) -> Regulons | None:
    """None if the prior believes in no edge."""
    known, wanted = Known.of(observations), settings.dynamics
    if not len(known.genes):
        return None
    tested = evenly(known.genes, constants.LANDMARKS)
    reach = np.full(len(observations.targets), min(usual_reach(observations, known), 0))
    if len(tested) < constants.FEWEST_KNOWN or not (wanted.regulons or wanted.activities):
        return Regulons(known, tested, 0.0, np.zeros(1), reach)
    profiles, rng = Profiles.of(observations), stream(settings.seed, constants.Stream.REGULONS)
    copies = [tested, *(rng.permutation(tested) for _ in range(constants.SHUFFLED_COPIES))]
    shared = [observations, profiles, known]
    gains = gathered(runner.map("prior-shuffles", gain_of_copy, shared, copies)).nats
    gain, shuffled = float(gains[0]), gains[1:]
    if reliability(gain, shuffled, len(known.among(tested).row)) < constants.RELIABLE:
        return Regulons(known, tested, gain, shuffled, reach)
    log_odds = weights = courses = None
    if wanted.regulons:
        (log_odds, reach), weights = _pair_odds(
            observations, profiles, known, tested, settings, runner
        )
    if wanted.activities:
        targets, fold = observations.targets, activities.folds(observations)
        work = [targets[fold[targets] != left] for left in range(constants.ACTIVITY_FOLDS + 1)]
        (courses,) = gathered(
            runner.map("activities", activities.estimate, [observations, known], work)
        )
    return Regulons(
        known, tested, gain, shuffled, reach, log_odds, weights, courses, coherence(profiles, known)
    )


def _pair_odds(
    observations: Observations,
    profiles: Profiles,
    known: Known,
    tested: Array,
    settings: Settings,
    runner: Runner,
) -> tuple[PairOdds, Array]:
    def pieces(genes: Array) -> list[Array]:  # larger than usual: each brings landmarks² numbers
        return np.array_split(genes, -(-len(genes) // constants.LANDMARKS))

    moments = runner.map(
        "regulons-kernel", _moments, [profiles, known, Landmarks(tested)], pieces(known.genes)
    )
    shared = [profiles, known, neighbours.Process.solved(profiles, tested, gathered(moments))]
    (evidence,) = gathered(runner.map("regulons-weigh", _evidence, shared, batches(tested)))
    examples = examples_of(observations, known, tested, evidence, settings.seed)
    weighed = weigh_sizes(examples, len(neighbours.KINDS))
    odds = runner.map(
        "regulons",
        _log_odds,
        [*shared, weighed, Reach.of(observations, profiles, known)],
        batches(observations.targets),
    )
    return gathered(odds), weighed.weights[1:]


def _moments(
    profiles: Profiles, known: Known, landmarks: Landmarks, settings: Settings, genes: Array
) -> neighbours.Moments:
    return neighbours.moments(profiles, known, landmarks.genes, genes)


def _evidence(
    profiles: Profiles, known: Known, process: neighbours.Process, settings: Settings, genes: Array
) -> PairEvidence:
    return PairEvidence(neighbours.evidence(profiles, known, process, genes))


def _log_odds(
    profiles: Profiles,
    known: Known,
    process: neighbours.Process,
    weighed: Weighed,
    reach: Reach,
    settings: Settings,
    genes: Array,
) -> PairOdds:
    log_odds = weighed.log_odds(neighbours.evidence(profiles, known, process, genes))
    return PairOdds(log_odds.astype(np.float16), reach.log_chance(profiles, genes))
