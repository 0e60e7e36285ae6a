"""The random fuzzy cognitive maps of Liu et al. 2019, and their noise-free responses."""

import numpy as np
import pandas as pd
from scipy.special import expit

from grnray.data.arrays import Array, stream
from grnray.methods.fcm.constants import EDGE_WEIGHT, STEEPNESS
from grnray.sweeps.recipe import Recipe


def simulate_map(recipe: Recipe) -> tuple[Array, pd.DataFrame]:
    """Return values [series, time, gene], and `regulator`, `target`, `weight` and `lag` (steps).

    The density is met exactly, counting self-weights. Starts are uniform in [0, 1].
    """
    rng = stream(recipe.seed, 0)
    weights = np.zeros((recipe.regulators, recipe.genes))
    count = max(1, round(recipe.density * weights.size))
    chosen = rng.choice(weights.size, count, replace=False)
    weights.flat[chosen] = rng.choice([-1, 1], count) * rng.uniform(EDGE_WEIGHT, 1, count)

    values = np.empty((recipe.series, recipe.times, recipe.genes))
    values[:, 0] = stream(recipe.seed, 1).random((recipe.series, recipe.genes))
    for time in range(1, recipe.times):
        values[:, time] = expit(STEEPNESS * values[:, time - 1, : recipe.regulators] @ weights)

    regulator, target = np.nonzero(weights)
    edges = {"regulator": regulator, "target": target, "weight": weights[regulator, target]}
    return values, pd.DataFrame(edges).assign(lag=1.0)
