"""Where each cell lies: its time or pseudotime, its lineage and its condition."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grnray.data.arrays import Array
from grnray.data.cells import CONTROLS
from grnray.data.expression import Expression
from grnray.data.wording import quote, some
from grnray.errors import InputError
from grnray.inputs.cells.constants import LEAST_CELLS, MOST_BATCHES, STEPS
from grnray.inputs.cells.pool import CellData, pool_snapshots, pool_trajectory
from grnray.inputs.cells.pseudotime import Trajectory, ticks
from grnray.inputs.readers import columns, headings, traits
from grnray.inputs.readers.design import assemble, check_times
from grnray.inputs.readers.numbers import NUMBER, TEXT
from grnray.inputs.readers.sample_names import Label
from grnray.inputs.readers.table import Table
from grnray.inputs.readers.times import Time, in_one_unit, unit_in
from grnray.settings.data import DataSettings

MOST_LINEAGES = 50

_LINEAGE = re.compile(r"(lineage|branch)( ?(id|name|label))?")
_WEIGHT = re.compile(r"weight|prob", re.I)
_GUIDE = re.compile(
    r"perturbations?|gene|target|((target(ed)?|guide|s?grna|perturbed|ko) gene|"
    r"(gene|guide|s?grna) target)s?( (name|symbol))?"
)
_IDENTITY = re.compile(r"cell ?type")
"""What a cell is changes along its course, so that is no condition."""


def is_lineage(heading: str) -> bool:
    return bool(_LINEAGE.fullmatch(headings.plain(heading)))


def is_guide(heading: str) -> bool:
    return bool(_GUIDE.fullmatch(headings.plain(heading)))


def _roles(sheet: Table, genes: Sequence[str]) -> list[str]:
    """The guides' genes are knockouts. A `perturbation` may be a drug, so it must name genes."""
    header, known = sheet[0].texts(), {gene.casefold() for gene in genes}
    roles = sheet.roles()
    for column in sorted(range(sheet.width), key=lambda n: " " not in headings.plain(header[n])):
        if is_guide(header[column]):
            named = {
                g.casefold() for one in sheet[1:, column].factorize()[1] for g in traits.split(one)
            }
            if " " in headings.plain(header[column]) or named & known:
                roles[column] = "" if "knockouts" in roles else "knockouts"
    return roles


def _has_controls(cells: Table) -> bool:
    return any(traits.CONTROL.fullmatch(headings.plain(one)) for one in cells.factorize()[1])


def _unassigned(sheet: Table, roles: list[str]) -> Array:
    """[cell]: whether no guide was found in it. Where controls are named, a blank is none."""
    guides = sheet[1:, [n for n, role in enumerate(roles) if role in traits.ROLES[1:]]]
    return np.asarray((guides.kinds < NUMBER).all(1) & _has_controls(guides))


def along_pseudotime(
    data: CellData,
    times: Table,
    lineage: Table | None,
    sheet: Table | None,
    settings: DataSettings,
    weighted: bool,
) -> Expression:
    """Each table has a header, and then a row for each cell. `times` has a column a branch.

    A single column `lineage` holds labels, unless it is `weighted` or has fractions.
    """
    names, values = times[0].texts(), _pseudotimes(times)
    weights, how = 1.0 * np.isfinite(values), f"Took the pseudotime from {some(names)}"
    if lineage is not None:
        how += f" and the lineages from {some(lineage[0].texts())}"
        given, labels = _weights(lineage, weighted)
        if len(names) > 1 and (lineage.width == 1 or len(labels) != len(names)):
            raise InputError(
                f"There are {len(names)} pseudotimes, but the lineages are in "
                f"{some(lineage[0].texts())}. Give as many columns of weights, in the same order, "
                "or none. To choose the columns of a file, give it as --samples, and name them "
                "with --pseudotime and --lineage."
            )
        weights, names = weights * given, names if len(names) > 1 else labels
    elif len(names) <= MOST_LINEAGES and _distinct(weights) < _distinct(values):
        raise InputError(
            f"Among {some(names)}, two pseudotimes cover the same cells, so nothing tells their "
            "lineages apart. Keep only one, leave a cell's empty where it is not on that lineage, "
            "or add a column of weights for each, headed like 'weight 1'."
        )
    if len(names) > MOST_LINEAGES:
        raise InputError(
            f"Found {len(names):,} lineages, and at most {MOST_LINEAGES} are read: {some(names)}. "
            "Name the columns of the pseudotime, and one with few labels for --lineage."
        )
    total = weights.sum(axis=1)
    weights /= np.where(total > 0, total, 1)[:, None]
    own = values[np.arange(len(values)), np.isfinite(values).argmax(axis=1)]
    time = own + (weights * np.nan_to_num(values - own[:, None])).sum(axis=1)
    time[total == 0] = np.nan
    roles, condition = _roles(sheet, data.genes) if sheet else [], [""] * len(time)
    if sheet:
        time[_unassigned(sheet, roles)] = np.nan
        condition = _conditions(sheet, roles, settings, time)
    data, notes = _with_batches(data, sheet, time)
    pooled = _binned(data, time, weights, names, condition)
    return _finished(pooled, sheet, roles, settings.time_unit or "", f"{how}.", *notes)


