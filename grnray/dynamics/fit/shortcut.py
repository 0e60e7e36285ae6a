"""A quick fit for the genes that are only noise to the dynamics.

It has no regulator, and each one's Bayes factor is what it alone would add. That costs a quarter of
the screen, but a gene's memory or its pushes can hide a true regulator from it. So the sampled
genes get both fits, and show below which evidence the screen would find nothing either.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from grnray.data.arrays import Array, stream
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics.constants import SAMPLED_GENES, Stream
from grnray.dynamics.edges import BayesFactors
from grnray.dynamics.fit import gibbs
from grnray.dynamics.hubs import usual_odds
from grnray.dynamics.regression import Model, Target, batches
from grnray.dynamics.shared import Dynamics
from grnray.runtime.work import Runner
from grnray.settings import Settings

MISSED = 0.02
"""The share of the genes with a probable edge that the shortcut may take for noise. Judged."""
WORTHWHILE = 1 / 3
"""It is not taken if it would serve a smaller share of the genes. Numerical."""


class Shortcut(NamedTuple):
    below: float
    """A gene keeps its quick fit if none of its log Bayes factors there reaches this."""


def quick_fit(
    model: Model, target: Target, rng: Generator
) -> tuple[gibbs.Draw, gibbs.Chain, BayesFactors]:
    draw, chain = gibbs.without_regulators(model, target, rng)
    return draw, chain, chain.bayes_factors(model, target, draw)


def learn(
    observations: Observations, dynamics: Dynamics, sample: Array, regulated: Array, runner: Runner
) -> Shortcut | None:
    """`regulated` lists the genes in which the full fit has found a probable edge."""
    has_edge = np.isin(sample, regulated)
    if len(observations.targets) <= SAMPLED_GENES or 1 - has_edge.mean() < WORTHWHILE:
        return None
    found = runner.map("quick-fits", strongest, [observations, dynamics], batches(sample))
    gains, below = gathered(found)["gain"], -usual_odds(len(observations.regulators))
    if has_edge.any():
        below = min(below, float(np.quantile(gains[has_edge], MISSED)))
    return Shortcut(below) if np.mean(gains < below) >= WORTHWHILE else None


def strongest(
    observations: Observations, dynamics: Dynamics, settings: Settings, genes: Array
) -> dict[str, Array]:
    """A task. [gene]: the highest log Bayes factor of its quick fit."""
    model = Model(observations, dynamics)
    fits = (
        quick_fit(model, model.target(gene), stream(settings.seed, Stream.SCREEN, gene))
        for gene in genes.tolist()
    )
    return {"gain": np.array([factors.log_factor.max() for *_, factors in fits])}
