"""Gibbs sampling of the inputs of a linear model (George and McCulloch 1993).

The sampler keeps every candidate x, and the data y as one more, regressed on the inputs X that the
model holds. That is the sweep operator. With G = X'X + ridge, its table has

    coefficients  T = G⁻¹X'x,      unexplained  s = x'x − x'X T,      cross  c = x'y − y'X T

so that the data's coefficients are the weights w, and their s is the rss. Without the input i,

    s grows by T_i² / G⁻¹_ii,      c by T_i w_i / G⁻¹_ii

which judges every swap in one pass over the candidates, and none over the points.
"""

import numpy as np
from numpy.random import Generator

from grnray.data.arrays import Array
from grnray.dynamics.constants import BIAS_RIDGE
from grnray.dynamics.inclusion import Inclusion, odds_of_source, tally
from grnray.dynamics.kalman import felt, whiten, whiten_across
from grnray.dynamics.likelihood import RESOLVED, Regression, addition
from grnray.dynamics.proposals import index_at
from grnray.runtime.jit.compiled import kernel
from grnray.runtime.jit.elementary import exp
from grnray.runtime.jit.vectors import any_int, dot, local_span, multiply, sum_of

# The table's rows are one for each slot, and then these. Its last column is the data's.
_BIAS, _WITH_BIAS, _UNEXPLAINED, _CROSS, _LEAST = range(-5, 0)
_AT_ONCE, _CACHED, _AT_LEAST = 0.2, 250_000, 0.05
"""A matrix product takes this share of the time of its rows one by one, and down to the last share
once the inputs have more numbers than a core's cache holds."""


@kernel
def sample_linear(
    regression: Regression, slots: Array, sweeps: int, inclusion: Inclusion, rng: Generator
) -> None:
    """Sample sets of inputs, and leave the last in `slots`.

    A slot holds an input or -1. Given the others, of which e are empty, it is redrawn with

        p(input j) ∝ prior odds_j × Bayes factor_j,      p(empty) ∝ e + 1

    The factor e + 1 cancels the number of ways to place a set in the slots, so sets have their
    posterior. Each sweep adds its set to `inclusion`.
    """
    room, width, nobody, zero = len(slots), len(regression.source), any_int(-1), any_int(0)
    white, table, inverse = _bias_alone(regression, room)
    products, known = np.empty((width, width), np.float32), np.zeros(width, np.bool_)
    scales = regression.ridge, regression.samples, regression.floor
    log_prior, prior, kin = regression.log_prior, np.empty(width), _kin(regression.source)
    work = np.zeros((4, width), np.float32)
    gains, weights, odds, offered = work[0], work[1], work[2], work[3]
    for j in range(width):
        prior[j], offered[j] = np.exp(log_prior[j]), log_prior[j]
    held, settled = np.full(room, -1), np.empty(width)
    empty, singly, judged, total, none = room, zero, False, 0.0, 0.0

    for sweep in range(sweeps + 1):  # the first only fills the slots
        for slot in range(room):
            was, drawn = held[slot], slots[slot]
            if was >= 0:
                empty, judged = empty + 1, False
                for j in range(kin[0, was], kin[1, was]):
                    offered[j] = log_prior[j]
            if sweep:
                if not judged:
                    _judge(table, inverse, slot if was >= 0 else nobody, zero, width, scales, work)
                    total, none = _weigh(gains, offered, odds)
                left = rng.random() * (total + none * empty)
                drawn, judged = index_at(odds, left) if left < total else -1, was < 0
            if was >= 0 and drawn != was:
                held[slot] = -1
                _exchange(table, inverse, held, slot, np.float64(-1))
            if drawn >= 0:
                empty, judged = empty - 1, False
                offered[kin[0, drawn] : kin[1, drawn]] = -np.inf
            if drawn >= 0 and drawn != was:
                if not known[drawn]:
                    singly = _learn(regression, white, drawn, singly, products, known)
                _enter(table, inverse, held, slot, drawn, products[drawn], regression.ridge)
                held[slot] = drawn
        if sweep:
            _judge(table, inverse, nobody, zero, width, scales, work)
            _times_prior(gains, prior, settled)
            for slot in range(room):
                if held[slot] >= 0:
                    first, stop = kin[0, held[slot]], kin[1, held[slot]]
                    _judge(table, inverse, slot, first, stop, scales, work)
                    odds_of_source(gains, log_prior, first, stop, settled)
            tally(regression.source, settled, weights, 1 / sweeps, inclusion)
    for slot in range(room):
        slots[slot] = held[slot]


@kernel
def _kin(source: Array) -> Array:
    """[2, input]: where the inputs of its source start and stop."""
    width = len(source)
    kin = np.empty((2, width), np.int64)
    for j in range(width):
        kin[0, j] = kin[0, j - 1] if j and source[j] == source[j - 1] else j
    for j in range(width - 1, -1, -1):
        kin[1, j] = kin[1, j + 1] if j + 1 < width and source[j] == source[j + 1] else j + 1
    return kin


