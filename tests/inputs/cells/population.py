"""Small populations of cells in which G0 → G1 → G2 ⊣ G3, and the other genes are noise."""

from functools import cache

import anndata
import numpy as np
import pandas as pd

EDGES = {("G0", "G1"): 1, ("G1", "G2"): 1, ("G2", "G3"): -1}


@cache
def _simulated(cells, genes, snapshots):
    rng = np.random.default_rng(0)
    stop = rng.integers(0, 8, cells) * 14 if snapshots else rng.integers(0, 100, cells)
    level = np.ones((cells, genes))
    level[:, :3] = 0
    protein, caught, onset = level.copy(), level.copy(), rng.uniform(0, 40, cells)
    for step in range(100):
        caught[stop == step] = level[stop == step]
        bound = protein[:, :3] ** 4 / (protein[:, :3] ** 4 + 0.5**4)
        drive = np.c_[step > onset, bound[:, :2], 1 - bound[:, 2], np.ones((cells, genes - 4))]
        noise = 0.08 * np.sqrt(level + 0.01) * rng.standard_normal(level.shape)
        level = abs(level + 0.15 * (drive - level) + noise)
        protein += 0.15 * (level - protein)
    return caught, stop


def population(cells=600, genes=6, snapshots=False):
    """An AnnData with the true time in `obs`: as `time`, or from 0 to 1 as `dpt_pseudotime`."""
    levels, stop = _simulated(cells, genes, snapshots)
    times = {"time": stop} if snapshots else {"dpt_pseudotime": stop / 100}
    obs = pd.DataFrame(times, index=[f"c{number}" for number in range(cells)])
    var = pd.DataFrame(index=[f"G{number}" for number in range(genes)])
    return anndata.AnnData(levels.astype(np.float32), obs, var)


def counted(data, depth=30):
    """The same cells as counts. `depth` may be [cell, 1]."""
    data.X = np.random.default_rng(1).poisson(data.X * depth).astype(np.float32)
    return data
