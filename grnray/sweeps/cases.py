"""The data sets of a sweep: expand the spec's entries, and load each one's inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from grnray.data.expression import Expression
from grnray.errors import InputError
from grnray.inputs.readers.edges import read_edges
from grnray.inputs.readers.read import read
from grnray.settings.data import DataSettings
from grnray.settings.validate import validated
from grnray.sweeps.datasets import PublicData, find
from grnray.sweeps.recipe import Recipe
from grnray.sweeps.simulate import run_recipe
from grnray.sweeps.spec import DataEntry, points


@dataclass(frozen=True, eq=False)
class Inputs:
    expression: Expression
    evidence: dict[str, Any]
    """`regulators`, `targets`, `prior` and `knockouts`, where given."""
    gold: pd.DataFrame | None


@dataclass(frozen=True, eq=False)
class Case:
    """One data set."""

    name: str
    group: str
    """Data sets of one group are also averaged together."""
    entry: DataEntry
    public: PublicData | None = None
    recipe: Recipe | None = None

    @property
    def varies_with_seed(self) -> bool:
        return self.recipe is not None and "seed" not in self.recipe.model_fields_set

    def load(self, seed: int, settings: DataSettings, origin: str | None) -> Inputs:
        """`origin` is where public data come from, if not from their repositories."""
        parts = self._parts(seed, origin) | self.entry.files
        pseudotime = self.entry.pseudotime or parts.get("pseudotime")
        expression = read(parts["data"], parts.get("samples"), settings, pseudotime=pseudotime)
        gold = read_edges(parts["gold"]) if "gold" in parts else None
        if genes := self.entry.genes:
            expression = _subset(expression, genes)
            if gold is not None:
                gold = gold[gold["regulator"].isin(genes) & gold["target"].isin(genes)]
        if gold is not None:
            _require_shared_edge(gold, expression)
        kinds = ("regulators", "targets", "prior", "knockouts", "symbols")
        evidence = {kind: parts[kind] for kind in kinds if kind in parts}
        if self.entry.regulators:
            evidence["regulators"] = self.entry.regulators
        if self.entry.organism:
            evidence |= {"organism": self.entry.organism, "data_from": origin}
        return Inputs(expression, evidence, gold)

    def _parts(self, seed: int, origin: str | None) -> dict[str, Any]:
        if self.recipe:
            update = {"seed": seed} if self.varies_with_seed else {}
            made = run_recipe(self.recipe.model_copy(update=update))
            return {"data": made.expression, "gold": made.truth, "regulators": [*made.regulators]}
        parts = self.public.fetch(origin) if self.public else {}
        if not self.entry.use_knockouts:
            parts.pop("knockouts", None)
        return parts


def expand(entry: DataEntry) -> Iterator[Case]:
    if entry.public_name:
        found = find(entry.public_name)
        for public in found:
            if entry.use_knockouts and "knockouts" not in public.downloads:
                raise InputError(f"{public.name} has no knockouts. Remove use_knockouts.")
            if entry.public is None:
                yield Case(public.name, public.group, entry, public)
            elif len(found) == 1:
                yield Case(entry.name, entry.name, entry, public)
            else:
                yield Case(
                    f"{entry.name} {public.name}", f"{entry.name} {public.group}", entry, public
                )
    elif entry.use_knockouts:
        raise InputError("use_knockouts is for public data sets. Name a file with `knockouts`.")
    elif entry.simulate is None:
        yield Case(entry.name, entry.name, entry)
    else:
        options = dict(entry.simulate)
        if isinstance(lags := options.get("lags"), list) and list not in map(type, lags):
            options["lags"] = tuple(lags)  # one value that is a list, not a list of values
        for label, point in points(options):
            name = f"{entry.name} {label}".strip()
            yield Case(name, name, entry, recipe=validated(Recipe, point))


def _require_shared_edge(gold: pd.DataFrame, expression: Expression) -> None:
    edges = gold.loc[gold["present"], ["regulator", "target"]]
    if not edges.isin(set(expression.genes)).all(axis=1).any():
        raise InputError(
            "The gold standard has no edge between two genes of the data, whose names begin with "
            f"{', '.join(expression.genes[:3])}."
        )


def _subset(expression: Expression, genes: tuple[str, ...]) -> Expression:
    if missing := [gene for gene in genes if gene not in expression.genes]:
        raise InputError(
            f"The data have no gene {missing[0]}. Their genes begin with "
            f"{', '.join(expression.genes[:8])}."
        )
    rows = [row for row, gene in enumerate(expression.genes) if gene in genes]
    kept = tuple(expression.genes[row] for row in rows)
    return replace(expression, genes=kept, values=expression.values[rows])
