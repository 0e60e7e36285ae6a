"""A run before it starts: read, validated, and known by its inputs and settings."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from grnray.data.records import flattened
from grnray.data.study import Study
from grnray.dynamics.fit import estimate
from grnray.errors import InputError
from grnray.inputs.organisms.catalogue import find_organism
from grnray.inputs.prepare import prepare
from grnray.inputs.readers.read import read
from grnray.inputs.readers.settings import gather, load_settings
from grnray.inputs.readers.source import is_file
from grnray.inputs.readers.times import to_unit
from grnray.methods.method import Method
from grnray.methods.plain import fit as plain
from grnray.methods.registry import methods_of
from grnray.settings import Settings
from grnray.settings.scope import IF_DEFAULT
from grnray.storage.location import Location

RECIPE = "recipe"
"""Among the `inputs` of a sweep's run: a checksum of all that this version makes its data from.
Processors round differently, so two runs with one recipe have the same data, whatever the other
checksums say."""


@dataclass(frozen=True, eq=False)
class Plan:
    """All that decides a result. Workers, addresses and paths do not."""

    study: Study
    settings: Settings
    inputs: dict[str, str]
    """The SHA-256 of each input file, by its role. An input that is no file has the study's."""

    @property
    def methods(self) -> list[Method]:
        return methods_of(self.settings)

    @property
    def needs_fit(self) -> bool:
        return any(method.needs_fit for method in self.methods)

    @property
    def idle(self) -> dict[str, str]:
        """The stated settings that the data give nothing to act on, and why."""
        return estimate.idle(self.study.observations, self.settings) if self.needs_fit else {}

    def identity(self) -> dict[str, Any]:
        """Two runs are the same if this is equal."""
        return {"inputs": self.inputs, "settings": self.settings.model_dump(mode="json")}


def make_plan(
    data: Any,
    settings: Settings,
    *,
    samples: Any = None,
    pseudotime: Any = None,
    organism: str | None = None,
    data_from: str | None = None,
    treatment_start: float | str | None = None,
    treatment_end: float | str | None = None,
    **side_inputs: Any,
) -> Plan:
    """Read and check everything. `side_inputs` is what `prepare` takes by keyword.

    The treatment's times may carry a unit, and replace those in `settings`.
    """
    methods = methods_of(settings)  # a wrong name is refused before a large file is read
    species = find_organism(organism, data_from)
    expression = read(data, samples, settings.data, pseudotime=pseudotime)
    fitted = any(method.needs_fit for method in methods)
    if expression.cells:
        settings = _for_cells(settings, expression.cells.ordered, fitted)
    times = {"treatment_start": treatment_start, "treatment_end": treatment_end}
    treatment = {name: _time(one, expression.time_unit) for name, one in times.items()}
    settings = load_settings(settings, dynamics=treatment)
    activities = settings.dynamics.activities and fitted
    side_inputs["organism"], known_edges = species, IF_DEFAULT.holds(settings)
    study = prepare(
        expression, settings.data, activities=activities, known_edges=known_edges, **side_inputs
    )
    given = {"data": data, "samples": samples, "pseudotime": pseudotime, **side_inputs}
    inputs = {role: _checksum(one, study) for role, one in given.items() if one is not None}
    plan = Plan(study, settings, inputs)
    if plan.needs_fit:
        plain.check(study.observations, settings)
        estimate.check(study.observations, settings)
    for method in plan.methods:
        method.check(study.observations, settings)
    return plan


def _for_cells(settings: Settings, ordered: bool, fitted: bool) -> Settings:
    """Cells get no hub prior unasked, and no lags if their order says nothing.

    A gene that marks a cell's progress has small effects on all others, and would pass for a hub.
    """
    if not (fitted or ordered):
        raise InputError(
            "The order of the cells carries no information: shuffled times fit as well. This "
            "preset has nothing else to go by. Check the pseudotime, or use the default preset."
        )
    stated = gather(settings)
    if fitted:
        stated.setdefault("dynamics.hub_strength", 0)
    if not ordered:
        lagged = ("dynamics.lags", "dynamics.protein_time", "dynamics.lag_offset")
        stated = {key: one for key, one in stated.items() if key not in lagged} | {"max_lag": 0}
    return load_settings(stated)


def _time(given: float | str | None, unit: str) -> float | str | None:
    if not isinstance(given, str):
        return given
    if given.lower() in ("auto", "none"):
        return given.lower()
    return to_unit(given, unit)


def _checksum(source: Any, study: Study) -> str:
    if is_file(source) and Location(source).size():
        with Location(source).open() as file:
            digest = hashlib.sha256()
            while block := file.read(2**24):
                digest.update(block)
        return digest.hexdigest()
    digest = hashlib.sha256(json.dumps([study.genes, study.runs, *study.symbols.items()]).encode())
    for array in flattened({"pooled": study.observations, "cells": study.cells}).values():
        digest.update(array.tobytes())
    return digest.hexdigest()
