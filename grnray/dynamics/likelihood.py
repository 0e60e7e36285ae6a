"""The marginal likelihood, or evidence, of a model of one target and of each of its neighbours.

Weights have normal priors and the noise level is integrated out. Around its best weights any
model is treated as linear in them (Laplace's approximation; MacKay 1992), which gives

    log evidence = -samples / 2 * log(rss) - log det(gram / ridge) / 2

where `rss` and `gram` include the ridge. The same linearisation says what adding, dropping or
swapping an input would do, at a small part of the cost of a fit.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.constants import NEWTON_STEPS, SETTLED
from grnray.dynamics.kalman import Filter, whiten, whiten_across
from grnray.runtime.jit.compiled import inlined, kernel
from grnray.runtime.jit.elementary import log
from grnray.runtime.jit.vectors import cholesky, dot, local_span, multiply, single, span

BIAS = -2
"""The owner of a weight that belongs to no input."""
RESOLVED = 1e-5
"""In single precision, a smaller share of a sum of squares is rounding error."""
BLOCK = 256
"""Inputs are whitened this many at a time, which keeps them in the cache."""


class Regression(NamedTuple):
    """One target, and the inputs that its models may choose from."""

    noise: Filter
    columns: Array
    """[input, point]."""
    across: Array
    """The same, transposed, as float32."""
    source: Array
    """[input]: its source, counted from 0 within this regression. A model reads a source once."""
    regulators: int
    """Sources from this number on are pushes."""
    log_prior: Array
    """[input]: the log of its prior odds."""
    ridge: float
    """The noise variance over the prior variance of an input's weight."""
    samples: float
    """What the measurements count for."""
    floor: float
    """Added to every sum of squares, so that rounding errors are not taken for signal."""


class Fit(NamedTuple):
    """A model at its best weights."""

    weights: Array
    ridges: Array
    owner: Array
    """[weight]: the input that it belongs to, or `BIAS`. An input's main weight comes first."""
    white: Array
    """[weight + 1, point]: the whitened derivatives of the drive, then the residual."""
    slope: Array
    """[point]: the derivative of the drive by an input that would be added."""
    gram: Array
    rss: float
    log_evidence: float


class Overlaps(NamedTuple):
    """How a set of inputs relates to a fit."""

    products: Array
    """[weight + 1, input]: inner products with the rows of `Fit.white`."""
    squares: Array


@kernel
def solve(gram: Array, ridges: Array, vector: Array) -> tuple[float, float]:
    """Replace `vector` by `gram⁻¹ vector`. Return the drop in rss, and the cost of the weights."""
    k = len(vector)
    lower = cholesky(gram, np.arange(k))
    explained = occam = 0.0
    for i in range(k):
        for m in range(i):
            vector[i] -= lower[i, m] * vector[m]
        vector[i] /= lower[i, i]
        explained += vector[i] ** 2
        occam += np.log(lower[i, i] / np.sqrt(ridges[i]))
    for i in range(k - 1, -1, -1):
        for m in range(i + 1, k):
            vector[i] -= lower[m, i] * vector[m]
        vector[i] /= lower[i, i]
    return explained, occam


@kernel
def misfit(regression: Regression, white: Array, weights: Array, ridges: Array) -> float:
    """Turn the last row of `white`, the whitened drive, into the residual, and return the rss."""
    residual, data = white[-1], regression.noise.data
    for t in range(len(residual)):
        residual[t] = data[t] - residual[t]
    rss = dot(residual, residual) + regression.floor
    for i in range(len(weights)):
        rss += ridges[i] * weights[i] ** 2
    return rss


@kernel
def gauss_newton(
    regression: Regression,
    white: Array,
    weights: Array,
    ridges: Array,
    owner: Array,
    slope: Array,
    rss: float,
) -> Fit:
    """Take one step from `weights`, after `misfit`. A linear model needs no more."""
    k = len(weights)
    gram, step, residual = np.empty((k, k)), np.empty(k), white[k]
    spans = np.empty((k, 2), np.int64)  # a push acts in few of the series
    for i in range(k):
        spans[i, 0], spans[i, 1] = span(white[i])
        for j in range(i + 1):
            first, stop = max(spans[i, 0], spans[j, 0]), min(spans[i, 1], spans[j, 1])
            gram[i, j] = gram[j, i] = dot(white[i, first:stop], white[j, first:stop])
        gram[i, i] += ridges[i]
        step[i] = dot(white[i], residual) - ridges[i] * weights[i]
    explained, occam = solve(gram, ridges, step)
    for i in range(k):
        first, stop = spans[i, 0], spans[i, 1]
        row, part, change = white[i, first:stop], residual[first:stop], step[i]
        for t in range(len(part)):
            part[t] -= change * row[t]
        step[i] += weights[i]
    rss = max(rss - explained, regression.floor)
    return Fit(
        step, ridges, owner, white, slope, gram, rss, -regression.samples / 2 * np.log(rss) - occam
    )


