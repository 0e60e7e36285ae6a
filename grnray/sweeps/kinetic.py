"""A stochastic, delayed model of transcription with Hill regulation.

With x a gene's level relative to its level at rest,

    dx/dt = decay * (push(t) * product of the regulators' folds at (t - delay) - x) + noise

where a fold is (1 - s + s h(r)) / (1 - s + s h(1)), h is a rising or falling Hill function of the
regulator's level r, and s is the edge's strength. Two regulators that act together
have one fold, with h h' for AND and h + h' - h h' for OR in the place of h. Time and memory are
linear in the genes.
"""

import numpy as np
import pandas as pd

from grnray.data.arrays import Array, stream
from grnray.sweeps.hidden import hidden_regulators
from grnray.sweeps.recipe import Recipe

SUBSTEPS = 8
"""Integration steps between two samples."""
HALF_LIVES = (4.0, 16.0)
MAX_REGULATORS = 5
PUSHED_SHARE = 1 / 3
PUSH = (0.5, 1.3)
"""The range of a push's size, as the log of a fold change."""
GATES = (("AND", 1), ("OR", 1), ("AND", -1))
"""The operator that joins an activator with a second regulator, and that one's sign."""
GATE_STRENGTH, GATE_SHARPNESS = 0.97, 2.5
"""A gate is a switch: it leaks little, and its Hill coefficients are 5 to 10, not 2 to 4."""


def simulate_kinetics(recipe: Recipe) -> tuple[Array, pd.DataFrame]:
    """Return values [series, time, gene], and `regulator`, `target`, `weight` and `lag` (steps).

    The network, the experiment and the measurement have a random stream each, so one seed gives
    the same network under any sampling and noise.
    """
    rng = stream(recipe.seed, 0)
    edges = _draw_edges(recipe, rng)
    shortest, longest = np.log(HALF_LIVES)
    decay = np.log(2) / np.exp(rng.uniform(shortest, longest, recipe.genes))
    abundance = 100 * rng.lognormal(size=recipe.genes)
    edges["lag"] = rng.permutation(np.resize(np.array(recipe.lags, float), len(edges)))
    edges = _with_gates(edges, recipe, stream(recipe.seed, 3))
    levels = _integrate(recipe, _Regulation(edges, recipe.genes), decay, stream(recipe.seed, 1))
    columns = ["regulator", "target", "weight", "lag"] + ["logic"] * bool(recipe.logic)
    return levels * abundance, edges[columns]


def _with_gates(edges: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    """Join the first two edges of some targets. `logic` is their operator, and empty elsewhere."""
    _, first, count = np.unique(edges["target"], return_index=True, return_counts=True)
    first = first[(count > 1) & (rng.random(len(first)) < recipe.logic)]
    weight, logic = edges["weight"].to_numpy(copy=True), np.full(len(edges), "", object)
    for at, kind in zip(first, rng.integers(len(GATES), size=len(first)), strict=True):
        logic[at : at + 2], sign = GATES[kind]
        weight[at : at + 2] = GATE_STRENGTH, GATE_STRENGTH * sign
    cooperativity = edges["cooperativity"] * np.where(logic == "", 1, GATE_SHARPNESS)
    return edges.assign(weight=weight, logic=logic, cooperativity=cooperativity)


def _draw_edges(recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    """About two regulators a gene, sorted by target. Their popularity follows Zipf's law."""
    popularity = rng.permutation(1 / np.arange(2, recipe.regulators + 2))
    degree = np.minimum(1 + rng.poisson(1.1, recipe.genes), MAX_REGULATORS)
    target = np.repeat(np.arange(recipe.genes), degree)
    regulator = rng.choice(recipe.regulators, len(target), p=popularity / popularity.sum())
    edges = pd.DataFrame({"regulator": regulator, "target": target})
    edges = edges[(regulator != target) & ~np.isin(target, hidden_regulators(recipe))]
    edges = edges.drop_duplicates().reset_index(drop=True)
    count = len(edges)
    return edges.assign(
        weight=rng.choice([1, -1], count, p=[0.6, 0.4]) * rng.uniform(0.75, 0.95, count),
        cooperativity=rng.uniform(2, 4, count),
        threshold=rng.lognormal(sigma=0.3, size=count),
    )


class _Regulation:
    """How regulators set their targets' production."""

    def __init__(self, edges: pd.DataFrame, genes: int) -> None:
        self.genes = genes
        self.regulator = edges["regulator"].to_numpy()
        self.targets, self.first_edge = np.unique(edges["target"], return_index=True)
        # A sample sums production over the step before it, on average half a step earlier.
        self.delay = np.rint((edges["lag"].to_numpy() - 0.5) * SUBSTEPS).astype(int)
        weight = edges[["weight"]].to_numpy()
        self.strength = np.abs(weight)
        self.exponent = -np.sign(weight) * edges[["cooperativity"]].to_numpy()
        self.threshold = edges[["threshold"]].to_numpy()
        self.gates = np.flatnonzero(edges["logic"] != "")[::2]
        self.either = edges[["logic"]].to_numpy()[self.gates] == "OR"
        self.at_rest = self._activity(np.ones_like(weight))

    def _activity(self, level: Array) -> Array:
        """[edge, series]. A gate's first edge holds the gate, and its second 1."""
        on = 1 / (1 + (level / self.threshold) ** self.exponent)
        one, other = on[self.gates], on[self.gates + 1]
        on[self.gates] = np.where(self.either, one + other - one * other, one * other)
        on[self.gates + 1] = 1
        return 1 - self.strength + self.strength * on

    def production(self, inputs: Array) -> Array:
        """[gene, series] relative to rest, from each edge's delayed input [edge, series]."""
        production = np.ones((self.genes, inputs.shape[1]))
        folds = self._activity(inputs) / self.at_rest
        production[self.targets] = np.multiply.reduceat(folds, self.first_edge)
        return production


def _integrate(
    recipe: Recipe, regulation: _Regulation, decay: Array, rng: np.random.Generator
) -> Array:
    """Settle, then follow each series. Decay is integrated exactly, so any step is stable."""
    shape = (recipe.genes, recipe.series)
    kept = np.exp(-decay * recipe.step / SUBSTEPS)[:, None]
    jitter = recipe.process_noise * np.sqrt(1 - kept**2)
    push = np.exp(rng.choice([-1, 1], shape) * rng.uniform(*PUSH, shape))
    if recipe.treatment:
        push[rng.random(shape) > PUSHED_SHARE] = 1
    treated = range((recipe.times - 1) // 2 * SUBSTEPS if recipe.treatment else 0)

    depth = regulation.delay.max(initial=0) + 1
    history = np.ones((depth, recipe.regulators, recipe.series))
    level = np.ones(shape)
    samples = np.empty((recipe.series, recipe.times, recipe.genes))
    for tick in range(-depth - 8 * SUBSTEPS, (recipe.times - 1) * SUBSTEPS + 1):
        if tick == 0 and not recipe.treatment:
            level = level * push
        if tick >= 0 and tick % SUBSTEPS == 0:
            samples[:, tick // SUBSTEPS] = level.T
        history[tick % depth] = level[: recipe.regulators]
        inputs = history[(tick - regulation.delay) % depth, regulation.regulator]
        production = regulation.production(inputs) * (push if tick in treated else 1)
        noise = jitter * np.sqrt(level) * rng.standard_normal(shape)
        level = np.maximum(kept * level + (1 - kept) * production + noise, 1e-3)
    return samples
