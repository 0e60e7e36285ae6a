"""Genes that follow one regulator, and no other nearly as well.

Where samples are too far apart to show who moves first, the genes of a regulon stand in for their
regulator, and decoys win as often as regulators. What is left is how exclusive a likeness is. With
the shared trends evened out, let r₁ ≥ r₂ ≥ r₃ be a target's highest correlations with regulators,
and gₖ = −log(1 − rₖ²). The first explains the share 1 − exp(g₂ − g₁) of what the second leaves.

The other regulators are its decoys. If none is special, the k-th gap of an exponential tail is 1/k
of the first (Rényi 1953), so 2 (g₂ − g₃) over all targets shows what leads arise by chance.
"""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics.calibration import PairChances
from grnray.dynamics.constants import ALIKE, EXCLUSIVE_POWER
from grnray.dynamics.hubs import logistic
from grnray.dynamics.regression import batches
from grnray.evidence.profiles import log_levels, unit_rows, whitened
from grnray.runtime.work import Runner
from grnray.settings import Settings


class Courses(NamedTuple):
    """[gene, coordinate] as float32, in rows of length 1."""

    centred: Array
    whitened: Array


class Leads(NamedTuple):
    """[target]."""

    source: Array
    """The regulator that it is most like."""
    lead: Array
    """g₁ − g₂."""
    by_chance: Array
    """2 (g₂ − g₃)."""
    samples: Array
    """How many samples carry the likeness: (Σ xy)² / Σ (xy)²."""


def exclusive_pairs(observations: Observations, runner: Runner) -> PairChances:
    """Each target's likest regulator, with the chance that this is regulation."""
    targets, regulators = observations.targets, observations.regulators
    if len(regulators) < 4:
        return PairChances.none()
    levels = log_levels(observations)
    centred = levels - levels.mean(axis=1, keepdims=True)
    courses = Courses(unit_rows(centred).astype(np.float32), whitened(centred, targets))
    found = gathered(runner.map("exclusive", leads, [observations, courses], batches(targets)))
    chance = (-np.expm1(-found.lead)) ** EXCLUSIVE_POWER * (1 - q_values(*found[1:3]))
    chance *= logistic(found.samples * found.lead / 2 - np.log(len(regulators)))
    chance[np.isin(targets, regulators)] /= 2  # either may regulate the other
    return PairChances(targets, found.source, chance)


def leads(observations: Observations, courses: Courses, settings: Settings, genes: Array) -> Leads:
    """A task. A gene that is a copy of its regulator, as a second probe is, has no lead."""
    regulators = observations.regulators
    alike = np.clip(courses.whitened[genes] @ courses.whitened[regulators].T, 0, 1 - 1e-6)
    gains = -np.log1p(-(alike.astype(float) ** 2)) * (genes[:, None] != regulators)
    third, second, first = np.sort(gains, axis=1)[:, -3:].T
    source = gains.argmax(axis=1)
    products = courses.centred[genes] * courses.centred[regulators[source]]
    squared = products.sum(axis=1, dtype=float) ** 2
    return Leads(
        source,
        (first - second) * (1 - squared > ALIKE),
        2 * (second - third),
        squared / (np.sum(products**2, axis=1) + 1e-30),
    )


def q_values(found: Array, null: Array) -> Array:
    """The least false discovery rate at which each of `found` passes, given as many of the null."""
    order = np.argsort(found, kind="stable")
    as_large = [len(one) - np.searchsorted(np.sort(one), found[order]) for one in (null, found)]
    rates = np.empty(len(found))
    rates[order] = np.minimum.accumulate((as_large[0] + 1) / as_large[1])
    return np.minimum(rates, 1)
