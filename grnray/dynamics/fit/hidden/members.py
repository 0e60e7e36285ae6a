"""Sample each target's inputs, with the hidden regulators among the candidates.

A target reads a hidden regulator's course as the *other* members show it, and then sends its own
message. With its whitening W, residual r and noise σ, the message on its drive has

    precision = |W'W 1| / σ²,      potential = W'r / σ² + precision × (the part that was read)

as in `dynamics.courses`.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array, frozen, stream
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics.constants import Stream
from grnray.dynamics.features import NO_INPUT, SOURCE_SHIFT
from grnray.dynamics.fit.hidden import constants
from grnray.dynamics.fit.hidden.links import Links, bent, courses, earlier_points, messages
from grnray.dynamics.fit.linear import fit_linear
from grnray.dynamics.fit.sampler import sample_linear
from grnray.dynamics.fit.screen import ShortLists
from grnray.dynamics.inclusion import empty_inclusion
from grnray.dynamics.kalman import whiten, whiten_back
from grnray.dynamics.likelihood import Regression, alternatives, overlaps
from grnray.dynamics.regression import Model, with_sources
from grnray.dynamics.shared import Dynamics
from grnray.settings import Settings

_PLACES = constants.MOST_HIDDEN, len(constants.BENDS), 2 * constants.SHIFTS + 1
"""How a hidden regulator's inputs are numbered."""


class Pass(NamedTuple):
    """Where the targets' chains stand."""

    number: int
    links: Links
    inputs: Array
    """[target, slot]: the codes of its other inputs, padded with `NO_INPUT`."""
    owners: Array
    """[group]: a measured regulator whose part in its members it takes over, or -1."""


class Residuals(NamedTuple):
    """[target, point] as float32, in units of the noise."""

    white: Array
    """With the parts of the fit that a hidden regulator might explain better: its doubtful
    regulators' and, in part, its pushes'."""
    precision: Array
    potential: Array
    """These two are the message on those parts and the residual together."""


class Followed(NamedTuple):
    genes: Array
    inputs: Array
    residuals: Residuals
    links: Links


def follow(
    observations: Observations,
    dynamics: Dynamics,
    lists: ShortLists,
    this: Pass,
    settings: Settings,
    genes: Array,
) -> Followed:
    """A task. No guide has a say, or a regulator that is only listed would hold its targets."""
    model = Model(observations, replace(dynamics, guide=None))
    groups = _Groups(observations, this.links)
    weight = constants.SAMPLE_WEIGHT if this.number + 1 < constants.PASSES else 1

    def of_gene(gene: int) -> Followed:
        start, last = lists.start(model, gene), this.inputs[observations.targets.searchsorted(gene)]
        last = start.codes.searchsorted(last[last != NO_INPUT])
        offer, width = groups.offer(start.summed, gene, last), len(start.codes)
        regression = with_sources(start.summed, offer.columns, offer.log_odds)
        regression = regression._replace(samples=weight * regression.samples)
        last = np.r_[width + offer.held, last][: model.capacity]
        slots, inclusion = np.full(model.capacity, NO_INPUT), empty_inclusion(regression)
        slots[: len(last)] = last
        rng = stream(settings.seed, Stream.HIDDEN, this.number, gene)
        sample_linear(regression, slots, constants.SWEEPS, inclusion, rng)

        inputs, noise = slots[slots >= 0], regression.noise
        fit = fit_linear(regression, noise, regression.columns[inputs])
        size = np.sqrt(fit.rss / max(start.target.measured, 1))
        weights, white = fit.weights[1:] / size, fit.white[-1] / size
        whiten(noise, ones := np.ones((1, len(white))))
        precision, potential = np.abs(whiten_back(noise, ones[0])), whiten_back(noise, white)

        linked, measured = inputs >= width, regression.source[inputs] < regression.regulators
        sure = measured & (inclusion.absent[regression.source[inputs]] < constants.DOUBTFUL)
        sure &= this.number != constants.AFRESH
        loose = weights * ~(linked | sure)
        pattern = white + (loose * np.where(measured, 1, constants.PUSH_PART)) @ fit.white[1:-1]
        freed = potential + precision * (loose @ regression.columns[inputs])
        left = np.array([pattern, precision, freed], np.float32)

        place, bend, shift = np.unravel_index(inputs[linked] - width, _PLACES)
        read = offer.courses[place[:, None], groups.earlier[shift]]
        steep = weights[linked, None] * bent(read, bend[:, None])[1]
        others = inputs[~linked]
        taken = this.owners[offer.groups[place], None] == start.codes[others] >> SOURCE_SHIFT
        part = steep * read + (taken * weights[~linked]) @ regression.columns[others]
        others, codes = others[~taken.any(axis=0)], np.full((1, len(slots)), NO_INPUT)
        codes[0, : len(others)] = np.sort(start.codes[others])
        links = Links(
            target=np.full(len(place), gene),
            hidden=offer.groups[place],
            shift=shift,
            bend=bend,
            sign=np.sign(weights[linked]),
            chance=inclusion.present[width:].reshape(offer.log_odds.shape).sum(axis=(1, 2))[place],
            moments=messages(precision, potential + precision * part, steep, groups.earlier[shift]),
        )
        return Followed(np.array([gene]), codes, Residuals(*left[:, None]), links)

    return gathered(map(of_gene, genes.tolist()))


class _Offer(NamedTuple):
    """The hidden regulators among which one target may choose."""

    groups: Array
    courses: Array
    log_odds: Array
    """[group, bend, shift]."""
    columns: Array
    """The same inputs in a row."""
    held: Array
    """Those of the columns that it had."""


class _Groups:
    def __init__(self, observations: Observations, links: Links) -> None:
        self.earlier = earlier_points(observations)
        self._links, self._total = links, links.pooled()
        members = np.full((links.groups, *_PLACES[1:]), constants.NEWCOMERS)
        np.add.at(members, (links.hidden, links.bend, links.shift), 1)
        followed = min(len(observations.targets), constants.SEARCHED)
        self._log_odds, self._courses = np.log(members / followed), courses(self._total)
        shifted = self._courses[:, self.earlier].reshape(-1, self.earlier.shape[1])
        self._across = frozen(np.ascontiguousarray(shifted.T, np.float32))

    def offer(self, regression: Regression, gene: int, inputs: Array) -> _Offer:
        """Those that it follows, and those that would add most, beside its pushes or for them."""
        own, promise = self._links.where(self._links.target == gene), np.zeros(len(self._total))
        if len(promise) > constants.OFFERED:
            for kept in (inputs, inputs[regression.source[inputs] < regression.regulators]):
                fit = fit_linear(regression, regression.noise, regression.columns[kept])
                overlap = overlaps(regression.noise, fit, self._across)
                promise += (
                    alternatives(regression, fit, overlap, -1)[0].reshape(len(promise), -1).max(1)
                )
        promise[own.hidden] = np.inf
        count = max(constants.OFFERED, len(own.hidden) + 1)
        groups = np.sort(np.argsort(-promise, kind="stable")[:count])
        read, place = self._courses[groups], groups.searchsorted(own.hidden)
        read[place] = courses(self._total[own.hidden] - own.moments)
        effects = bent(read[:, None], np.arange(len(constants.BENDS))[:, None])[0]
        columns = np.ascontiguousarray(effects[..., self.earlier], float).reshape(-1, read.shape[1])
        held = np.ravel_multi_index((place, own.bend, own.shift), _PLACES)
        return _Offer(groups, read, self._log_odds[groups], columns, held)