@kernel
def _bias_alone(regression: Regression, room: int) -> tuple[Array, Array, Array]:
    """The whitened candidates [point, input], the table and G⁻¹, whose last place is the bias's."""
    (n, width), noise = regression.across.shape, regression.noise
    white, squares = whiten_across(noise, regression.across, np.ones(n), any_int(0), width)
    ones, with_both = np.ones((1, n)), np.empty((2, width), np.float32)
    whiten(noise, ones)
    multiply(ones[0], white, with_both[0])
    multiply(noise.data, white, with_both[1])
    table, inverse = np.zeros((room + 5, width + 1)), np.zeros((room + 1, room + 1))
    gram = dot(ones[0], ones[0]) + BIAS_RIDGE * regression.ridge
    along, size = dot(ones[0], noise.data), dot(noise.data, noise.data)
    for j in range(width + 1):
        with_bias, with_data, square = along, size, size
        if j < width:
            with_bias, with_data, square = with_both[0, j], with_both[1, j], squares[j]
        table[_BIAS, j], table[_LEAST, j] = with_bias / gram, RESOLVED * square
        table[_WITH_BIAS, j] = with_bias
        table[_UNEXPLAINED, j] = square - with_bias * with_bias / gram
        table[_CROSS, j] = with_data - with_bias * along / gram
    inverse[room, room] = 1 / gram
    return white, table, inverse


@kernel
def _learn(
    regression: Regression, white: Array, column: int, singly: int, products: Array, known: Array
) -> int:
    """Find an input's inner products. After so many have been found `singly`, all are at once.

    A push among many series costs next to nothing, unless latent factors spread it over them all.
    """
    first, stop = local_span(regression.columns[column])
    stop = felt(regression.noise, stop)
    if stop - first < len(white) and not len(regression.noise.factors):
        multiply(white[first:stop, column], white[first:stop], products[column])
        known[column] = True
        return singly
    if singly < len(known) * max(_AT_ONCE * min(_CACHED / white.size, 1), _AT_LEAST):
        multiply(white[:, column], white, products[column])
        known[column] = True
    else:
        np.dot(white.T, white, products)
        known[:] = True
    return singly + 1


@kernel
def _enter(
    table: Array, inverse: Array, held: Array, slot: int, column: int, products: Array, ridge: float
) -> None:
    """Regress everything on one more input too, given its inner `products` with the candidates."""
    room, width, new = len(held), len(products), table[slot]
    schur = max(table[_UNEXPLAINED, column], table[_LEAST, column]) + ridge
    per_schur = 1 / schur
    for j in range(width):
        new[j] = products[j] * per_schur
    for m in range(room + 1):
        if m == room or held[m] >= 0:
            row, product = table[m], products[held[m]] if m < room else table[_WITH_BIAS, column]
            for j in range(width):
                new[j] -= product / schur * row[j]
    new[width] = table[_CROSS, column] / schur
    for m in range(room + 1):
        inverse[slot, m] = inverse[m, slot] = (
            -table[m, column] / schur * (m == room or held[m] >= 0)
        )
    inverse[slot, slot] = 1 / schur
    _exchange(table, inverse, held, slot, np.float64(1))


@kernel
def _exchange(table: Array, inverse: Array, held: Array, slot: int, sign: float) -> None:
    """Give the other inputs' part to the one in `slot`, or with a `sign` of -1 take it back."""
    room, own, per = len(held), table[slot], sign / inverse[slot, slot]
    for m in range(room + 1):
        if m == room or held[m] >= 0:
            row, share = table[m], per * inverse[slot, m]
            for j in range(len(own)):
                row[j] += share * own[j]
            for other in range(room + 1):
                if other != slot:
                    inverse[m, other] += share * inverse[slot, other]
    unexplained, cross, weight = table[_UNEXPLAINED], table[_CROSS], own[-1]
    for j in range(len(own)):
        unexplained[j] -= per * own[j] * own[j]
        cross[j] -= per * weight * own[j]


@kernel
def _judge(
    table: Array,
    inverse: Array,
    slot: int,
    first: int,
    stop: int,
    scales: tuple[float, float, float],
    out: Array,
) -> None:
    """Some inputs' log Bayes factors and weights, in place of the input in `slot` (-1 for none)."""
    ridge, samples, floor = scales
    per, weight = 1 / inverse[slot, slot] if slot >= 0 else 0.0, table[slot, -1]
    rss = max(table[_UNEXPLAINED, -1] + per * weight * weight, table[_LEAST, -1]) + floor
    own, least = table[slot, first:stop], table[_LEAST, first:stop]
    unexplained, cross = table[_UNEXPLAINED, first:stop], table[_CROSS, first:stop]
    gains, weights = out[0, first:stop], out[1, first:stop]
    for j in range(len(own)):
        schur = max(unexplained[j] + per * own[j] * own[j], least[j]) + ridge
        gains[j], weights[j] = addition(
            np.float32(cross[j] + per * weight * own[j]),
            np.float32(schur),
            np.float32(1 / rss),
            np.float32(1 / ridge),
            np.float32(samples),
        )


@kernel
def _weigh(gains: Array, log_prior: Array, odds: Array) -> tuple[float, float]:
    """Fill in the `odds`, on a scale that they fit. Return their sum, and those of adding none."""
    top = np.int32(0)  # positive floats are in the order of their bits, whose maximum vectorises
    for j in range(len(odds)):
        top = max(top, np.float32(gains[j] + log_prior[j]).view(np.int32))
    best = np.int32(top).view(np.float32)
    for j in range(len(odds)):
        odds[j] = exp(gains[j] + log_prior[j] - best) * np.float32(log_prior[j] > -np.inf)
    return sum_of(odds), np.exp(-np.float64(best))


@kernel
def _times_prior(gains: Array, prior: Array, odds: Array) -> None:
    for j in range(len(odds)):
        odds[j] = prior[j] * exp(gains[j])