def _binned(
    data: CellData, time: Array, weights: Array, lineages: list[str], condition: list[str]
) -> Expression:
    codes, conditions = pd.factorize(np.array(condition, object), sort=True)
    return pool_trajectory(data, Trajectory(time, weights, codes), lineages, list(conditions))


def at_times(data: CellData, sheet: Table, settings: DataSettings) -> Expression:
    """Cells that were caught at known times, from a sheet with a row for each."""
    roles = _roles(sheet, data.genes)
    column = columns.require_time(sheet, roles, settings)
    if headings.is_pseudotime(heading := sheet[0, column].text()):
        raise columns.undeclared_pseudotime(sheet.name, heading)
    units, alike = columns.find_unit(sheet, roles, column), np.zeros(len(sheet) - 1, int)
    given = columns.read_times(sheet[1:], column, units, alike, settings)
    numbers, unit = in_one_unit(sheet.name, given, settings.time_unit or unit_in(heading))
    time = np.where(_unassigned(sheet, roles), np.nan, np.array(numbers, float))
    timed, condition = ~np.isnan(time), _conditions(sheet, roles, settings, time)
    data, notes = _with_batches(data, sheet, time)
    if len(np.unique(time[timed])) * LEAST_CELLS > timed.sum():  # each cell has a time of its own
        pooled = _binned(data, time, np.ones((len(time), 1)), ["cells"], condition)
    else:
        named = filter(None, [settings.replicate_column])
        places = tuple(sheet.column(one, "--replicate-column") for one in named)
        frame = {"condition": condition, "replicate": columns.join(sheet, places, timed)}
        groups = pd.DataFrame(frame | {"time": time}).groupby([*frame, "time"])
        labels = [Label(Time(at, unit), *rest) for *rest, at in groups.size().index]
        names = [
            " ".join(filter(None, [*rest, f"at {at:.12g}", unit]))
            for *rest, at in groups.size().index
        ]
        design = assemble(sheet.name, names, labels, unit, ordered=False, merge=False)
        check_times(sheet.name, design, "Order the cells by a pseudotime, with --pseudotime.")
        pooled = pool_snapshots(
            data, groups.ngroup().fillna(-1).to_numpy(int), names, design.series
        )
        pooled = replace(pooled, steady_states=tuple(design.steady_states))
        notes += design.notes
    return _finished(pooled, sheet, roles, unit, f"Took the times from {quote(heading)}.", *notes)


def split_file(table: Table, settings: DataSettings) -> tuple[Table, Table | None]:
    """A pseudotime file's columns of pseudotimes, and those of its lineages if it has them."""
    header = table[0].texts()
    named = [headings.find(header, name) for name in settings.lineage]
    lineage = [n for n in named if n is not None] or [
        n for n, heading in enumerate(header) if _WEIGHT.search(heading)
    ]
    lineage = lineage or [n for n, heading in enumerate(header) if is_lineage(heading)][:1]
    rest = [n for n in range(table.width) if n not in lineage]
    numeric = ~table.worded & (table[1:].kinds == NUMBER).any(0)
    times = [n for n in rest if headings.is_pseudotime(header[n])] or [
        n for n in rest if numeric[n]
    ]
    ends = {headings.plain(header[n]).rpartition(" ")[2] for n in lineage}
    paired = [n for n in times if headings.plain(header[n]).rpartition(" ")[2] in ends]
    times = paired if len(paired) == len(lineage) > 1 else times
    if not times:
        raise InputError(
            f"{table.name} has no pseudotime among {some(header) or 'its columns'}. It needs the "
            "cells' names, and then a column of numbers for each branch."
        )
    return table[:, times], table[:, lineage] if lineage else None