@inlined
def descend(
    regression: Regression,
    linearise: Callable[[Regression, Any, Array], Array],
    model: Any,
    weights: Array,
    ridges: Array,
    owner: Array,
) -> Fit:
    """Take Gauss-Newton steps from `weights`, and halve a step that overshoots.

    The kernel `linearise(regression, model, weights)` returns [weight + 1, point]: the drive's
    derivatives, the first by its bias, and then the drive. A fit that does not converge claims only
    the rss that its weights really reached.
    """
    reached, lowest = weights, np.inf
    for _ in range(NEWTON_STEPS):
        white = linearise(regression, model, weights)
        slope = white[0].copy()
        whiten(regression.noise, white)
        rss = misfit(regression, white, weights, ridges)
        if rss > lowest:
            for i in range(len(weights)):
                weights[i] = (weights[i] + reached[i]) / 2
            continue
        fit = gauss_newton(regression, white, weights, ridges, owner, slope, rss)
        if regression.samples / 2 * (rss - fit.rss) < SETTLED * fit.rss:
            return fit
        reached, lowest, weights = weights, rss, fit.weights.copy()
    evidence = fit.log_evidence - regression.samples / 2 * np.log(lowest / fit.rss)
    return Fit(reached, fit.ridges, fit.owner, fit.white, fit.slope, fit.gram, lowest, evidence)


@kernel
def overlaps(noise: Filter, fit: Fit, across: Array) -> Overlaps:
    """Relate the inputs in `across` [point, input] to a fit."""
    rows, width = len(fit.white), across.shape[1]
    white, spans, dense = single(fit.white), np.empty((rows, 2), np.int64), 0
    for i in range(rows):  # only the rows that span all points take part in the matrix product
        spans[i, 0], spans[i, 1] = local_span(fit.white[i])
        if spans[i, 1] - spans[i, 0] == len(across):
            for t in range(len(across) if dense < i else 0):
                white[dense, t] = white[i, t]
            dense += 1
    products, squares = np.empty((rows, width), np.float32), np.empty(width, np.float32)
    for start in range(0, width, BLOCK):
        end = min(start + BLOCK, width)
        block, block_squares = whiten_across(noise, across, fit.slope, start, end)
        block_products, done = np.dot(white[:dense], block), 0
        for i in range(rows):
            first, stop, out = spans[i, 0], spans[i, 1], products[i, start:end]
            if stop - first < len(across):
                multiply(fit.white[i, first:stop], block[first:stop], out)
            else:
                for j in range(len(out)):
                    out[j] = block_products[done, j]
                done += 1
        for j in range(end - start):
            squares[start + j] = block_squares[j]
    return Overlaps(products, squares)


@kernel
def alternatives(
    regression: Regression, fit: Fit, overlap: Overlaps, dropped: int
) -> tuple[Array, Array, float]:
    """What each input would add to the fit, once the input `dropped` (-1 for none) has left it.

    Return each input's log Bayes factor and weight, and the log Bayes factor of the dropped one.

    Adding a whitened column x to a ridge fit with design X, Gram matrix G = LL' and residual r:

        s = x'x − |L⁻¹X'x|² + ridge  (the Schur complement),   w = x'r / s
        log Bayes factor = −(samples log(1 − w x'r / rss) + log(s / ridge)) / 2

    The dropped input's weights come last in L. Leaving them out returns their part of the fit,
    z = L'weights, to the residual: rss grows by |z|², and x'r by z'L⁻¹X'x.
    """
    k, width = len(fit.weights), len(overlap.squares)
    order, kept, last = np.empty(k, np.int64), 0, k
    for i in range(k):
        if fit.owner[i] == dropped:
            last -= 1
            order[last] = i
        else:
            order[kept] = i
            kept += 1
    lower = cholesky(fit.gram, order)
    basis = np.empty((k, width), np.float32)  # L⁻¹X'x for every x
    with_residual, unexplained = overlap.products[k].copy(), overlap.squares.copy()
    rss, dropped_log_factor = fit.rss, 0.0
    for i in range(k):
        row, source, inverse = basis[i], overlap.products[order[i]], np.float32(1 / lower[i, i])
        for j in range(width):
            row[j] = inverse * source[j]
        for m in range(i):
            earlier, factor = basis[m], np.float32(lower[i, m] / lower[i, i])
            for j in range(width):
                row[j] -= factor * earlier[j]
        if i < kept:
            for j in range(width):
                unexplained[j] -= row[j] * row[j]
        else:
            freed = 0.0
            for m in range(i, k):
                freed += lower[m, i] * fit.weights[order[m]]
            for j in range(width):
                with_residual[j] += np.float32(freed) * row[j]
            rss += freed**2
            dropped_log_factor -= np.log(lower[i, i] / np.sqrt(fit.ridges[order[i]]))
    dropped_log_factor += regression.samples / 2 * np.log(rss / fit.rss)

    ridge, per_rss = np.float32(regression.ridge), np.float32(1 / rss)
    samples, squares = np.float32(regression.samples), overlap.squares
    log_bayes_factor, weights = np.empty(width, np.float32), np.empty(width, np.float32)
    for j in range(width):
        schur = max(unexplained[j], np.float32(RESOLVED) * squares[j]) + ridge
        log_bayes_factor[j], weights[j] = addition(
            with_residual[j], schur, per_rss, np.float32(1) / ridge, samples
        )
    return log_bayes_factor, weights, dropped_log_factor


@inlined
def addition(
    cross: np.float32,
    schur: np.float32,
    per_rss: np.float32,
    per_ridge: np.float32,
    samples: np.float32,
) -> tuple[np.float32, np.float32]:
    """The log Bayes factor and the weight of one input, from its x'r and s of `alternatives`."""
    weight = cross / schur
    rss_ratio = max(np.float32(1) - weight * cross * per_rss, np.float32(1e-6))
    return np.float32(-0.5) * (samples * log(rss_ratio) + log(schur * per_ridge)), weight
