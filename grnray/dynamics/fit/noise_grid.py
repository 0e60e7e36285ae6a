"""The evidence of one linear model under every memory and process share at once.

Each pair of them is a lane that runs the filter of `model.kalman`. One filter waits for its last
point at every step, but the lanes do not wait for each other, and so they vectorise.
"""

import numpy as np

from grnray.data.arrays import Array
from grnray.dynamics.constants import BIAS_RIDGE
from grnray.dynamics.kalman import settled
from grnray.dynamics.likelihood import Regression
from grnray.runtime.jit.compiled import kernel

_POINTS = 8
"""The inner products are brought up to date after so many points."""


@kernel
def noise_evidence(
    regression: Regression,
    y: Array,
    step: Array,
    initial_variance: Array,
    memories: Array,
    shares: Array,
    measurement: Array,
    pull: Array,
) -> Array:
    """[memory, share]: the log evidence of the model that holds all of the regression's inputs."""
    rows, n, lanes = regression.columns, len(y), len(memories) * len(shares)
    k = len(rows) + 1
    state, drives = np.zeros((10, lanes)), np.zeros((k, lanes))
    a, share, product = state[0], state[1], state[2]
    mean, variance, gain = state[3], state[4], state[5]
    carry, intake, scale, evidence = state[6], state[7], state[8], state[9]
    for lane in range(lanes):
        share[lane], product[lane] = shares[lane % len(shares)], 1.0
    white, gram = np.zeros((k + 1, _POINTS, lanes)), np.zeros((k + 1, k + 1, lanes))
    felt, used = np.zeros(k, np.bool_), np.zeros(k + 1, np.bool_)
    for t in range(n):
        if t == 0 or step[t] != step[t - 1]:
            for i in range(len(memories)):
                a[i * len(shares) : (i + 1) * len(shares)] = memories[i] ** step[t] * (step[t] > 0)
        seen, extra, own = not np.isnan(y[t]), initial_variance[t], measurement[t]
        value, weight, data = y[t] if seen else 0.0, 1.0 if seen else 0.0, white[k, t % _POINTS]
        for lane in range(lanes):
            kept = a[lane]
            carry[lane], intake[lane] = kept * (1 - gain[lane]), 1 - kept
            variance[lane] = kept * kept * variance[lane] + (1 - kept * kept) * share[lane] + extra
        for lane in range(lanes):
            total = variance[lane] + (1 - share[lane]) * own
            scale[lane] = weight / np.sqrt(total)
            product[lane] *= weight * total + (1 - weight)
        for lane in range(lanes):
            gain[lane] = variance[lane] * scale[lane] * scale[lane]
            variance[lane] *= 1 - gain[lane]
        for lane in range(lanes):
            surprise = value - a[lane] * mean[lane]
            data[lane], mean[lane] = surprise * scale[lane], value - (1 - gain[lane]) * surprise
        if step[t] == 0 and t + 1 < n and step[t + 1] > 0:
            for lane in range(lanes):
                intake[lane] = pull[t] * settled(memories[lane // len(shares)])
        for i in range(k):
            x, before = rows[i - 1, t] if i else 1.0, 1.0 * felt[i]
            felt[i] = x != 0 or (felt[i] and step[t] > 0)  # a push acts in few of the series
            if not felt[i]:
                continue
            drive, out, used[i] = drives[i], white[i, t % _POINTS], True
            for lane in range(lanes):
                drive[lane] = before * carry[lane] * drive[lane] + intake[lane] * x
                out[lane] = scale[lane] * drive[lane]
        if t % _POINTS == _POINTS - 1 or t == n - 1:
            used[k] = True
            _add_products(white, used, gram)
        if t % 32 == 31 or t == n - 1:
            for lane in range(lanes):
                evidence[lane], product[lane] = evidence[lane] - np.log(product[lane]) / 2, 1.0
    _add_fit(regression, gram, evidence)
    return evidence.reshape(len(memories), len(shares))


@kernel
def _add_products(white: Array, used: Array, gram: Array) -> None:
    """Move the `used` rows of `white` [row, point, lane] into the lower half of `gram`."""
    totals = np.empty(gram.shape[2])
    for i in range(len(white) - 1, -1, -1):
        if not used[i]:
            continue
        for j in range(i + 1):
            if not used[j]:
                continue
            one, other, out = white[i], white[j], gram[i, j]
            for lane in range(len(out)):
                total = 0.0
                for t in range(_POINTS):
                    total += one[t, lane] * other[t, lane]
                totals[lane] = total
            for lane in range(len(out)):
                out[lane] += totals[lane]
        white[i], used[i] = 0.0, False


@kernel
def _add_fit(regression: Regression, gram: Array, evidence: Array) -> None:
    """Eliminate the bias and the inputs in turn. What is left of the data's square is the rss."""
    k, lanes = len(gram) - 1, len(evidence)
    for i in range(k):
        pivot, ridge = gram[i, i], regression.ridge * (1.0 if i else BIAS_RIDGE)
        for lane in range(lanes):
            pivot[lane] = max(pivot[lane], 0.0) + ridge
            evidence[lane] -= np.log(pivot[lane] / ridge) / 2
        for row in range(i + 1, k + 1):
            for column in range(i + 1, row + 1):
                one, other, out = gram[row, i], gram[column, i], gram[row, column]
                for lane in range(lanes):
                    out[lane] -= one[lane] * other[lane] / pivot[lane]
    for lane in range(lanes):
        rss = max(gram[k, k, lane], 0.0) + regression.floor
        evidence[lane] -= regression.samples / 2 * np.log(rss)
