"""The two ways to see a wide table, and which of its columns are genes.

A *view* has a header of genes, a row for each sample, and the samples' names first. It is keyed
by what the file gives each gene: a `row` or a `column`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.data.wording import count, some
from grnray.errors import InputError
from grnray.inputs.readers import headings, limits, traits
from grnray.inputs.readers.design import Design
from grnray.inputs.readers.numbers import NUMBER, TEXT
from grnray.inputs.readers.table import Table
from grnray.settings.data import DataSettings

_DESCRIBING = (
    "time",
    "condition",
    "replicate",
    "sample",
    "unit",
    "annotation",
    "covariate",
    *traits.ROLES,
)
_LEADING_ROWS = 10
"""Among rows of genes, only so many at the top may describe the samples."""
_COVARIATE = re.compile(
    r"od ?\d{3}( ?nm)?|optical density|temperature( .*)?|(body )?weight|(library|lib) size|"
    r"size ?factors?|(total|mapped) (reads|counts)|n (counts|genes|cells)|rin score|"
    r"(?P<maybe_gene>od|rin|rqn|ph|temp|age|sex|moi|(?P<label>id|no|nr|number))"
)
_TALLIES = {
    *("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"),
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
}
"""Rows in which HTSeq and STAR count the reads that belong to no gene."""


class Matrix(NamedTuple):
    """What a layout yields. Genes may still repeat."""

    genes: Table
    values: Array
    """[gene, sample]"""
    design: Design
    heading: str = ""
    """That of a long table's values."""


def find_views(table: Table, settings: DataSettings) -> dict[str, Table]:
    """The views that the settings allow."""
    table = _without_row_numbers(table)
    views = {}
    if settings.layout != "genes-in-columns":
        genes = _name_column(table, "gene")
        if settings.gene_column:
            genes = table.column(settings.gene_column, "--gene-column")
        views["row"] = _first(table, genes).transposed()
    if settings.layout != "genes-in-rows" and not settings.gene_column:
        named = settings.sample_column and headings.find(table[0].texts(), settings.sample_column)
        samples = named if isinstance(named, int) else _name_column(table, "sample")
        views["column"] = _first(table, samples)
    if not views:
        raise InputError("--gene-column doesn't go with --layout genes-in-columns. Drop one.")
    return views


def sample_rows(view: Table) -> Array:
    """The rows that may be samples: all but the header, words and known annotations."""
    names = view[:, 0].texts()
    rows = np.flatnonzero(~_only_words(view.transposed()))
    return np.array([n for n in rows if n and headings.role(names[n]) != "annotation"], int)


def find_roles(view: Table, way: str) -> list[str]:
    """Roles by heading, but none for a gene that is called `rep`, `T` or `start`."""
    roles = (view[:1, : _LEADING_ROWS + 1] if way == "row" else view).roles()
    for column, role in enumerate(roles):
        if not column or role not in (*_DESCRIBING[1:], "maybe_time"):
            continue
        cells = view[1:, column]
        if role == "maybe_time":
            rising = cells[0].values == 0 and (np.diff(cells.values) > 0).all()
            if way == "row" or not (rising or _like_labels(cells)):
                roles[column] = ""
        elif not _like_labels(cells):
            roles[column] = ""
    _mark_covariates(view[:, : len(roles)], roles, way)
    return roles + [""] * (view.width - len(roles))


def _mark_covariates(view: Table, roles: list[str], way: str) -> None:
    """Numbers that describe the samples are headed as such, or are written unlike the genes'.

    A heading that a gene may have, or none that is known, counts only beside other labels.
    """
    unknown = [column for column, role in enumerate(roles) if column and not role]
    usual = np.median([_decimals(view[1:, column]) for column in unknown[-50:]] or [0])
    header = view[0].texts()
    for column in unknown:
        named = _COVARIATE.fullmatch(headings.plain(header[column]))
        beside = roles[column - 1] or column in (1, len(roles) - 1)
        if not (named or beside):
            continue
        cells = view[1:, column]
        if not named:
            few = 1 < len(set(cells.values)) <= len(cells) / 2 and way == "column"
            between = column + 1 < len(roles) and roles[column + 1] and way == "column"
            unlike = bool(few or between) and _decimals(cells) == 0 and usual >= 2
        else:
            unlike = _like_labels(cells) or 0 < _decimals(cells) != usual
            unlike = not named["maybe_gene"] or bool(beside and unlike)
        if unlike:
            roles[column] = "batch" if named and named["label"] else "covariate"


