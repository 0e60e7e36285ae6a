"""The shared model in dense linear algebra, and problems to try the kernels on.

The problems come from a real estimate, so kernels get the very types that they get in a run.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from grnray.data.records import from_table, to_table
from grnray.dynamics.constants import BIAS_RIDGE
from grnray.dynamics.features import encode
from grnray.dynamics.fit.estimate import estimate, screen_targets
from grnray.dynamics.regression import Model, Noise
from grnray.inputs.prepare import prepare
from grnray.runtime.serial import SerialRunner
from grnray.settings import Settings
from tests.dynamics.fit.experiments import EDGES, GENES, courses, expression, with_steady_states

SETTINGS = Settings(
    dynamics={
        "treatment_end": 5.5,
        "background": 0.5,
        "lags": (0, 1, 2),
        "rounds": 1,
        "start_slack": 0,
    }
)
TARGET = GENES.index("E")
NOISE = Noise(memory=0.4, process_share=0.7, size=0.5)


@cache
def shared():
    """The observations, dynamics and short lists that a worker gets.

    They are of 24 genes with uneven steps, gaps, steady states, a treatment and latent factors.
    """
    edges = (*EDGES, ("B", "E", -1, 2), ("D", "E", 1, 1), ("D", "G", -1, 1))
    values = np.dstack([courses(4, 14, edges, (0, 5), seed=seed) for seed in range(3)])
    values[np.random.default_rng(0).random(values.shape) < 0.05] = np.nan
    kept = [[0, 1, 2, 3, 5, 6, 7, 8, 9, 12, 13], range(14), range(9), range(1, 14)]
    names = [f"{gene}{copy}" for copy in range(3) for gene in GENES]
    data = with_steady_states(expression(values, kept, genes=names), values[2, 11:])
    observations = prepare(replace(data, values=data.values + 50), SETTINGS.data).observations
    runner = SerialRunner(SETTINGS)
    fitted = screen_targets(
        observations, estimate(observations, None, None, SETTINGS, runner), SETTINGS, runner
    )
    parts = observations, replace(fitted.dynamics, start_scatter=0.0), fitted.lists
    return [from_table(type(part), to_table(part)) for part in parts]


@cache
def model():
    return Model(*shared()[:2])


def start(gene):
    """Where the searches for a gene begin."""
    return shared()[2].start(model(), gene)


def codes(regulators=6, pushes=2):
    """Two lags of each regulator but `TARGET`, and some pushes."""
    sources = np.setdiff1d(np.arange(regulators), TARGET)
    return np.r_[
        encode(sources[:, None], np.array([1, 2]), np.array([0, 2])).ravel(),
        encode(model().regulators + np.arange(pushes), 0, 0),
    ]


def regression(regulators=6, pushes=2):
    """Explain `TARGET` by those `codes`."""
    return model().regression(model().target(TARGET), NOISE, codes(regulators, pushes))


def states(step, initial_variance, memory, share):
    """The matrix that turns drives into the states' means, and the states' covariance."""
    kept = np.where(step > 0, memory**step, 0)
    spread = np.linalg.inv(np.eye(len(step)) - np.diag(kept[1:], -1))
    return spread * (1 - kept), spread * ((1 - kept**2) * share + initial_variance) @ spread.T


def measurements(y, step, initial_variance, memory, share, factors=None):
    """The same for the values that are there. The `factors` have standard normal weights."""
    response, covariance = states(step, initial_variance, memory, share)
    covariance += (1 - share) * np.eye(len(y))
    if factors is not None:
        covariance += response @ factors.T @ factors @ response.T
    seen = ~np.isnan(y)
    return response[seen], covariance[seen][:, seen]


@cache
def _whitened():
    y = model().target(TARGET).y
    response, covariance = measurements(
        y, model().step, model().dynamics.initial_variance, *NOISE[:2], model().factors
    )
    lower = np.linalg.cholesky(covariance)
    return np.linalg.solve(lower, response), np.linalg.solve(lower, y[~np.isnan(y)])


def slow_rss(regression, drive, weights, ridges):
    """The penalised sum of squares of a drive, for a regression made by `regression`."""
    response, data = _whitened()
    return np.sum((data - response @ drive) ** 2) + ridges @ weights**2 + regression.floor


def slow_evidence(regression, derivatives, ridges, rss):
    """Laplace's approximation, from the drive's derivatives [weight, point]."""
    design = _whitened()[0] @ derivatives.T
    occam = np.linalg.slogdet(np.eye(len(ridges)) + design.T @ design / ridges)[1]
    return -regression.samples / 2 * np.log(rss) - occam / 2


def slow_linear(regression, inputs):
    """The log evidence and the weights, bias first, of a ridge regression on these inputs."""
    response, data = _whitened()
    rows = np.vstack([np.ones(response.shape[1]), regression.columns[list(inputs)]])
    design, ridges = response @ rows.T, regression.ridge * np.r_[BIAS_RIDGE, np.ones(len(inputs))]
    weights = np.linalg.solve(design.T @ design + np.diag(ridges), design.T @ data)
    rss = slow_rss(regression, weights @ rows, weights, ridges)
    return slow_evidence(regression, rows, ridges, rss), weights


def finite_differences(function, at):
    """[parameter, point]: the derivatives of a function of a vector."""
    return np.array([function(at + d) - function(at - d) for d in 1e-6 * np.eye(len(at))]) / 2e-6


def random_inputs(regression, rng):
    """One to five inputs of different sources: a guess of a random search."""
    drawn = rng.choice(len(regression.source), rng.integers(1, 6))
    return drawn[np.unique(regression.source[drawn], return_index=True)[1]]
