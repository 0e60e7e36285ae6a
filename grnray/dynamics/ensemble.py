"""The most probable models that a search has met, one for each set of regulators.

A model is a row of whole numbers, in which those from 0 up are its inputs, and a row of weights.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from grnray.data.arrays import Array
from grnray.dynamics.constants import MEMBERS, PARENT_POWER
from grnray.dynamics.likelihood import Regression
from grnray.dynamics.proposals import pick
from grnray.runtime.jit.compiled import kernel


class Ensemble(NamedTuple):
    """Room for a fixed number of models."""

    structure: Array
    weights: Array
    score: Array
    """The log of evidence times prior, and -inf where there is no model."""
    niche: Array
    """A hash of the model's regulators."""


def empty_ensemble(models: int, length: int, weights: int) -> Ensemble:
    return Ensemble(
        np.full((models, length), -1),
        np.zeros((models, weights)),
        np.full(models, -np.inf),
        np.zeros(models, np.int64),
    )


@kernel
def scrambled(number: int) -> int:
    """A hash whose sums tell sets apart. It is small enough for them not to overflow."""
    bits = np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return np.int64(bits >> np.uint64(12))  # type: ignore[return-value]


@kernel
def describe(regression: Regression, structure: Array) -> tuple[float, int, int]:
    """A model's log prior, its niche and how many regulators it reads."""
    log_prior, niche, regulators = 0.0, 0, 0
    for column in structure:
        if column >= 0:
            log_prior += regression.log_prior[column]
            if regression.source[column] < regression.regulators:
                niche += scrambled(regression.source[column])
                regulators += 1
    return log_prior, niche, regulators


@kernel
def admit(ensemble: Ensemble, structure: Array, weights: Array, score: float, niche: int) -> None:
    """Put a model in place of its niche's holder or else of the worst model, if it is better."""
    rival = 0
    for member in range(len(ensemble.score)):
        if ensemble.niche[member] == niche and ensemble.score[member] > -np.inf:
            rival = member
            break
        if ensemble.score[member] < ensemble.score[rival]:
            rival = member
    if score > ensemble.score[rival]:
        ensemble.score[rival], ensemble.niche[rival] = score, niche
        copy_model(ensemble.structure[rival], ensemble.weights[rival], structure, weights)


@kernel
def copy_model(to_structure: Array, to_weights: Array, structure: Array, weights: Array) -> None:
    for at in range(len(structure)):
        to_structure[at] = structure[at]
    for at in range(len(weights)):
        to_weights[at] = weights[at]


@kernel
def is_new(seen: Array, key: int) -> bool:
    """Look a key up in an open hash table, whose free places are -1, and add it."""
    place = key % len(seen)
    while seen[place] != -1 and seen[place] != key:
        place = (place + 1) % len(seen)
    new, seen[place] = seen[place] != key, key
    return new


@kernel
def best_of(ensemble: Ensemble) -> int:
    best = 0
    for member in range(len(ensemble.score)):
        if ensemble.score[member] > ensemble.score[best]:
            best = member
    return best


@kernel
def shares(score: Array, sharpness: float) -> Array:
    """Each model's share of the evidence. Below 1, `sharpness` evens them out."""
    share, best, total = np.empty(len(score)), -np.inf, 0.0
    for one in score:
        best = max(best, one)
    for member in range(len(score)):
        share[member] = np.exp(sharpness * (score[member] - best))
        total += share[member]
    for member in range(len(score)):
        share[member] /= total
    return share


@kernel
def roulette(score: Array, rng: Generator) -> int:
    """Draw a parent. Runners-up breed more often than their evidence alone would allow."""
    return pick(shares(score, PARENT_POWER), 0.0, rng)


def representatives(score: Array) -> Array:
    """`MEMBERS` models, each repeated in proportion to its evidence."""
    order = np.argsort(-score, kind="stable")
    quantiles = (np.arange(MEMBERS) + 0.5) / MEMBERS
    return order[np.searchsorted(np.cumsum(shares(score[order], 1.0)), quantiles)]


def penalised_error(score: Array, regression: Regression) -> Array:
    """A score as an RMS error, in units of the gene's spread, raised by the cost of its inputs."""
    measured = max(int(np.count_nonzero(regression.noise.scale)), 1)
    return np.exp(-score / max(regression.samples, 1)) / np.sqrt(measured)
