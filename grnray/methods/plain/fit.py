"""The plain fuzzy cognitive map, x(t + 1) = sigmoid(5 W x(t)), as a rival to the general model.

After a logit it is linear, so its weights have a direct fit. That fit decides whether the data
follow such a map, and then seeds the search.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from grnray.data.arrays import Array, frozen
from grnray.data.records import gathered
from grnray.data.study import Observations
from grnray.dynamics import timeline
from grnray.dynamics.constants import (
    PLAIN_JUDGED_GENES,
    PLAIN_LOG_ODDS,
    PLAIN_MARGIN,
    PLAIN_MOST_REGULATORS,
)
from grnray.dynamics.features import SHAPES, encode
from grnray.dynamics.fit import gibbs, summary
from grnray.dynamics.fit.estimate import Estimate
from grnray.dynamics.fit.fitted import Fitted
from grnray.dynamics.fit.hyperparameters import Hyperparameters, given
from grnray.dynamics.fit.screen import ShortLists
from grnray.dynamics.hubs import logistic
from grnray.dynamics.regression import Model, Noise, Target, batches
from grnray.dynamics.scales import Scale, UnitRange
from grnray.dynamics.shared import Dynamics
from grnray.errors import InputError
from grnray.methods.plain.model import PlainModel
from grnray.runtime.work import Runner
from grnray.settings import Settings

RESOLUTION = 1e-10
"""Misfits below this are rounding errors."""
LARGEST_WEIGHT = 5.005
"""A weight of 1 times the steepness, and a margin."""
UNEVEN = 1e-3
"""Steps that differ by less than this share were only rounded when they were written."""
FIXED: dict[str, Any] = {
    "transform": 1.0,
    "start_slack": 0.0,
    "steady_slack": 0.0,
    "history_slack": 0.0,
    "protein_time": 0.0,
    "lag_offset": 0.0,
    "background": 0.0,
    "offsets": 0.0,
    "treatment_end": None,
    "sample_weight": 1.0,
    "hub_strength": 0.0,
}
"""The hyperparameters that a plain map leaves no room for."""


class Row(NamedTuple):
    """One target's weights in a plain map."""

    inputs: Array
    weights: Array
    """Times the steepness."""
    error: float
    score: float


def obstacle(observations: Observations, settings: Settings) -> str | None:
    """What a plain map needs and the data or the user's settings deny it, if anything."""
    wanted = settings.dynamics
    if observations.log_scale or np.nanmax(observations.values) > 1:
        return "values between 0 and 1"
    if len(observations.regulators) > PLAIN_MOST_REGULATORS:
        return f"at most {PLAIN_MOST_REGULATORS} regulators"
    steps = timeline.steps(observations)
    if not np.allclose(steps[steps > 0], 1, rtol=0, atol=UNEVEN):
        return "even steps of time"
    if 1 not in given(wanted.lags, range(settings.max_lag + 1)):
        return "a lag of one step, which max_lag or dynamics.lags rules out"
    for name, value in (FIXED | {"memory": 0.0, "process_share": 1.0}).items():
        if given(getattr(wanted, name), value) != value:
            return f"dynamics.{name} to be {'none' if value is None else f'{value:g}'} or auto"
    return None


def check(observations: Observations, settings: Settings) -> None:
    if settings.dynamics.plain is True and (need := obstacle(observations, settings)):
        raise InputError(f"dynamics.plain needs {need}. Leave dynamics.plain at auto.")


def fit_map(observations: Observations, hyper: Hyperparameters, runner: Runner) -> Fitted:
    """Fix the hyperparameters, and fit each target's weights directly."""
    levels = timeline.regulator_levels(observations)
    hyper = replace(
        hyper,
        **FIXED,
        activities=None,
        lags=np.array([0.0, 1.0]),
        lag_shares=np.array([0.0, 1.0]),
        shape_shares=np.eye(SHAPES)[0],
        regulator_odds=np.full(len(levels), PLAIN_LOG_ODDS),
    )
    unit = UnitRange(np.zeros(len(levels)), np.ones(len(levels)))
    features = hyper.features(observations, levels, unit)
    gain = np.full_like(features.gain, 1 / Scale.plain().spread)  # inputs on the targets' scale
    features = features._replace(gain=frozen(gain))
    dynamics = replace(
        hyper.dynamics_of(observations, features, unit), plain=True, start_scatter=0.0
    )
    work = batches(observations.targets)
    lists = gathered(runner.map("screen", fit_rows, [observations, dynamics], work))
    note = (
        "The data follow a plain fuzzy cognitive map, without transform, memory or treatment. "
        "Where both methods ran, the maps alone decide the merged network."
    )
    estimates = summary.estimates(observations, hyper, lists.noise) | {"plain": True}
    return Fitted(dynamics, hyper, lists, estimates, [note])


