"""Variable selection for one target: short-list regulators, then Gibbs-sample sets of them."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from grnray.data.arrays import Array
from grnray.data.study import Observations
from grnray.dynamics.constants import (
    DRAWN_VALUES,
    FIRST_SWEEPS,
    MOST_DRAWS,
    NOISE_FLOOR,
    NOISE_PRIOR_SAMPLES,
    SWEEPS,
)
from grnray.dynamics.edges import BayesFactors, bayes_factors
from grnray.dynamics.features import ACTIVITY, NO_INPUT, SOURCE_SHIFT, decode
from grnray.dynamics.fit.linear import fit_linear
from grnray.dynamics.fit.noise_grid import noise_evidence
from grnray.dynamics.fit.sampler import sample_linear
from grnray.dynamics.hubs import normalised
from grnray.dynamics.inclusion import Inclusion, empty_inclusion
from grnray.dynamics.likelihood import Fit, Regression
from grnray.dynamics.regression import Model, Noise, Target


class Draw(NamedTuple):
    """A linear model of a target, drawn from the posterior.

    The most probable one would leave out weak regulators, and the noise would take their place.
    """

    codes: Array
    noise: Noise
    noise_posterior: Array
    """[memory, process share]."""
    regression: Regression
    """With only the inputs in `codes`."""
    fit: Fit


class Chain(NamedTuple):
    """A target's candidate inputs, and how the sampled linear models used them."""

    codes: Array
    log_share: Array
    regression: Regression
    inclusion: Inclusion

    def bayes_factors(self, model: Model, target: Target, draw: Draw) -> BayesFactors:
        return bayes_factors(model, target, self.codes, self.regression, self.inclusion, draw.fit)

    def channels(self, model: Model) -> Array:
        """[2, regulator]: the probability that it acts through its mRNA, and its activity."""
        source, _, shape = decode(self.codes)
        genes, edges = source < model.regulators, np.zeros((2, model.regulators))
        np.add.at(
            edges, (1 * (shape[genes] == ACTIVITY), source[genes]), self.inclusion.present[genes]
        )
        return edges


class LastDraws(NamedTuple):
    """[gene]: where the chains of a round ended, and those of the next begin."""

    gene: Array
    codes: Array
    """Padded with `NO_INPUT`."""
    noise: Array

    def of(self, model: Model, gene: int) -> tuple[Array, Noise] | None:
        """A gene's inputs that still exist and its noise, if it took part."""
        for row in np.flatnonzero(self.gene == gene):
            codes, sources = self.codes[row], model.regulators + len(model.features.pushes)
            usable = (codes != NO_INPUT) & (codes >> SOURCE_SHIFT < sources)
            return codes[usable], Noise(*self.noise[row].tolist())
        return None


def select_regulators(
    model: Model,
    target: Target,
    start: tuple[Array, Noise] | None,
    candidates: int,
    rng: Generator,
    gains: Array | None = None,
) -> list[tuple[Draw, Chain]]:
    """Go on from the gene's last draw, or start from nothing and discard the first draw.

    The regulators' log Bayes factors at the start are found here, unless given as `gains`.
    """
    codes, noise = start or (np.empty(0, np.int64), typical_noise(model))
    wanted, drawn = draws_per_gene(model.observations), []
    for sweeps in [FIRST_SWEEPS] * (not start) + [SWEEPS] * wanted:
        sources = _short_list(model, target, noise, codes, candidates, gains)
        drawn.append(_sample(model, target, noise, sources, codes, sweeps, rng))
        codes, noise, gains = drawn[-1][0].codes, drawn[-1][0].noise, None
    return drawn[-wanted:]


def without_regulators(model: Model, target: Target, rng: Generator) -> tuple[Draw, Chain]:
    """Sample only the pushes."""
    nothing = np.empty(0, np.int64)
    return _sample(model, target, typical_noise(model), nothing, nothing, FIRST_SWEEPS, rng)


