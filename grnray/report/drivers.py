"""The data behind the report's opening: each condition's drivers, their courses and targets."""

import re
from contextlib import suppress
from functools import partial
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from grnray.analysis.conditions import conditions_of, find_condition
from grnray.analysis.constants import CALLED
from grnray.analysis.driver_grounds import Grounds
from grnray.analysis.drivers import described, driver_courses, ranked
from grnray.data.result import Result
from grnray.data.wording import count, some
from grnray.errors import InputError
from grnray.machine import in_threads
from grnray.report.content import about_study
from grnray.report.document import numbers, render
from grnray.report.targets import gather_targets, largest_changes

MOST_DRIVERS, FEWEST_DRIVERS = 200, 6
"""A view has the drivers, and is filled up to the lower number with the next in rank."""
MOST_CONDITIONS, MOST_CONTRASTED, MOST_COMPARED, MOST_ALIKE = 12, 4, 60, 8
_FIRST_TRY = 30
_MANY_GENES = 1000
"""From here on, most of the work is NumPy's, and threads can share it."""
_REFERENCE = re.compile(r"(?<![a-z])(wt|wild.?type|control|mock|untreated)(?![a-z])", re.I)
_NUMBERS = ("q", "onset", "onset_low", "onset_high", "peak", "change", "period", "phase")


def drivers_page(network: Result, condition: str | None, against: str | None) -> bytes:
    """A report of the drivers alone, which needs no edges."""
    study, left_out = network.study, list[str]()
    found, notes = gather_drivers(network, left_out, condition, against)
    data: dict[str, Any] = about_study(study) | {"setAside": [], "drivers": found}
    return render(
        "drivers-page.html",
        ["names.js", "signs.js", "targets.js", "drivers.js", "drivers-page.js"],
        data,
        source=study.source,
        drivers=found,
        driver_notes=[*notes, *left_out],
        read=study.notes,
    )


def gather_drivers(
    network: Result, left_out: list[str], condition: str | None = None, against: str | None = None
) -> tuple[dict[str, Any] | None, list[str]]:
    """Return the data for the page's scripts, if there is a regulon, and notes on its grounds."""
    if not (len(network.study.observations.prior) or network.calibrated):
        return None, [
            "Drivers need a prior or the default preset, whose confidences can be tested."
        ]
    conditions = {one.name: one.treated for one in conditions_of(network.study)}
    treated = [name for name in conditions if conditions[name]] or [*conditions]
    if condition is not None:
        treated = [find_condition(network.study, condition, "--condition").name]
    if len(treated) > MOST_CONDITIONS:
        left_out.append(
            f"Drivers are drawn for the first {MOST_CONDITIONS} of {len(treated):,} conditions. "
            "The command grnray drivers gives any other."
        )
    treated = treated[:MOST_CONDITIONS]
    grounds, each = Grounds(network), in_threads if len(network.study.genes) > _MANY_GENES else map
    table_of = partial(_all_called, grounds)
    found = [table_of(treated[0]), *each(table_of, treated[1:])]  # the first fills the grounds
    tables = dict(zip(treated, found, strict=True))
    if tables[treated[0]].empty:
        return None, ["No regulator has a target, so none can be named as a driver."]
    number = {name: gene for gene, name in enumerate(network.study.genes)}

    def view_of(table: pd.DataFrame, name: str, other: str | None = None) -> dict[str, Any]:
        return _view(described(grounds, _shown(table), name, other), number)

    views = {name: view_of(table, name) for name, table in tables.items()}
    reference, reason = _reference(treated, against)
    contrasts = {}
    for name in treated if against or len(treated) <= MOST_CONTRASTED else []:
        with suppress(InputError):  # it is the reference, or they share no stretch of time
            contrasts[name] = view_of(table_of(name, reference), name, reference)
    listed = _genes([*views.values(), *contrasts.values()])
    targets = gather_targets(grounds, {network.study.genes[one]: one for one in listed}, left_out)
    compared, comparison = _compared(tables, [*views.values()], number)

    def drawn(
        view: dict[str, Any] | None, courses: pd.DataFrame, name: str, other: str | None = None
    ) -> dict[str, Any]:
        """With the courses of other views' drivers too, since a chosen one stays chosen."""
        genes = [*listed[:MOST_DRIVERS], *compared, *_genes([view] if view else [])]
        own = _courses(courses[courses["condition"] == name], genes, number)
        if view is None:
            return own
        return view | own | {"changes": largest_changes(grounds, targets["genes"], name, other)}

    courses = driver_courses(grounds, test=False)
    untreated = [name for name in conditions if not conditions[name]][:MOST_CONDITIONS]
    strength = [table["score"].head(FEWEST_DRIVERS).sum() for table in tables.values()]
    data = {
        "conditions": [
            drawn(views.get(name), courses, name) for name in dict.fromkeys(treated + untreated)
        ],
        "contrasts": [
            drawn(
                view,
                driver_courses(grounds, condition=name, against=reference, test=False),
                name,
                reference,
            )
            for name, view in contrasts.items()
        ],
        "reason": reason,
        "first": len(views) if against and contrasts else strength.index(max(strength)),
        "called": _called(tables)["regulator"].drop_duplicates().tolist(),
        "treated": len(views),
        "compared": compared,
        "comparison": comparison,
        "targets": targets,
    }
    notes = _notes(tables)
    if len(tables) > 1 and "cells" not in network.study.summary:
        notes.append("Each q here is that of its condition alone, as with --condition.")
    return data, notes


