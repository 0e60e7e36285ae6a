"""The E step, on the workers: sample each gene's regulators, given the hyperparameters.

Draws stand for a gene's posterior, so this is stochastic EM (Celeux and Diebolt 1985).
"""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array, stream
from grnray.data.records import Summed, averaged, gathered
from grnray.data.study import Observations
from grnray.dynamics import timeline
from grnray.dynamics.constants import CLEAR, Stream
from grnray.dynamics.features import ACTIVITY, NO_INPUT, SHAPES, decode
from grnray.dynamics.fit import gibbs
from grnray.dynamics.fit.grid import Grid, GridEvidence, Judge
from grnray.dynamics.fit.linear import fit_linear
from grnray.dynamics.fit.treatments import treatment_alone
from grnray.dynamics.regression import Model, Target
from grnray.dynamics.shared import Dynamics
from grnray.settings import Settings


class Round(NamedTuple):
    """What one E step starts from and compares."""

    number: int
    last: gibbs.LastDraws | None
    compared: Grid


class NoiseStatistics(NamedTuple):
    """[gene]: what is left once a gene's draw is fitted."""

    posterior: Array
    """[gene, memory, process share]."""
    size: Array
    dependence: Array
    """[gene, 2]: the residual's serial correlation, and its design effect over replicates."""
    compared: GridEvidence


class Expectations(NamedTuple):
    """The sufficient statistics of the M step."""

    noise: NoiseStatistics
    draws: gibbs.LastDraws
    smoothed: Array
    """[gene, point]."""
    delayed: Array
    """[gene]: the probability that none of its probable edges has lag 0."""
    regulated: Array
    """[gene]: whether it has an edge with clear evidence, which is probable without the guide."""
    hubs: Summed
    lags: Array
    """[edge, lag]: the posterior of each edge that is more likely than not."""
    shapes: Array
    """[edge, shape]: the same."""
    channels: Summed
    """[2, regulator]: its expected number of edges through its mRNA, and through its activity."""


class _OfDraw(NamedTuple):
    """The parts of `Expectations` that are averaged over a gene's draws."""

    noise: NoiseStatistics
    smoothed: Array
    log_factor: Array
    hubs: Array
    variants: Array
    channels: Array


def own_past(
    observations: Observations, dynamics: Dynamics, compared: Grid, settings: Settings, genes: Array
) -> NoiseStatistics:
    """A task: explain each gene without any regulator."""
    model, nothing = Model(observations, dynamics), np.empty(0, np.int64)
    replicates, noise = timeline.replicate_groups(observations), gibbs.typical_noise(model)
    judge = Judge(model, compared._replace(treatments=None))

    def of_gene(gene: int) -> NoiseStatistics:
        target = model.target(gene)
        draw = gibbs.fit_with_noise(model, target, noise, nothing)
        found = _noise(model, target, draw, judge, replicates)
        if not compared.treatments:
            return found
        treatments = treatment_alone(model, target, draw, compared.treatments)[None]
        return found._replace(compared=found.compared._replace(treatments=treatments))

    return gathered(map(of_gene, genes.tolist()))


def e_step(
    observations: Observations, dynamics: Dynamics, this: Round, settings: Settings, genes: Array
) -> Expectations:
    """A task."""
    model, replicates = Model(observations, dynamics), timeline.replicate_groups(observations)
    judge, needed = Judge(model, this.compared), np.maximum(-dynamics.regulator_odds, CLEAR)

    def of_draw(target: Target, draw: gibbs.Draw, chain: gibbs.Chain) -> _OfDraw:
        log_factor = chain.bayes_factors(model, target, draw).log_factor
        return _OfDraw(
            _noise(model, target, draw, judge, replicates),
            _smoothed(model, target, draw, chain)[None],
            log_factor,
            model.hub_table(log_factor),
            _variants(model, chain),
            chain.channels(model),
        )

    def of_gene(gene: int) -> Expectations:
        target, rng = model.target(gene), stream(settings.seed, Stream.E_STEP, this.number, gene)
        start = this.last.of(model, gene) if this.last else None
        drawn = gibbs.select_regulators(model, target, start, settings.dynamics.candidates, rng)
        mean, last = averaged([of_draw(target, *one) for one in drawn]), drawn[-1][0]
        codes = np.full(model.capacity, NO_INPUT)
        codes[: len(last.codes)] = last.codes
        probable = mean.variants[mean.variants.sum(axis=(1, 2)) > 0.5]
        return Expectations(
            noise=mean.noise,
            draws=gibbs.LastDraws(np.array([gene]), codes[None], np.array([last.noise])),
            smoothed=mean.smoothed,
            delayed=np.prod(1 - probable[:, 0].sum(axis=1), keepdims=True),
            regulated=np.any(mean.log_factor > needed, keepdims=True),
            hubs=mean.hubs,
            lags=probable.sum(axis=2),
            shapes=probable.sum(axis=1),
            channels=mean.channels,
        )

    return gathered(map(of_gene, genes.tolist()))


def _noise(
    model: Model, target: Target, draw: gibbs.Draw, judge: Judge, replicates: Array
) -> NoiseStatistics:
    residual = draw.fit.white[-1]
    serial = (residual[1:] * residual[:-1])[model.step[1:] > 0].sum()
    by_group = np.bincount(replicates, residual)
    return NoiseStatistics(
        posterior=draw.noise_posterior[None],
        size=np.array([draw.noise.size]),
        dependence=np.array([[serial, by_group @ by_group]]) / (residual @ residual + 1e-300),
        compared=judge.evidence(target, draw),
    )


def _smoothed(model: Model, target: Target, draw: gibbs.Draw, chain: gibbs.Chain) -> Array:
    """The gene's course given its measurements and the posterior mean of its drive."""
    mean = chain.inclusion.effect @ chain.regression.columns
    # The factor of 100 frees its weight.
    rows = model.with_factors(target, draw.regression, 100 * mean[None])
    weights = fit_linear(draw.regression, model.filter(target, draw.noise), rows).weights
    return model.smoothed(target, draw.noise, weights[0] + weights[1:] @ rows, target.y)


def _variants(model: Model, chain: gibbs.Chain) -> Array:
    """[regulator, lag, shape]: the posterior of its edge through mRNA."""
    regression = chain.regression
    genes = regression.source < regression.regulators
    genes &= decode(chain.codes)[2] != ACTIVITY
    source, lag, shape = decode(chain.codes[genes])
    table = np.zeros((model.regulators, len(model.features.delays), SHAPES))
    table[source, lag, shape] = chain.inclusion.present[genes]
    return table