def _sample(
    model: Model,
    target: Target,
    noise: Noise,
    sources: Array,
    start: Array,
    sweeps: int,
    rng: Generator,
) -> tuple[Draw, Chain]:
    """Among these regulators' variants and the pushes, from the input codes in `start`."""
    pushes = model.regulators + np.arange(len(model.features.pushes))
    variants = model.variants(sources)
    codes = np.concatenate([variants.codes, pushes << SOURCE_SHIFT])
    log_share = np.r_[variants.log_share, np.zeros(len(pushes))]
    regression = model.regression(target, noise, codes, log_share)
    chain = Chain(codes, log_share, regression, empty_inclusion(regression))
    kept, slots = _nearest(codes, start)[: model.capacity], np.full(model.capacity, -1)
    slots[: len(kept)] = kept
    sample_linear(regression, slots, sweeps, chain.inclusion, rng)
    return fit_with_noise(model, target, noise, np.sort(codes[slots[slots >= 0]])), chain


def draws_per_gene(observations: Observations) -> int:
    """The luck of one draw evens out over many genes, and matters little with many samples."""
    genes, points = observations.values.shape
    return min(max(DRAWN_VALUES // (genes * max(points, 100)), 1), MOST_DRAWS)


def typical_noise(model: Model) -> Noise:
    """Where the fit of a gene starts."""
    return _mean_noise(model, model.dynamics.noise_grid.prior, model.dynamics.typical_noise)


def fit_with_noise(model: Model, target: Target, noise: Noise, codes: Array) -> Draw:
    """Fit a set of inputs, with the posterior mean of the memory and the process share."""
    grid = model.dynamics.noise_grid
    regression = untempered(model.regression(target, noise, codes), target)
    columns = model.with_factors(target, regression, regression.columns)
    regression = regression._replace(columns=columns)
    table = noise_evidence(
        regression,
        target.y,
        model.step,
        model.starts.variance_at(noise),
        grid.memories,
        grid.process_shares,
        target.variance,
        model.starts.pull,
    )
    log_posterior = model.dynamics.sample_weight * table + np.log(grid.prior)
    posterior = normalised(log_posterior.ravel()).reshape(table.shape)
    noise = _mean_noise(model, posterior, noise.size)
    regression, fit = fitted(model, target, noise, codes)
    freedom = max(target.measured - len(fit.weights), 0) + NOISE_PRIOR_SAMPLES
    size = float(np.sqrt((fit.white[-1] @ fit.white[-1] + regression.floor) / freedom))
    return Draw(codes, noise._replace(size=max(size, NOISE_FLOOR)), posterior, regression, fit)


def fitted(model: Model, target: Target, noise: Noise, codes: Array) -> tuple[Regression, Fit]:
    """The linear model that holds all of `codes`."""
    regression = model.regression(target, noise, codes)
    return regression, fit_linear(regression, regression.noise, regression.columns)


def untempered(regression: Regression, target: Target) -> Regression:
    """Count each sample in full, as comparing different noise models requires."""
    return regression._replace(samples=float(target.measured - 1), floor=1e-3 * regression.floor)


def _short_list(
    model: Model, target: Target, noise: Noise, codes: Array, most: int, gains: Array | None
) -> Array:
    """Half are the likeliest regulators beforehand, and the rest would add most to a model.

    A hub often pays only once several inputs of the model have made way for it, which no single
    swap shows. Left off the list, it would lose the target to whatever resembles it.
    """
    beforehand = model.dynamics.regulator_odds + target.shift
    promise = beforehand.copy()
    if model.regulators > most:
        own = np.flatnonzero(codes >> SOURCE_SHIFT < model.regulators)
        if gains is None:
            regression, fit = fitted(model, target, noise, codes)
            gains = model.scan(target, regression, fit, (-1, *own))[0].max(axis=0)
        promise += gains
        promise[np.lexsort((-promise, -beforehand))[: most // 2]] = np.finfo(float).max
        promise[codes[own] >> SOURCE_SHIFT] = np.inf
    sources = np.argpartition(-promise, min(most, len(promise)) - 1)[:most]
    return np.sort(sources[promise[sources] > -np.inf])


def _nearest(available: Array, codes: Array) -> Array:
    """Where each code is among the sorted `available`, or else another variant of its source."""
    if not len(available):
        return available
    after = np.minimum(np.searchsorted(available, codes), len(available) - 1)
    places = after - (available[after] >> SOURCE_SHIFT != codes >> SOURCE_SHIFT)
    return places[available[places] >> SOURCE_SHIFT == codes >> SOURCE_SHIFT]


def _mean_noise(model: Model, shares: Array, size: float) -> Noise:
    grid = model.dynamics.noise_grid
    memory, share = shares.sum(axis=1) @ grid.memories, shares.sum(axis=0) @ grid.process_shares
    return Noise(float(memory), float(share), size)
