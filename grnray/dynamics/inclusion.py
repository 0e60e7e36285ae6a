"""Rao-Blackwellised inclusion probabilities (Guan and Stephens 2011)."""

from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.likelihood import Fit, Overlaps, Regression, alternatives
from grnray.runtime.jit.compiled import kernel
from grnray.runtime.jit.vectors import any_int

SURE = 200.0
"""Log odds are cut off here, well before they overflow."""


class Inclusion(NamedTuple):
    """Sums over an ensemble of models, each with its share."""

    present: Array
    """[input]: the probability that it belongs."""
    effect: Array
    """[input]: its expected weight."""
    absent: Array
    """[source]: the probability that none of its inputs belongs, kept apart for its digits."""


def empty_inclusion(regression: Regression) -> Inclusion:
    inputs = len(regression.source)
    return Inclusion(np.zeros(inputs), np.zeros(inputs), np.zeros(inputs))


@kernel
def accumulate(
    regression: Regression, fit: Fit, overlap: Overlaps, share: float, inclusion: Inclusion
) -> None:
    """Add a model, with its share, to the sums.

    Each source counts with its probability given the model's other inputs, not with 0 or 1. A
    small ensemble then gives every candidate a graded confidence. With odds o = prior × Bayes
    factor, input j of a source counts with o_j / (1 + Σ o over the source's inputs).
    """
    source = regression.source
    gains, weights, _ = alternatives(regression, fit, overlap, any_int(-1))
    for i in range(len(fit.owner)):
        column = fit.owner[i]
        if column >= 0 and column != fit.owner[i - 1]:
            others, their_weights, own = alternatives(regression, fit, overlap, column)
            for j in range(len(gains)):
                if source[j] == source[column]:
                    gains[j], weights[j] = others[j], their_weights[j]
            gains[column], weights[column] = own, fit.weights[i]
    odds, first = np.empty(len(gains)), any_int(0)
    for stop in range(1, len(gains) + 1):
        if stop == len(gains) or source[stop] != source[first]:
            odds_of_source(gains, regression.log_prior, first, stop, odds)
            first = stop
    tally(source, odds, weights, share, inclusion)


@kernel
def odds_of_source(gains: Array, log_prior: Array, first: int, stop: int, odds: Array) -> None:
    """Fill in the odds of one source's inputs. They keep their ratios where they are cut off."""
    excess = 0.0
    for j in range(first, stop):
        excess = max(excess, gains[j] + log_prior[j] - SURE)
    for j in range(first, stop):
        odds[j] = np.exp(gains[j] + log_prior[j] - excess)


@kernel
def tally(source: Array, odds: Array, weights: Array, share: float, inclusion: Inclusion) -> None:
    """Add each input's probability given the other sources, from its odds."""
    (present, effect, absent), first, total = inclusion, 0, 1.0
    for last in range(len(odds)):
        total += odds[last]
        if last + 1 == len(odds) or source[last + 1] != source[last]:
            none = share / total
            absent[source[last]] += none
            for j in range(first, last + 1):
                present[j] += none * odds[j]
                effect[j] += none * odds[j] * weights[j]
            first, total = last + 1, 1.0
