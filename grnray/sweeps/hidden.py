"""What makes a simulation like a real organism: hidden activities, and a prior with mistakes."""

import numpy as np
import pandas as pd

from grnray.data.arrays import Array, stream
from grnray.sweeps.recipe import Recipe


def hidden_regulators(recipe: Recipe) -> Array:
    """Those that act as proteins: the treatment and chance move them, and their mRNA stays flat."""
    order = stream(recipe.seed, 5).permutation(recipe.regulators)
    return order[: round(recipe.hidden * recipe.regulators)]


def draw_prior(recipe: Recipe, edges: pd.DataFrame) -> pd.DataFrame:
    """A share of the true edges with their signs, and half as many false ones."""
    rng, pair = stream(recipe.seed, 4), ["regulator", "target"]
    true = edges.assign(sign=np.sign(edges["weight"]).astype(int))[[*pair, "sign"]]
    known = true.sample(frac=recipe.known, random_state=rng)
    count = len(known) // 2
    false = pd.DataFrame(
        {
            "regulator": rng.integers(recipe.regulators, size=count),
            "target": rng.integers(recipe.genes, size=count),
            "sign": rng.choice([1, -1], count),
        }
    )
    is_new = ~pd.concat([true, false]).duplicated(pair).to_numpy()[len(true) :]
    false = false[is_new & (false["regulator"] != false["target"])]
    return pd.concat([known, false]).sort_values(pair, ignore_index=True)
