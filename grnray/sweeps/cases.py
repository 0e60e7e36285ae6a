"""The data sets of a sweep: expand the spec's entries, and load each one's inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from grnray.analysis.comparison import PAIR, GoldStandard, read_gold, spelled_like
from grnray.analysis.resampling import shuffled_prior, shuffled_times
from grnray.data.arrays import stream
from grnray.data.expression import Expression
from grnray.errors import InputError
from grnray.inputs.organisms.catalogue import find_organism
from grnray.inputs.prepare.annotation import name_genes
from grnray.inputs.readers.read import read
from grnray.run.plan import Plan
from grnray.settings.data import DataSettings
from grnray.settings.validate import validated
from grnray.storage.location import Location
from grnray.sweeps.datasets import PublicData, find
from grnray.sweeps.files import Files
from grnray.sweeps.planted import Planted
from grnray.sweeps.recipe import Recipe
from grnray.sweeps.simulate import run_recipe
from grnray.sweeps.spec import FILES, DataEntry, points

_SPLIT, _GAPS, _SHUFFLE = 7, 8, 9
"""Random streams, after those of a simulation."""


@dataclass(frozen=True, eq=False)
class Inputs:
    expression: Expression
    evidence: dict[str, Any]
    """`regulators`, `targets`, `prior` and `knockouts`, where given."""
    checksum: str | None
    """That of their `Files`."""
    gold: GoldStandard | None = None
    planted: Planted | None = None
    true: pd.DataFrame | None = None
    """The true edges that `hold_out` splits."""
    held_out: list[str] | None = None
    """The targets to score, if the others' true edges are the prior."""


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
        entry = self.entry
        return self.draws_network or bool(entry.hold_out or entry.missing or entry.shuffle)

    @property
    def draws_network(self) -> bool:
        return self.recipe is not None and "seed" not in self.recipe.model_fields_set

    @property
    def prior(self) -> str | None:
        """Its prior's file, or the key that makes one."""
        if self.recipe and self.recipe.known:
            return f"simulate.known={self.recipe.known:g}"
        if self.public and self.entry.use_prior:
            return self.public.downloads["prior"]
        return f"hold_out={self.entry.hold_out:g}" if self.entry.hold_out else self.entry.prior

    @property
    def names(self) -> list[str]:
        """What a pattern may select it by."""
        return [self.name, self.group, self.entry.name]

    def files(self, origin: str | None) -> Files:
        """`origin` is where public data come from, if not from their repositories."""
        entry, public = self.entry, self.public.fetch(origin) if self.public else {}
        wanted = [one for one in FILES if not getattr(entry, one) and entry.extras.get(one, True)]
        paths = {part: public[part] for part in wanted if part in public} | entry.files
        files = Files({part: Location(path) for part, path in paths.items()}, origin)
        if entry.organism:  # its tables are in the driver's cache
            return files
        protocol = entry.model_dump(exclude_unset=True, exclude={*entry.files})
        return files.carried([self.recipe and self.recipe.model_dump(exclude_unset=True), protocol])

    def load(self, seed: int, settings: DataSettings, files: Files) -> Inputs:
        """Before `for_seed`. Here the seed counts only if it `draws_network`."""
        words = self.entry.model_dump(include={*FILES} - {*self.entry.files}, exclude_none=True)
        parts = {**self._simulated(seed), **words, **files.parts}
        pseudotime = parts.get("pseudotime")
        expression = read(parts["data"], parts.get("samples"), settings, pseudotime=pseudotime)
        if genes := self.entry.genes:
            expression = _subset(expression, genes)
        if expression.cells and (self.entry.missing or self.entry.shuffle == "times"):
            raise InputError("Single cells can't be given missing values or shuffled times.")
        kinds = ("regulators", "targets", "prior", "knockouts", "symbols")
        evidence = {kind: parts[kind] for kind in kinds if kind in parts}
        if self.entry.organism:
            evidence |= {"organism": self.entry.organism, "data_from": files.origin}
        if "gold" not in parts:
            return Inputs(expression, evidence, files.checksum)
        gold = read_gold(parts["gold"])
        organism = find_organism(self.entry.organism, evidence.get("data_from"))
        identifiers = name_genes(expression, parts.get("symbols"), organism, []).identifiers
        edges = identifiers.in_edges(gold.edges.assign(row=range(len(gold.edges))))
        edges = spelled_like(edges, pd.Index(expression.genes))
        measured = edges[edges[PAIR].isin(set(expression.genes)).all(axis=1)]
        if not measured["present"].any():
            raise InputError(
                "The gold standard has no edge between two genes of the data, whose names begin "
                f"with {', '.join(expression.genes[:3])}."
            )
        if genes:
            gold, edges = gold._replace(edges=gold.edges.iloc[measured["row"].unique()]), measured
        if self.entry.gold_genes:
            named = measured[measured["present"] & (measured["regulator"] != measured["target"])]
            evidence |= {f"{end}s": sorted(set(named[end])) for end in PAIR}
        true = edges[edges["present"] & edges["target"].isin(expression.genes)]
        return Inputs(expression, evidence, files.checksum, gold, parts.get("planted"), true)

    def for_seed(self, inputs: Inputs, seed: int) -> Inputs:
        """What was loaded, with this seed's missing values and held-out targets."""
        if self.entry.missing:
            values = inputs.expression.values
            gaps = stream(seed, _GAPS).random(values.shape) < self.entry.missing
            expression = replace(inputs.expression, values=np.where(gaps, np.nan, values))
            inputs = replace(inputs, expression=expression)
        if self.entry.hold_out and inputs.true is not None:
            prior, held_out = _split(inputs.true, self.entry.hold_out, seed)
            inputs = replace(inputs, evidence=inputs.evidence | {"prior": prior}, held_out=held_out)
        return inputs

    def _simulated(self, seed: int) -> dict[str, Any]:
        if not self.recipe:
            return {}
        made = run_recipe(
            self.recipe.model_copy(update={"seed": seed} if self.draws_network else {})
        )
        given = {"data": made.expression, "gold": made.truth, "regulators": [*made.regulators]}
        given["planted"] = Planted.of(made)
        return given if made.prior is None else given | {"prior": made.prior}


