"""Whether a prior has anything to do with the data, judged against shuffled copies of it.

A copy gives each known gene the regulators of another. That keeps the regulons' sizes and overlaps,
and cuts only their tie to expression.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from grnray.data.arrays import Array, stream
from grnray.data.study import Observations
from grnray.dynamics.constants import Stream
from grnray.dynamics.hubs import logistic
from grnray.evidence import constants
from grnray.evidence.logistic import Examples, fit_from_sizes
from grnray.evidence.profiles import Profiles
from grnray.evidence.regulons import neighbours
from grnray.evidence.regulons.known import Known
from grnray.settings import Settings


class Gains(NamedTuple):
    nats: Array
    """[copy]: how much better expression predicts left-out edges than regulon sizes do alone,
    plus the evidence that some regulons are coherent."""


def gain_of_copy(
    observations: Observations, profiles: Profiles, known: Known, settings: Settings, genes: Array
) -> Gains:
    """A task. `genes` are some known genes: the nth takes the regulators of the nth lowest."""
    copy = known.among(genes)._replace(genes=genes)
    process = neighbours.SparseGP.solved(
        profiles, genes, neighbours.moments(profiles, copy, genes, genes)
    )
    evidence = neighbours.evidence(profiles, copy, process, genes)
    examples = examples_of(
        observations, copy, genes, evidence, stream(settings.seed, Stream.REGULONS)
    )
    full, sizes = (fit_from_sizes(examples, kinds) for kinds in (len(neighbours.KINDS), 1))
    # Often few regulons respond. Let a share a of them have p-values of density a p^(a − 1).
    share, p = constants.RESPONDING, np.maximum(coherence(profiles, copy), 1e-12)
    coherent = np.log(1 - share + share**2 * p ** (share - 1)).sum()
    return Gains(np.array([full.log_posterior - sizes.log_posterior + coherent]))


def examples_of(
    observations: Observations,
    known: Known,
    genes: Array,
    evidence: Array,
    rng: np.random.Generator,
) -> Examples:
    """From `evidence` [gene, regulon, kind], whose first two kinds add up to rough log odds."""
    pairs = scored_pairs(observations, known, genes)
    listed = known.rows(genes)[pairs] > 0
    return Examples.drawn(evidence[pairs], listed, evidence[pairs][:, :2].sum(axis=1), rng)


def scored_pairs(observations: Observations, known: Known, genes: Array) -> Array:
    """[gene, regulon]: no self-loops, and no regulon that is empty without the gene.

    Only regulators with targets have a regulon, so being empty would give the answer away.
    """
    others = np.bincount(known.regulon, minlength=len(known.sources)) - known.rows(genes)
    return (others > 0) & (genes[:, None] != observations.regulators[known.sources])


def reliability(gain: float, shuffled: Array, edges: int) -> float:
    """The probability, from even odds, that a prior of so many edges is no shuffled one.

    Beyond the copies' mean, a shuffled prior's gain falls off exponentially with their spread, and
    a real one's with a scale in proportion to its edges. Few edges thus prove nothing either way.
    """
    null = float(np.std(shuffled)) + constants.LEAST_NULL_SPREAD
    real, excess = null + constants.NATS_PER_EDGE * edges, max(gain - float(np.mean(shuffled)), 0)
    return float(logistic(np.log(null / real) + excess * (1 / null - 1 / real)))


def coherence(profiles: Profiles, known: Known) -> Array:
    """[regulon]: the p-value of its genes' being as alike as they are, in a shuffled prior.

    For n genes drawn at random, with the covariance C, |Σ x|² / n is nearly χ² with
    tr(C)² / tr(C²) degrees of freedom, scaled to the mean tr(C) (Satterthwaite 1946).
    """
    points = profiles.whitened[known.genes].astype(float)
    points -= points.mean(axis=0)
    covariance = points.T @ points / len(points)
    total, squares = np.trace(covariance) + 1e-12, np.sum(covariance**2) + 1e-24
    sizes = np.bincount(known.regulon, minlength=len(known.sources))
    sums = known.table(np.where(known.sign < 0, -1, 1)).T @ points
    statistic = np.sum(sums**2, axis=1) / np.maximum(sizes, 1) * total / squares
    return np.where(sizes > 1, chdtrc(total**2 / squares, statistic), 1)
