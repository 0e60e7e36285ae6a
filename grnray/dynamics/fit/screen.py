"""The screen: each target's candidate inputs, its noise, and a seed for the methods' searches."""

from typing import NamedTuple, Self

import numpy as np

from grnray.data.arrays import Array, stream
from grnray.data.column import Column
from grnray.data.records import Summed, averaged, gathered
from grnray.data.study import Observations
from grnray.dynamics.constants import VARIANTS, Stream
from grnray.dynamics.edges import BayesFactors
from grnray.dynamics.features import NO_INPUT
from grnray.dynamics.fit import gibbs
from grnray.dynamics.fit.shortcut import Shortcut, quick_fit
from grnray.dynamics.likelihood import Regression
from grnray.dynamics.regression import Model, Noise, Target
from grnray.dynamics.shared import Dynamics
from grnray.settings import Settings


class Start(NamedTuple):
    """Where a method's search for one target starts."""

    target: Target
    noise: Noise
    codes: Array
    regression: Regression
    """For the search. An ensemble holds one variant of a regulator where several would do, so here
    the best variant has the prior of them all."""
    summed: Regression
    """For inclusion probabilities, which add the variants up: each has its own prior."""
    seed: Array
    """Inputs of the regression: a probable linear model."""
    seed_weights: Array
    """Its bias, then a weight for each input."""


class ShortLists(NamedTuple):
    """[target, ...]: the fields of `Start`, padded to one width."""

    codes: Array
    log_share: Array
    log_pooling: Array
    """What `Start.regression` adds to each input's log prior."""
    seed: Array
    seed_weights: Array
    noise: Array
    searched: Array
    """Whether the target is worth a search. See `shortcut`, and then `combine.worth`."""

    @classmethod
    def of_one(
        cls,
        model: Model,
        width: int,
        candidates: tuple[Array, Array, Array],
        seed: tuple[Array, Array, Noise],
    ) -> Self:
        """From one target's codes, log shares and log pooling, and its seed's fit."""
        (codes, log_share, log_pooling), (inputs, weights, noise) = candidates, seed
        return cls(
            _padded(codes.astype(np.int64), width, NO_INPUT),
            _padded(log_share.astype(np.float32), width, 0),
            _padded(log_pooling.astype(np.float32), width, 0),
            _padded(inputs, model.capacity, NO_INPUT),
            _padded(weights, model.capacity + 1, 0),
            np.array([noise]),
            np.ones(1, bool),
        )

    def start(self, model: Model, gene: int, least_noise: float = 0.0) -> Start:
        row = np.searchsorted(model.observations.targets, gene)
        codes, seed = (listed[listed != NO_INPUT] for listed in (self.codes[row], self.seed[row]))
        memory, share, size = self.noise[row].tolist()
        target, noise = model.target(gene), Noise(memory, share, max(size, least_noise))
        summed = model.regression(target, noise, codes, self.log_share[row, : len(codes)])
        pooled = summed._replace(log_prior=summed.log_prior + self.log_pooling[row, : len(codes)])
        weights = self.seed_weights[row, : len(seed) + 1]
        return Start(target, noise, codes, pooled, summed, np.searchsorted(codes, seed), weights)


class ScreenResult(NamedTuple):
    lists: ShortLists
    hubs: Summed
    channels: Summed
    """As in `Expectations`."""
    column: Column


def screen(
    observations: Observations,
    dynamics: Dynamics,
    last: gibbs.LastDraws | None,
    shortcut: Shortcut | None,
    settings: Settings,
    genes: Array,
) -> ScreenResult:
    """A task: screen a batch of targets. Those with a `last` draw take no shortcut."""
    model, most = Model(observations, dynamics), settings.dynamics.candidates
    width = VARIANTS * min(most, model.regulators) + len(model.features.pushes)

    def of_gene(gene: int) -> ScreenResult:
        target, rng = model.target(gene), stream(settings.seed, Stream.SCREEN, gene)
        start, gains = last.of(model, gene) if last else None, None
        if shortcut and not start:
            draw, chain, alone = quick_fit(model, target, rng)
            if (gains := alone.log_factor).max() < shortcut.below:
                found = result(target, [(draw, chain)], [alone])
                return found._replace(lists=found.lists._replace(searched=np.zeros(1, bool)))
        drawn = gibbs.select_regulators(model, target, start, most, rng, gains)
        return result(target, drawn, [one.bayes_factors(model, target, at) for at, one in drawn])

    def result(
        target: Target, drawn: list[tuple[gibbs.Draw, gibbs.Chain]], factors: list[BayesFactors]
    ) -> ScreenResult:
        mean = factors[-1]._replace(log_factor=averaged(factors).log_factor)
        noise, (draw, chain) = averaged([draw.noise for draw, _ in drawn]), drawn[-1]
        seed = draw.codes, draw.fit.weights, noise
        return ScreenResult(
            ShortLists.of_one(model, width, _likeliest(chain, draw.codes), seed),
            np.mean([model.hub_table(one.log_factor) for one in factors], axis=0),
            np.mean([chain.channels(model) for _, chain in drawn], axis=0),
            mean.column(model, target, settings),
        )

    return gathered(map(of_gene, genes.tolist()))


def _likeliest(chain: gibbs.Chain, seed: Array) -> tuple[Array, Array, Array]:
    """Keep each regulator's likeliest variants. They inherit the prior of those that go."""
    source, present = chain.regression.source, chain.inclusion.present + 1e-300
    order = np.lexsort((-present - np.isin(chain.codes, seed), source))
    kept = np.sort(order[np.arange(len(order)) - np.searchsorted(source, source) < VARIANTS])
    total, best = np.bincount(source[kept], present[kept]), np.zeros(source.max(initial=-1) + 1)
    np.maximum.at(best, source, present)
    ratios = np.log([np.bincount(source, present) / total, total / best])
    log_inherited, log_pooling = ratios[:, source[kept]]
    return chain.codes[kept], chain.log_share[kept] + log_inherited, log_pooling


def _padded(row: Array, width: int, fill: int) -> Array:
    padded = np.full((1, width), fill, row.dtype)
    padded[0, : len(row)] = row
    return padded