def _distinct(columns: Array) -> int:
    return len({column.tobytes() for column in columns.T})


def _pseudotimes(table: Table) -> Array:
    """[cell, branch]. Monocle and scanpy give a cell that they can't reach an infinite one."""
    values, reached = np.full(table[1:].index.shape, np.nan), ~np.isinf(table[1:].values)
    worded = table[1:].kinds == TEXT
    reached[worded] = [
        text.lower().strip("+-") not in ("inf", "infinity") for text in table[1:][worded].texts()
    ]
    values[reached] = table[1:][reached].numbers()
    return values


def _weights(table: Table, weighted: bool) -> tuple[Array, list[str]]:
    """[cell, lineage] and the lineages' names, from a column of labels or several of weights."""
    given = table[1:].values
    if weighted or table.width > 1 or ((given > 0) & (given < 1)).any():
        weights = np.nan_to_num(table[1:].numbers())
        if (weights < 0).any():
            raise table[1:][weights < 0].error("the weight of a lineage can't be negative.")
        return weights, table[0].texts()
    texts = np.array(table[1:, 0].texts(), object)
    texts[table[1:, 0].kinds < NUMBER] = None
    codes, labels = pd.factorize(texts, sort=True)
    return 1.0 * (codes[:, None] == np.arange(min(len(labels), MOST_LINEAGES))), list(labels)


def _conditions(sheet: Table, roles: list[str], settings: DataSettings, time: Array) -> list[str]:
    header, used = sheet[0].texts(), ~np.isnan(time)
    named = [sheet.column(one, "--condition-column") for one in settings.condition_column]
    found = [
        n
        for n, heading in enumerate(header)
        if roles[n] == "condition"
        and not _IDENTITY.match(headings.plain(heading))
        and heading not in settings.lineage
        and _run_side_by_side(sheet[1:, n][used].factorize()[0], time[used])
    ]
    guides = [n for n, role in enumerate(roles) if role in traits.ROLES[1:]]
    plain = CONTROLS if _has_controls(sheet[1:, guides]) else "WT"
    joined = columns.join(sheet, tuple(n for n in named or found if n not in guides), used)
    return traits.with_strains(joined, sheet, roles, plain)


def _with_batches(data: CellData, sheet: Table | None, time: Array) -> tuple[CellData, list[str]]:
    """Batches that follow each other are left, since their offsets would hold the course itself."""
    header = sheet[0].texts() if sheet else []
    column = next((n for n, heading in enumerate(header) if traits.is_batch(heading)), None)
    if sheet is None or column is None:
        return data, []
    batch, names = pd.factorize(np.array(sheet[1:, column].texts(), object), sort=True)
    if len(names) > MOST_BATCHES:
        raise sheet[0, column].error(
            f"this column has {len(names):,} batches, and at most {MOST_BATCHES:,} are corrected. "
            "Merge some, or rename the column."
        )
    used = ~np.isnan(time)
    if len(np.unique(batch[used])) < 2:
        return data, []
    if _run_side_by_side(batch[used], time[used]):
        return replace(data, batch=batch), []
    return data, ["The batches are not corrected: they follow each other, as the times do."]


def _run_side_by_side(label: Array, time: Array) -> bool:
    """Whether labels coexist at a time, as conditions do. Stages follow each other."""
    if not label.any():
        return False
    table = pd.crosstab(ticks(time, 2 * STEPS), label).to_numpy()
    at_all, at_a_time = len(label) - table.sum(axis=0).max(), len(label) - table.max(axis=1).sum()
    return bool(at_a_time > at_all / 4)


def _finished(
    pooled: Expression, sheet: Table | None, roles: list[str], unit: str, *notes: str
) -> Expression:
    """Add the unit, and the genes that are altered in each sample's cells."""
    assert pooled.cells
    altered: dict[str, Any] = {}
    if sheet:
        rows = [0, *(pooled.cells.members[sample][0] + 1 for sample in pooled.samples)]
        altered = traits.read_traits(sheet[rows], roles)
        altered.pop("batches", None)  # a sample's cells may come from several
    return replace(pooled, time_unit=unit, notes=(*notes, *pooled.notes), **altered)
