"""What makes a simulation like a real organism: hidden activities, and a prior with mistakes."""

import numpy as np
import pandas as pd

from grnray.data.arrays import Array, stream
from grnray.sweeps.recipe import Recipe

COMMON = 0.9
"""The share of the genes that have a common motif."""


def hidden_regulators(recipe: Recipe) -> Array:
    """Those that act as proteins: the treatment and chance move them, and their mRNA stays flat."""
    order = stream(recipe.seed, 5).permutation(recipe.regulators)
    return order[: round(recipe.hidden * recipe.regulators)]


def draw_prior(recipe: Recipe, edges: pd.DataFrame) -> pd.DataFrame:
    """A share of the true edges with their signs, and false ones with random signs."""
    rng, pair = stream(recipe.seed, 4), ["regulator", "target"]
    true = edges.assign(sign=np.sign(edges["weight"]).astype(int))[[*pair, "sign"]]
    known = true.sample(frac=recipe.known, random_state=rng)
    count = int(len(known) * (1 / recipe.prior_precision - 1) + 1e-9)
    regulator, target = (
        rng.integers(most, size=count) for most in (recipe.regulators, recipe.genes)
    )
    common = stream(recipe.seed, 6).random((recipe.common_motifs, recipe.genes)) < COMMON
    regulator, target = np.c_[[regulator, target], np.nonzero(common)]
    false = pd.DataFrame(
        {"regulator": regulator, "target": target, "sign": rng.choice([1, -1], len(target))}
    )
    is_new = ~pd.concat([true, false]).duplicated(pair).to_numpy()[len(true) :]
    by_motif = true[true["regulator"] < recipe.common_motifs]
    prior = pd.concat([known, by_motif, false[is_new & (regulator != target)]]).drop_duplicates(
        pair
    )
    return prior.sort_values(pair, ignore_index=True)[
        [*pair, "sign"] if recipe.prior_signs else pair
    ]
