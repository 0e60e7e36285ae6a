"""Regulons as a source of evidence: genes that behave alike share regulators."""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array, stream
from grnray.data.column import Column
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics.constants import Stream
from grnray.dynamics.regression import batches
from grnray.dynamics.timeline import evenly
from grnray.evidence import constants
from grnray.evidence.logistic import fit_from_sizes
from grnray.evidence.profiles import Profiles
from grnray.evidence.regulons import activities, neighbours
from grnray.evidence.regulons.known import Known
from grnray.evidence.regulons.neighbours import KINDS, SparseGP
from grnray.evidence.regulons.reliability import coherence, examples_of, gain_of_copy, reliability
from grnray.evidence.source import Evidence, Given, Source
from grnray.runtime.work import Runner
from grnray.settings import Settings


class RegulonFit(NamedTuple):
    profiles: Profiles
    known: Known
    process: SparseGP
    weights: Array
    """The intercept, and then one for each of `neighbours.KINDS`."""
    reliability: float


class Regulons(Source):
    name, by_prior = "regulons", True

    def evidence(self, given: Given, runner: Runner) -> Evidence | None:
        observations, wanted = given.observations, given.settings.dynamics
        if len(Known.of(observations).genes) < constants.FEWEST_KNOWN:
            return None
        profiles, known = Profiles.of(observations), Known.of(observations)
        tested = evenly(known.genes, constants.LANDMARKS)
        rng, shared = stream(given.settings.seed, Stream.REGULONS), [observations, profiles, known]
        copies = [tested, *(rng.permutation(tested) for _ in range(constants.SHUFFLED_COPIES))]
        gain, *null = gathered(runner.map("prior-shuffles", gain_of_copy, shared, copies)).nats
        edges = len(known.among(tested).row)
        sound = reliability(gain, np.array(null), edges)
        # These pieces are larger than usual: each brings landmarks² numbers.
        pieces = np.array_split(known.genes, -(-len(known.genes) // constants.LANDMARKS))
        moments = gathered(runner.map("regulons-kernel", _moments, [profiles, known], pieces))
        process = SparseGP.solved(profiles, tested, moments)
        kinds = runner.map("regulons-weigh", _kinds, [profiles, known, process], batches(tested))
        examples = examples_of(observations, known, tested, gathered(kinds)["kinds"], rng)
        weights = fit_from_sizes(examples, len(KINDS)).weights
        fit = RegulonFit(profiles, known, process, weights, sound * wanted.regulons)
        estimates = {
            "reliability": sound,
            "gain": gain,
            "shuffled_gain": np.mean(null),
            "tested_edges": edges,
            "regulon_weights": dict(zip(KINDS, weights[1:].tolist(), strict=True)),
        }
        p_values, courses = coherence(profiles, known), None
        if wanted.activities:
            courses = activities.of_coherent(observations, known, p_values, sound, runner)
        return Evidence(self.whole_column(given, fit, runner), estimates, courses)

    @staticmethod
    def column(
        observations: Observations, fit: RegulonFit, settings: Settings, genes: Array
    ) -> Column:
        """What similar genes add to the odds that the regulon's size gives."""
        kinds = neighbours.evidence(fit.profiles, fit.known, fit.process, genes)
        log_factor = fit.reliability * (fit.weights[0] + kinds @ fit.weights[1:] - kinds[..., 0])
        sign = neighbours.signs(fit.profiles.whitened, fit.known, genes)
        return Column(fit.known.sources, log_factor.astype(np.float16), np.zeros(len(genes)), sign)


def _moments(
    profiles: Profiles, known: Known, settings: Settings, genes: Array
) -> neighbours.Moments:
    return neighbours.moments(profiles, known, evenly(known.genes, constants.LANDMARKS), genes)


def _kinds(
    profiles: Profiles, known: Known, process: SparseGP, settings: Settings, genes: Array
) -> dict[str, Array]:
    return {"kinds": neighbours.evidence(profiles, known, process, genes)}
