"""The regulators' courses as a whole map computes them, from both sides.

The fit has smoothed each regulator with its own measurements and its own regulators. What acts on
its targets, its protein, deviates from that course by some η, which they all feel. So each target
sends a normal message about η to each of its regulators, and reads a regulator with the messages of
all *other* targets. That is expectation propagation (Minka 2001). A target's own noise does not
come back to it, and two targets no longer need an edge to explain what they share.

With a target's whitening W, residual r and noise σ, and the derivative J of its drive by the
regulator's course, a message has

    precision = |J'W'W J 1| / σ²,      potential = J'W'r / σ² + precision × η

Row sums stand in for the full matrix. They bound it, so η approaches its posterior mean over the
epochs, and a message is no longer than a course.
"""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from grnray.data.arrays import Array, frozen
from grnray.data.records import gathered
from grnray.dynamics import constants
from grnray.dynamics.constants import HILL, THRESHOLDS
from grnray.dynamics.features import SHAPES, decode
from grnray.dynamics.fit.screen import Start
from grnray.dynamics.kalman import Filter, whiten_back
from grnray.dynamics.likelihood import Fit
from grnray.dynamics.regression import Model
from grnray.runtime.jit.compiled import kernel

_KEYS = 64
"""So many are summed at a time, whose messages then fit in the processor's cache."""


class Beliefs(NamedTuple):
    """Sums of messages, each about the regulator that its key names."""

    key: Array
    moments: Array
    """[key, 2, point] as float32: the precision and the potential."""

    def pooled(self) -> Self:
        """One sum for each key, in the order of the keys."""
        order = np.argsort(self.key, kind="stable")
        key, first = np.unique(self.key[order], return_index=True)
        sums, ends = np.empty_like(self.moments[: len(key)], order="C"), np.r_[first, len(order)]
        for at in range(0, len(key), _KEYS):
            cuts = ends[at : at + _KEYS + 1]
            moments = self.moments[order[cuts[0] : cuts[-1]]]
            sums[at : at + _KEYS] = np.add.reduceat(moments, cuts[:-1] - cuts[0])
        return type(self)(key, sums)


class Messages(NamedTuple):
    """[edge]: what targets have sent, which they leave out when they read."""

    target: Array
    sent: Beliefs
    """By regulator."""
    exposure: Array
    """[edge, point]: the variance that a unit of variance in η adds to the target's state."""

    @classmethod
    def none(cls, points: int) -> Self:
        nobody, moments = np.empty(0, np.int64), np.empty((0, 2, points), np.float32)
        return cls(nobody, Beliefs(nobody, moments), moments[:, 0])

    @classmethod
    def mean(cls, maps: Sequence[Self], regulators: int) -> Self:
        """Over several maps. One that lacks an edge has sent nothing along it."""
        target, sent, exposure = gathered(maps)
        moments = np.concatenate([sent.moments, exposure[:, None]], axis=1) / np.float32(len(maps))
        edges = Beliefs(target * regulators + sent.key, moments).pooled()
        target, source = np.divmod(edges.key, regulators)
        return cls(target, Beliefs(source, edges.moments[:, :2]), edges.moments[:, 2])