def expand(entry: DataEntry) -> Iterator[Case]:
    extras = [part for part, used in entry.extras.items() if used]
    if entry.public_name:
        found = find(entry.public_name)
        for public in found:
            if absent := [part for part in extras if part not in public.downloads]:
                raise InputError(f"{public.name} has no {absent[0]}. Remove use_{absent[0]}.")
            if entry.public is None:
                yield Case(public.name, public.group, entry, public)
            elif len(found) == 1:
                yield Case(entry.name, entry.name, entry, public)
            else:
                yield Case(
                    f"{entry.name} {public.name}", f"{entry.name} {public.group}", entry, public
                )
    elif extras:
        part = extras[0]
        raise InputError(f"use_{part} is for public data sets. Name a file with `{part}`.")
    elif entry.simulate is None:
        yield Case(entry.name, entry.name, entry)
    else:
        options = dict(entry.simulate)
        if isinstance(lags := options.get("lags"), list) and list not in map(type, lags):
            options["lags"] = tuple(lags)  # one value that is a list, not a list of values
        axes = [
            key for key, values in options.items() if isinstance(values, list) and key != "seed"
        ]
        for label, point in points(options):
            shared = {key: [point[key]] for key in axes}
            name, group = (
                f"{entry.name} {one}".strip() for one in (label, next(points(shared))[0])
            )
            yield Case(name, group, entry, recipe=validated(Recipe, point))


def shuffled(plan: Plan, what: str | None) -> Plan:
    """A negative control, with the `times` or the `prior` shuffled as `validate` does it."""
    if what is None:
        return plan
    shuffle = {"times": shuffled_times, "prior": shuffled_prior}[what]
    observations = shuffle(plan.study.observations, stream(plan.settings.seed, _SHUFFLE))
    study = replace(plan.study, observations=observations)
    return replace(plan, study=study, inputs=plan.inputs | {"shuffle": what})


def _split(true: pd.DataFrame, share: float, seed: int) -> tuple[pd.DataFrame, list[str]]:
    """The edges into a random share of the targets, and the other targets."""
    targets = stream(seed, _SPLIT).permutation(sorted(true["target"].unique())).tolist()
    if not 0 < (given := round(share * len(targets))) < len(targets):
        raise InputError(
            f"hold_out = {share:g} of the gold standard's {len(targets)} targets leaves none for "
            "the prior, or none to score."
        )
    prior = true.loc[true["target"].isin(targets[:given]), [*PAIR, "sign"]]
    return prior.reset_index(drop=True), sorted(targets[given:])


def _subset(expression: Expression, genes: tuple[str, ...]) -> Expression:
    if missing := [gene for gene in genes if gene not in expression.genes]:
        raise InputError(
            f"The data have no gene {missing[0]}. Their genes begin with "
            f"{', '.join(expression.genes[:8])}."
        )
    rows = [row for row, gene in enumerate(expression.genes) if gene in genes]
    kept = tuple(expression.genes[row] for row in rows)
    return replace(expression, genes=kept, values=expression.values[rows])
