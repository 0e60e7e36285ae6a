"""From a target gene to the regression that explains it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array, frozen
from grnray.data.study import Observations
from grnray.dynamics import constants, hubs, timeline
from grnray.dynamics.constants import (
    BATCH_SIZES,
    HEADROOM,
    MANY_WORKERS,
    MOST_PUSHES,
    MOST_REGULATORS,
    NOISE_PRIOR_SAMPLES,
)
from grnray.dynamics.features import ACTIVITY, SOURCE_SHIFT, Features, columns, decode
from grnray.dynamics.kalman import Filter, kalman, own_past, smooth, with_latent_factors
from grnray.dynamics.likelihood import Fit, Regression, alternatives, overlaps
from grnray.dynamics.scales import Scale
from grnray.dynamics.shared import Dynamics, Variants
from grnray.runtime.jit.vectors import transposed


class Noise(NamedTuple):
    """How one gene follows its drive."""

    memory: float
    process_share: float
    size: float


class Starts(NamedTuple):
    """[point]: how little is known of the first states of the series."""

    variance: Array
    """See `timeline.initial_variance`. It is in units of a gene's noise."""
    scatter: Array
    """The variance among the first samples, as far as the drive leaves it open."""
    pull: Array
    """The share of the drive that acts."""

    def variance_at(self, noise: Noise) -> Array:
        return frozen(self.variance + self.scatter / noise.size**2)


class Target(NamedTuple):
    """One gene's measurements, and what is believed about its inputs beforehand."""

    gene: int
    values: Array
    """NaN where the value is missing or was forced by a knockout or overexpression."""
    scale: Scale
    y: Array
    measured: int
    shift: Array
    """[regulator]: what other sources add to the log odds; -inf for an impossible edge."""
    variance: Array
    """[point]: each measurement's, relative to the usual."""