def _decimals(cells: Table) -> int:
    """How many the numbers have, up to 3."""
    values = cells.values[cells.kinds == NUMBER]
    return next((n for n in range(3) if (values.round(n) == values).all()), 3)


def find_labels(view: Table, roles: list[str], way: str) -> set[int]:
    """The columns that are no genes."""
    worded = _only_words(view)
    worded[0] = way == "row" or view[:, 0].worded or not view[0, 0].text()
    if way == "row":
        worded[_LEADING_ROWS + 1 :] = False
    described = (n for n, role in enumerate(roles) if role in _DESCRIBING)
    return {*described, *np.flatnonzero(worded).tolist()}


def to_matrix(
    view: Table, way: str, design: Design, decimal: str, labels: set[int], used: Sequence[int] = ()
) -> Matrix:
    """The values of a view whose rows are the design's samples. Some labels were `used` for it."""
    names, filled = view[0].texts(), (view[1:].kinds == NUMBER).any(0)
    if unused := [names[n] for n in sorted(labels - {0, *used}) if names[n]]:
        design = design.noted(f"Set aside as not genes: {some(unused, 10)}.")
    design = design.noted(f"The table has a {way} for each gene.")
    genes = [n for n in range(view.width) if n not in labels and (names[n] or filled[n])]
    if tallies := [names[n] for n in genes if names[n].lstrip("_") in _TALLIES]:
        genes = [n for n in genes if names[n] not in tallies]
        design = design.noted(f"Set aside the reads that belong to no gene: {some(tallies)}.")
    limits.check_shape(view.name, len(genes), len(view) - 1)
    if nameless := [n for n in genes if not names[n]]:
        firsts = 1 + (view[1:, nameless].kinds == NUMBER).argmax(0)
        design = design.noted(*few_nameless(view[firsts, nameless], len(genes) * (way == "row")))
        genes = [n for n in genes if names[n]]
    return Matrix(view[0, genes], view[1:, genes].transposed().levels(decimal), design)


def few_nameless(cells: Table, rows: int) -> list[str]:
    """The note on rows without a gene name, given a value of each. Many are a sign of a shift."""
    if 5 * len(cells) > rows:
        raise cells.error(
            "this value has no gene name. Add the name, or check that the header lines up with "
            "the values and that no decimal comma splits a number."
        )
    what = f"Set aside {count(len(cells), 'row')} without a gene name, first in"
    return [f"{what} {cells.place().split(',')[0]}."] if len(cells) else []


def _like_labels(cells: Table) -> bool:
    """Whether cells hold words, or a few numbers over and over, or count the rows."""
    kinds = cells.kinds
    values = cells.values[kinds == NUMBER]
    repeating = len(set(values)) <= len(cells) / 2
    return bool((kinds == TEXT).sum() > len(values) or repeating or (np.diff(values) == 1).all())


def _only_words(table: Table) -> Array:
    kinds = table[1:].kinds
    return (kinds == TEXT).any(0) & ~(kinds == NUMBER).any(0)


def _first(table: Table, column: int) -> Table:
    return table[:, [column, *(n for n in range(table.width) if n != column)]] if column else table


def _name_column(table: Table, role: str) -> int:
    """The first column if it holds distinct names, else one headed as such, else one of words."""
    worded = np.flatnonzero(table.worded).tolist()
    if 0 in worded and len(table[1:, 0].factorize()[1]) == len(table) - 1:
        return 0
    header = table[0].texts()
    titled = [n for n, one in enumerate(table.roles()) if one == role]
    titled = [n for n in titled if n in worded or not (table[1:, n].values % 1 > 0).any()]
    if not titled and (not header[0] or headings.role(header[0])):
        return 0
    return (titled or worded or [0])[0]


def _without_row_numbers(table: Table) -> Table:
    """Drop the nameless first column in which R and pandas number the rows."""
    if table[0, 0].text() or (table[1:, 0].values % 1 != 0).any():
        return table
    role = headings.role(table[0, 1].text())
    return table[:, 1:] if table[:, 1].worded or role else table