class Courses:
    """One map's regulators during an epoch."""

    def __init__(self, model: Model, heard: Beliefs, sent: Messages) -> None:
        """`heard` pools what all targets of the map sent in the last epoch, and these `sent`."""
        self._model, self._heard, self._sent = model, heard, sent
        self._smoothed = model.features.signal
        self._precision = 1 / _deviation_variance(model, heard.key) + heard.moments[:, 0]
        self._shared = self._smoothed[heard.key] + heard.moments[:, 1] / self._precision
        self._signal = self._smoothed.copy()
        self._signal[heard.key], self._changed = self._shared, np.empty(0, np.int64)

    def read_by(self, gene: int) -> Model:
        """The model as one target sees it, until the next call."""
        heard, own = self._heard, self._sent.target == gene
        self._signal[heard.key[self._changed]] = self._shared[self._changed]
        sources, moments = self._sent.sent.key[own], self._sent.sent.moments[own]
        at = self._changed = np.searchsorted(heard.key, sources)
        variance = 1 / np.maximum(self._precision[at] - moments[:, 0], 1e-6 * self._precision[at])
        deviation = (heard.moments[at, 1] - moments[:, 1]) * variance
        self._signal[sources] = self._smoothed[sources] + deviation
        doubt = constants.PASSED_ON * (self._sent.exposure[own] * variance).sum(axis=0)
        model = copy(self._model)
        model.features = model.features._replace(signal=frozen(self._signal.view()))
        model.starts = model.starts._replace(variance=model.starts.variance + doubt)
        return model

    def messages(self, start: Start, fit: Fit) -> Messages:
        """From a row's fit under the last `read_by`."""
        features, noise = self._model.features, start.regression.noise
        source, lag, shape = decode(start.codes[fit.owner[1:]])
        read = (source < self._model.regulators) & (shape < SHAPES)
        source, lag, shape = source[read], lag[read], shape[read]
        size = np.sqrt(fit.rss / max(start.target.measured, 1))
        weights = fit.weights[1:][read] * features.gain[source, shape] / size
        residual = fit.white[-1] - noise.factors @ fit.white[-1] @ noise.factors
        parts = _message(
            noise,
            residual / size,
            fit.slope,
            self._signal[source],
            features.delays[lag],
            shape,
            weights,
        )
        moments = start.regression.samples / max(start.target.measured, 1) * parts[:, :2]
        moments[:, 1] += moments[:, 0] * (self._signal[source] - self._smoothed[source])
        return Messages(
            np.full(len(source), start.target.gene),
            Beliefs(source, moments.astype(np.float32)),
            parts[:, 2].astype(np.float32),
        )


def _deviation_variance(model: Model, sources: Array) -> Array:
    """[source, point]: the prior variance of η. It is about a typical regulator's own noise."""
    dynamics, signal = model.dynamics, model.features.signal
    spread = signal.std(axis=1)
    typical = dynamics.typical_noise * np.median(spread[spread > 0]) if spread.any() else 1.0
    level = (np.maximum(signal[sources], 0) + constants.QUIETEST_LEVEL) / (
        signal.mean() + constants.QUIETEST_LEVEL
    )
    variance = (constants.DEVIATION * typical) ** 2 * level ** (2 - 2 * dynamics.transform)
    forced = model.observations.forced(model.observations.regulators[sources]) != 0
    return np.where(forced, 1e-12, variance)


@kernel
def _message(
    noise: Filter,
    residual: Array,
    slope: Array,
    levels: Array,
    delays: Array,
    shapes: Array,
    weights: Array,
) -> Array:
    """[regulator, 3, point]: |J'W'W J 1|, J'W'r and the exposure, with weights and r over σ."""
    n = len(residual)
    out, pull = np.zeros((len(levels), 3, n)), whiten_back(noise, residual)
    effect, white, protein = np.empty(n), np.empty(n), np.zeros(n + 1)
    for i in range(len(levels)):
        level, table, half = levels[i], delays[i], THRESHOLDS[shapes[i]] ** HILL
        now = before = mean = 0.0
        for t in range(n):
            now = table[0, t] * now + (table[1, t] * before + table[2, t] * level[t])
            protein[t], before = now, level[t]
        for t in range(n):
            at = int(table[3, t])
            x = max(protein[at] + (table[3, t] - at) * (protein[at + 1] - protein[at]), 0.0)
            steepness = HILL * half * x ** (HILL - 1) / (x**HILL + half) ** 2 if half else 1.0
            effect[t] = weights[i] * slope[t] * steepness
            mean = noise.carry[t] * mean + noise.intake[t] * effect[t]
            white[t], out[i, 2, t] = noise.scale[t] * mean, (noise.intake[t] * effect[t]) ** 2
        _delayed_back(table, effect, whiten_back(noise, white), out[i, 0])
        _delayed_back(table, effect, pull, out[i, 1])
        for t in range(n):
            out[i, 0, t] = abs(out[i, 0, t])
    return out


@kernel
def _delayed_back(table: Array, effect: Array, pull: Array, out: Array) -> None:
    """Add J'v to `out`, where J delays a course by `table` and then scales it by `effect`."""
    n = len(pull)
    protein, later = np.zeros(n + 1), 0.0
    for t in range(n):
        at = int(table[3, t])
        protein[at] += (1 - (table[3, t] - at)) * effect[t] * pull[t]
        protein[at + 1] += (table[3, t] - at) * effect[t] * pull[t]
    for t in range(n - 1, -1, -1):
        later += protein[t]
        out[t] += table[2, t] * later
        out[max(t - 1, 0)] += table[1, t] * later
        later *= table[0, t]