def _all_called(grounds: Grounds, condition: str, against: str | None = None) -> pd.DataFrame:
    """A ranking with every driver, and few others."""
    top = _FIRST_TRY
    while True:
        table = ranked(grounds, condition, against, top)
        if table.attrs["called"] < top:
            return table
        top = table.attrs["called"] + _FIRST_TRY


def _notes(tables: dict[str, pd.DataFrame]) -> list[str]:
    """Notes that differ only in the condition that they name become one."""
    named: dict[tuple[str, str], list[str]] = {}
    for name, table in tables.items():
        for note in table.attrs["notes"]:
            before, found, after = note.partition(some([name]))
            named.setdefault((before, after), []).extend([name] if found else [])
    return [before + some(names) + after for (before, after), names in named.items()]


def _reference(treated: list[str], against: str | None) -> tuple[str, str]:
    """The condition that the others are set against, and why."""
    if against is not None:
        return against, "it was named with --against"
    if named := next(filter(_REFERENCE.search, treated), None):
        return named, "it is named like a wild type or a control"
    return treated[0], "it comes first in the data, and none is named like a wild type or a control"


def _called(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The drivers of all conditions, the strongest first."""
    rows = pd.concat([table[["regulator", "condition", "score", "q"]] for table in tables.values()])
    return rows[rows["q"] < CALLED].sort_values("score", ascending=False, kind="stable")


def _compared(
    tables: dict[str, pd.DataFrame], views: list[dict[str, Any]], number: dict[str, int]
) -> tuple[list[int], str]:
    """The rows of the comparison, and a sentence on them. Drivers of one condition come first."""
    if len(tables) < 2:
        return [], ""
    called = _called(tables)
    if called.empty:
        best = _genes(views)[: 2 * FEWEST_DRIVERS]
        return best, "No condition has a driver. These regulators rank highest."
    rows = called.assign(
        shared=called["regulator"].duplicated(keep=False),
        place=called["condition"].map([*tables].index),
    ).drop_duplicates("regulator")
    shown = rows.sort_values("shared", kind="stable").head(MOST_COMPARED)
    shown = shown.sort_values(["shared", "place"], kind="stable")
    words = (
        f"{count(len(rows), 'driver')}, of which {(~rows['shared']).sum():,} particular to one "
        "condition. Those come first. A large, ringed dot is a driver of that condition."
    )
    if len(shown) < len(rows):
        words += f" Only {len(shown)} are drawn, the strongest."
    return [number[name] for name in shown["regulator"]], words


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    order = (table["q"] >= CALLED).to_numpy().argsort(kind="stable")
    return table.iloc[order].head(min(max(table.attrs["called"], FEWEST_DRIVERS), MOST_DRIVERS))


def _view(shown: pd.DataFrame, number: dict[str, int]) -> dict[str, Any]:
    return {
        "called": shown.attrs["called"],
        "drivers": [
            {name: row[name] for name in ("direction", "shape", "targets", "signed", "expressed")}
            | dict(zip(_NUMBERS, numbers((row[name] for name in _NUMBERS), 6), strict=True))
            | {
                "gene": number[row["regulator"]],
                "called": row["q"] < CALLED,
                "alike": [number[name] for name in row["alike"][:MOST_ALIKE]],
            }
            for row in shown.to_dict("records")
        ],
    }


def _genes(views: list[dict[str, Any]]) -> list[int]:
    """The views take turns to name their next driver. Those that are called come first."""
    turns = filter(None, chain(*zip_longest(*(view["drivers"] for view in views))))
    return [*dict.fromkeys(one["gene"] for one in sorted(turns, key=lambda one: not one["called"]))]


def _courses(table: pd.DataFrame, genes: list[int], number: dict[str, int]) -> dict[str, Any]:
    """Of one condition."""
    against, shown = table["against"].iloc[0], table["regulator"].map(number).to_numpy()
    values = {column: table[column].to_numpy() for column in ("change", "error")}
    return {
        "condition": table["condition"].iloc[0],
        "against": against if isinstance(against, str) else None,
        "times": numbers(table["time"].unique().tolist(), 8),
        "courses": {
            str(gene): {name: numbers(one[shown == gene].tolist()) for name, one in values.items()}
            for gene in np.intersect1d(shown, genes).tolist()
        },
    }
