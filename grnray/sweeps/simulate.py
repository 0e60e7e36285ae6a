"""Time courses from a network that is known."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grnray.data.arrays import Array, stream
from grnray.data.expression import Expression, Series
from grnray.errors import InputError
from grnray.settings.validate import validated
from grnray.storage.location import Location, Source
from grnray.sweeps.hidden import draw_prior, hidden_regulators
from grnray.sweeps.kinetic import simulate_kinetics
from grnray.sweeps.random_map import simulate_map
from grnray.sweeps.recipe import Recipe

FILES = ("timeseries.tsv", "goldstandard.tsv", "regulators.txt", "truth.tsv")


@dataclass(frozen=True, eq=False)
class Simulation:
    """A simulated experiment and the network behind it."""

    recipe: Recipe
    genes: tuple[str, ...]
    values: Array
    """[series, time, gene]."""
    truth: pd.DataFrame
    """`regulator`, `target`, `weight` and `lag` (in units of time) of each true edge. With joint
    logic, `logic` is AND or OR for the two edges of a gate, in which a repressor is negated."""
    hidden_activities: pd.DataFrame
    """The true activity of each hidden regulator (columns) at each series and time (rows)."""
    prior: pd.DataFrame | None = None
    """`regulator`, `target` and `sign`, if the recipe has `known` edges."""

    @property
    def regulators(self) -> tuple[str, ...]:
        return self.genes[: self.recipe.regulators]

    @property
    def times(self) -> Array:
        return self.recipe.step * np.arange(self.recipe.times)

    @property
    def expression(self) -> Expression:
        """The experiment, ready for `grnray.infer`."""
        times, length = tuple(self.times.tolist()), self.recipe.times
        series = tuple(
            Series(name, times, tuple(range(number * length, (number + 1) * length)), name)
            for number, name in enumerate(_series_names(self.recipe))
        )
        return Expression(
            genes=self.genes,
            samples=tuple(f"{one.name} at {time:g}" for one in series for time in one.times),
            values=np.ascontiguousarray(self.values.reshape(-1, len(self.genes)).T),
            series=series,
            source="simulation",
        )

    def write(self, folder: Source, *, overwrite: bool = False) -> None:
        """Write `FILES`, and any prior as `prior.tsv`. The time series are in DREAM4's layout."""
        folder = Location(folder)
        folder.check_folder()
        files = FILES if self.prior is None else (*FILES, "prior.tsv")
        if not overwrite and (taken := [name for name in files if (folder / name).exists()]):
            raise InputError(
                f"{folder} already holds {taken[0]}. Choose another folder, or add --overwrite."
            )
        gold = self.truth[["regulator", "target"]].assign(present=1)
        texts = (
            self._series_text(),
            gold.to_csv(sep="\t", header=False, index=False, lineterminator="\n"),
            "\n".join(self.regulators) + "\n",
            self.truth.to_csv(sep="\t", index=False, lineterminator="\n"),
            *(
                []
                if self.prior is None
                else [self.prior.to_csv(sep="\t", index=False, lineterminator="\n")]
            ),
        )
        for name, text in zip(files, texts, strict=True):
            (folder / name).write_bytes(text.encode())

    def _series_text(self) -> str:
        # A map's values crowd towards 0 and 1, where only the last digits tell them apart.
        digits = "%.17g" if self.recipe.model == "fcm" else "%.7g"
        text = io.StringIO()
        text.write("\t".join(["Time", *self.genes]) + "\n")
        for series in self.values:
            text.write("\n")
            rows = np.column_stack([self.times, series])
            np.savetxt(text, rows, ["%.12g", *[digits] * len(self.genes)], delimiter="\t")
        return text.getvalue()


def simulate(model: str = "kinetic", genes: int = 100, **options: Any) -> Simulation:
    """Draw a network and run an experiment on it.

    `options` are those of `grnray simulate`, such as `series=5`. The result has the `expression`
    for `infer`, the `truth` for `evaluate`, and `write(folder)`.
    """
    given = {name: value for name, value in options.items() if value is not None}
    return run_recipe(validated(Recipe, {"model": model, "genes": genes, **given}))


def run_recipe(recipe: Recipe) -> Simulation:
    values, edges = (simulate_map if recipe.model == "fcm" else simulate_kinetics)(recipe)
    hidden = hidden_regulators(recipe)
    names = np.array([f"G{number}" for number in range(1, recipe.genes + 1)], dtype=object)
    points = pd.MultiIndex.from_product(
        [_series_names(recipe), recipe.step * np.arange(recipe.times)], names=["series", "time"]
    )
    activities = pd.DataFrame(
        values[..., hidden].reshape(len(points), len(hidden)), points, names[hidden]
    )
    values[..., hidden] = values[..., hidden].mean(axis=(0, 1))
    values *= stream(recipe.seed, 2).lognormal(sigma=recipe.measurement_noise, size=values.shape)
    edges = edges.sort_values(["regulator", "target"], ignore_index=True)
    truth = edges.assign(
        regulator=names[edges["regulator"].to_numpy()],
        target=names[edges["target"].to_numpy()],
        lag=edges["lag"] * recipe.step,
    )
    prior = None
    if recipe.known:
        prior = draw_prior(recipe, edges)
        prior = prior.assign(
            **{end: names[prior[end].to_numpy()] for end in ("regulator", "target")}
        )
    return Simulation(recipe, tuple(names), values, truth, activities, prior)


def _series_names(recipe: Recipe) -> list[str]:
    return [f"series {number + 1}" for number in range(recipe.series)]