def wins(observations: Observations, general: Estimate, settings: Settings) -> bool:
    """Whether the plain map is free to compete, and clearly beats the general model's draws."""
    if settings.dynamics.plain != "auto" or obstacle(observations, settings):
        return False
    judged = general.sample[:: -(-len(general.sample) // PLAIN_JUDGED_GENES)]
    model, levels = Model(observations, general.dynamics), timeline.regulator_levels(observations)
    return _advantage(model, general.draws, judged, levels) > PLAIN_MARGIN


def _advantage(model: Model, draws: gibbs.LastDraws, genes: Array, levels: Array) -> float:
    """The plain map's score less the general model's, over a few genes' one-step predictions.

    The general model pays for no more weights than the map has. Otherwise the map would win on
    short or noisy data by having no bias and no memory, although it predicts them worse.
    """
    total = 0.0
    for gene in genes:
        target, earlier = model.target(gene), draws.of(model, gene)
        points = np.flatnonzero((model.step > 0) & ~np.isnan(target.values))
        if earlier is None or not len(points):
            continue
        regression, fit = gibbs.fitted(model, target, earlier[1], earlier[0])
        error = np.sqrt(np.mean(fit.white[-1, points] ** 2)) + RESOLUTION
        slopes = np.log(regression.noise.scale[points]) + target.scale.log_slope(
            target.values[points]
        )
        row = fit_row(levels[:, points - 1].T, target.values[points])
        weights = min(len(earlier[0]), len(row.inputs))
        total -= _score(error, len(points), weights, len(levels)) + slopes.sum()
        total += max(row.score, _rescored(row, levels[:, points - 1], target, points))
    return total


def _rescored(row: Row, before: Array, target: Target, points: Array) -> float:
    """A row's score if its noise is even on the general model's scale, not on the data's."""
    predicted = logistic(np.clip(row.weights @ before[row.inputs], -60, 60))
    misfit, size = target.y[points] - target.scale.forward(predicted), len(row.inputs)
    error = np.sqrt(misfit @ misfit / max(len(points) - size, 1)) + RESOLUTION
    slopes = target.scale.log_slope(target.values[points])
    return _score(error, len(points), size, len(before)) + float(slopes.sum())


def fit_rows(
    observations: Observations, dynamics: Dynamics, settings: Settings, genes: Array
) -> ShortLists:
    """A task. Every regulator is a candidate, and the direct fit is the seed."""
    model, features = PlainModel(observations, dynamics), dynamics.features
    codes, zeros = (
        encode(np.arange(model.regulators), np.array(1), np.array(0)),
        np.zeros(model.regulators),
    )

    def of_gene(gene: int) -> ShortLists:
        target = model.target(gene)
        points = np.flatnonzero((model.step > 0) & ~np.isnan(target.values))
        row = fit_row(features.signal[:, points - 1].T, target.values[points])
        bias = row.weights @ features.centre[row.inputs, 0]
        weights = np.r_[bias, row.weights / features.gain[row.inputs, 0]]
        noise = Noise(0.0, 1.0, row.error / float(target.scale.spread))
        return ShortLists.of_one(
            model, len(codes), (codes, zeros, zeros), (codes[row.inputs], weights, noise)
        )

    return gathered(map(of_gene, genes.tolist()))


def fit_row(before: Array, after: Array) -> Row:
    """Fit states `after` [point] to the states `before` [point, regulator] with few weights."""
    clipped = np.clip(after, 1e-15, 1 - 1e-15)
    slope = clipped * (1 - clipped)  # a state near 0 or 1 says little about its input
    design, logit = before * slope[:, None], np.log(clipped / (1 - clipped)) * slope
    order = np.argsort(-np.abs(_least_weights(design, logit)))
    q, r = np.linalg.qr(design[:, order])
    projected, rows = q.T @ logit, []
    for size in range(max(min(len(order) + 1, len(after) - 2), 1)):
        if size and abs(r[size - 1, size - 1]) < 1e-14:
            break
        weights = np.linalg.solve(r[:size, :size], projected[:size])
        predicted = logistic(np.clip(before[:, order[:size]] @ weights, -60, 60))
        error = float(np.sqrt(np.sum((after - predicted) ** 2) / max(len(after) - size, 1)))
        error += RESOLUTION
        rows.append(Row(order[:size], weights, error, _score(error, len(after), size, len(order))))
    best = max(rows, key=lambda row: row.score)
    by_input = np.argsort(best.inputs)
    return best._replace(inputs=best.inputs[by_input], weights=best.weights[by_input])


def _least_weights(design: Array, logit: Array) -> Array:
    """The least-squares weights or, where those are not unique, the ones of least L1 norm."""
    u, singular, vt = np.linalg.svd(design, full_matrices=False)
    known = singular > RESOLUTION
    basis, coordinates = vt[known], (u.T @ logit)[known] / singular[known]
    weights = coordinates @ basis
    if 0 < len(basis) < design.shape[1]:
        from scipy.optimize import linprog  # slow to import, and seldom needed

        cost = np.ones(design.shape[1])
        for _ in range(4):  # reweighting approaches the fewest weights (Candès et al. 2008)
            solved = linprog(
                np.tile(cost, 2),
                A_eq=np.hstack([basis, -basis]),
                b_eq=coordinates,
                bounds=(0, LARGEST_WEIGHT),
            )
            if not solved.success:
                break
            weights = np.subtract(*solved.x.reshape(2, -1))
            cost = 1 / (np.abs(weights) + 1)
    return weights


def _score(error: float, points: int, weights: int, regulators: int) -> float:
    """The log-likelihood, less the cost of naming each weight and stating it to that error."""
    cost = np.log(regulators) + np.log(points + 1) / 2 + max(-np.log(error), 0)
    return float(-points * np.log(error) - weights * cost)