class Model:
    """The general model: each target relaxes towards a drive of a few inputs."""

    def __init__(self, observations: Observations, dynamics: Dynamics) -> None:
        self.observations, self.dynamics, self.features = observations, dynamics, dynamics.features
        self.regulators = len(observations.regulators)
        self.step = dynamics.step
        self.factors = self.latent_factors(dynamics.factor_variance, dynamics.offset_variance)
        self._series_start = (self.step == 0) & ~np.isnan(observations.times)
        self._scatter = (dynamics.start_scatter / constants.SCATTERED_STARTS) ** 4
        self.starts = self.starts_with(dynamics.initial_variance)

    @property
    def capacity(self) -> int:
        """The most inputs that a model of one target may have."""
        pushes = min(len(self.features.pushes), MOST_PUSHES)
        return min(self.regulators, MOST_REGULATORS) + pushes + 2

    def target(self, gene: int) -> Target:
        values = self._unforced(gene)
        target = self._target(gene, values, Scale.fit(values, self.dynamics.transform))
        target.shift[self.observations.regulators == gene] = -np.inf  # that is part of its memory
        return target

    def starts_with(self, initial_variance: Array) -> Starts:
        """A series that starts far from rest is free of its drive there.

        If its first state still lay around its drive, regulators would be recruited to explain
        where an experiment happened to put the gene. So are series that start in different places.
        """
        free = (initial_variance / constants.FREE_START) ** 2 + self._scatter
        pull = np.where(self._series_start, 1 / (1 + free), 1)
        return Starts(initial_variance, self.dynamics.start_scatter * (1 - pull) ** 2, pull)

    def output_range(self, target: Target) -> Array:
        """The lowest and the highest drive of a saturating model, on the target's scale."""
        y = target.y[~np.isnan(target.y)]
        low, high = y.min(initial=-1), y.max(initial=1)
        return np.array([low, high]) + HEADROOM * (high - low) * np.array([-1, 1])

    def latent_factors(self, factor_variance: float, offset_variance: float) -> Array:
        """[factor, point]: the shared trends and the series' offsets, at their prior spread."""
        parts = [self.dynamics.factors[:0]]
        if factor_variance:
            parts.append(np.sqrt(factor_variance) * self.dynamics.factors)
        if offset_variance:
            parts.append(np.sqrt(offset_variance) * timeline.offsets(self.observations))
        return np.concatenate(parts)

    def features_for(self, target: Target) -> Features:
        if not (activities := self.dynamics.activities):
            return self.features
        return self.features._replace(activity=activities.drives[activities.fold[target.gene]])

    def variants(self, sources: Array) -> Variants:
        """Every input of these regulators, sorted, each with its share of its regulator's prior."""
        variants, activities = self.dynamics.variants, self.dynamics.activities
        codes, log_share = variants.codes, np.tile(variants.log_share, (len(sources), 1))
        if activities:
            mrna, activity = activities.log_shares[:, sources, None]
            codes, log_share = np.r_[codes, ACTIVITY], np.hstack([log_share + mrna, activity])
        order = np.argsort(codes)
        possible = np.isfinite(log_share[:, order])
        return Variants(
            (sources[:, None] << SOURCE_SHIFT | codes[order])[possible],
            log_share[:, order][possible],
        )

    def scan(
        self, target: Target, regression: Regression, fit: Fit, dropped: Sequence[int] = (-1,)
    ) -> tuple[Array, Array, Array]:
        """What each regulator's commonest variants would add to a fit.

        Return [variant, regulator] log Bayes factors times the variant's share, at best over the
        `dropped` inputs that it might replace; its weights in place of the first; and its lags.
        """

        def best(across: Array) -> tuple[Array, Array]:
            overlap = overlaps(regression.noise, fit, across)
            swaps = [alternatives(regression, fit, overlap, column) for column in dropped]
            return np.max([swap[0] for swap in swaps], axis=0), swaps[0][1]

        screened, activities = self.dynamics.screened, self.dynamics.activities
        gains, weights = (
            part.reshape(-1, self.regulators) for part in best(self.dynamics.all_regulators)
        )
        gains, lags = (
            gains + screened.log_share.astype(np.float32)[:, None],
            decode(screened.codes)[1],
        )
        if not activities:
            return gains, weights, lags
        active = np.zeros((2, 1, self.regulators), np.float32)
        active[:, 0, activities.sources] = best(self.features_for(target).activity)
        mrna, activity = activities.log_shares
        return (
            np.vstack([gains + mrna, active[0] + activity]),
            np.vstack([weights, active[1]]),
            np.r_[lags, 0],
        )

    def regression(
        self, target: Target, noise: Noise, codes: Array, log_share: Array | float = 0.0
    ) -> Regression:
        """Explain a target by sorted input codes, each with a share of its source's prior."""
        dynamics, sources = self.dynamics, codes >> SOURCE_SHIFT
        genes = sources[: sources.searchsorted(self.regulators)]
        log_prior = np.full(len(codes), dynamics.push_odds)
        log_prior[: len(genes)] = dynamics.regulator_odds[genes] + target.shift[genes]
        source = np.zeros(len(codes), np.int64)
        (sources[1:] != sources[:-1]).cumsum(out=source[1:])
        rows = columns(self.features_for(target), codes)
        return Regression(
            noise=self.whitening(target, noise),
            columns=rows,
            across=frozen(transposed(rows)),
            source=source,
            regulators=int(source[len(genes) - 1]) + 1 if len(genes) else 0,
            log_prior=log_prior + log_share,
            ridge=(noise.size / dynamics.effect_size) ** 2,
            samples=dynamics.sample_weight * (target.measured - 1 + NOISE_PRIOR_SAMPLES),
            floor=NOISE_PRIOR_SAMPLES * self._expected_noise(noise) ** 2,
        )

    def filter(self, target: Target, noise: Noise) -> Filter:
        """The target's filter without the latent factors."""
        memory, share, _ = noise
        timing = self.step, self.starts.variance_at(noise)
        return kalman(target.y, *timing, memory, share, target.variance, self.starts.pull)

    def whitening(self, target: Target, noise: Noise) -> Filter:
        """The filter with the latent factors and the target's hidden regulators.

        After scattered starts, one more factor stands for the doubt about the rate of decay: a rate
        that is lower by a share δ adds δ × state(t − 1) to the drive. Without it, a regulator that
        decays too would be credited with mending a memory that is slightly off.
        """
        hidden = self.dynamics.effect_size / noise.size * self._hidden_inputs(target)
        bare, factors = self.filter(target, noise), [self.factors, hidden]
        if (doubt := self._memory_doubt()) > constants.DECAY_DOUBT / 20:  # or it only costs time
            starts = target.y[self._series_start & ~np.isnan(target.y)]
            past = own_past(bare, target.y, self.step, starts.sum() / max(len(starts), 1))
            factors.append(doubt / noise.size * past[None])
        return with_latent_factors(bare, np.concatenate(factors))

    def with_factors(self, target: Target, regression: Regression, rows: Array) -> Array:
        """`rows` and the latent factors, as inputs of a regression whose filter lacks them."""
        shared = np.sqrt(regression.ridge) * self.factors
        return np.concatenate([rows, shared, self._hidden_inputs(target)])

    def hub_table(self, log_factors: Array) -> Array:
        """A target's say on the hubs.

        With too few samples, many targets have the same course and only repeat each other.
        """
        samples = self.dynamics.sample_weight * len(self.step)
        weight = min(samples / hubs.samples_needed(self.regulators), 1) ** 2
        return weight * hubs.with_counts(log_factors, self.dynamics.regulator_odds)

    def smoothed(self, target: Target, noise: Noise, drive: Array, y: Array) -> Array:
        """The gene's course under a drive, given the measurements `y`, on the data's scale."""
        memory, share, _ = noise
        drive = drive * np.where(self.step == 0, self.filter(target, noise).intake, 1)
        variance = self.starts.variance_at(noise)
        states = smooth(drive, y, self.step, variance, memory, share, target.variance)
        return target.scale.back(states)

    def free_run(self, target: Target, noise: Noise, drive: Array) -> Array:
        """The course that a drive gives from each series' first measurement alone."""
        course = self.smoothed(target, noise, drive, np.where(self._series_start, target.y, np.nan))
        return np.where(np.isnan(target.values) & (self.step == 0), np.nan, course)

    def _hidden_inputs(self, target: Target) -> Array:
        hidden = self.dynamics.hidden
        return hidden.of(target.gene) if hidden else self.factors[:0]

    def _unforced(self, gene: int) -> Array:
        values = self.observations.values[gene]
        return (
            np.where(self.observations.forced(gene), np.nan, values)
            if len(self.observations.altered)
            else values.copy()
        )

    def _target(self, gene: int, values: Array, scale: Scale) -> Target:
        observations, shift = self.observations, np.zeros(self.regulators)
        if (guide := self.dynamics.guide) and gene in observations.targets:
            shift = guide.rows(observations.targets.searchsorted([gene])).dense(self.regulators)[0]
        variance = np.ones(len(values))
        if observations.variance is not None:
            variance = observations.variance[gene].astype(float)
            variance /= np.exp(np.log(variance).mean())
        measured = len(values) - np.count_nonzero(np.isnan(values))
        return Target(gene, values, scale, scale.forward(values), int(measured), shift, variance)

    def _memory_doubt(self) -> float:
        estimated = len(self.dynamics.noise_grid.memories) > 1
        return constants.DECAY_DOUBT * self._scatter / (1 + self._scatter) * estimated

    def _expected_noise(self, noise: Noise) -> float:
        return self.dynamics.typical_noise


def with_sources(regression: Regression, inputs: Array, log_prior: Array) -> Regression:
    """Append sources, each with a row of `log_prior` and as many of the `inputs` [input, point]."""
    sources = regression.source.max(initial=-1) + 1 + np.indices(log_prior.shape)[0].ravel()
    return regression._replace(
        columns=np.vstack([regression.columns, inputs]),
        across=frozen(np.hstack([regression.across, transposed(inputs)])),
        source=np.r_[regression.source, sources],
        log_prior=np.r_[regression.log_prior, log_prior.ravel()],
    )


def batches(genes: Array) -> list[Array]:
    """Cut genes into pieces of work, the same whatever runs them.

    Their number is a multiple of eight, so that two, four or eight workers finish together.
    """
    usual, largest = BATCH_SIZES
    count = 8 * math.ceil(len(genes) / (8 * usual))
    if count > MANY_WORKERS:
        count = MANY_WORKERS * math.ceil(len(genes) / (MANY_WORKERS * largest))
    return np.array_split(genes, min(count, math.ceil(len(genes) / 4)))
