"""Tables of steady states with a row for each knocked-out gene."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from grnray.data.arrays import Array
from grnray.data.symbols import Identifiers
from grnray.data.wording import count, some
from grnray.errors import InputError
from grnray.inputs.readers import headings
from grnray.inputs.readers.names import match
from grnray.inputs.readers.numbers import NUMBER
from grnray.inputs.readers.table import Table, open_table

_MARK = re.compile(
    r"^(Δ|∆|(ko|del|delta)[ _.-])|([ _.-](ko|del)|Δ|∆|-/-)([ _.-]?(r|rep)?\d+)?$", re.I
)
_WILD_TYPE = ("wt", "wild type", "wildtype", "control")


class Knockouts(NamedTuple):
    names: list[str]
    """[experiment], as the table has them."""
    genes: Array
    """[experiment]: the gene that was knocked out, or -1 for the wild type."""
    values: Array
    """[gene, experiment], with NaN for genes that the table lacks."""
    notes: list[str]


def read_knockouts(
    source: Any, genes: Sequence[str], decimal: str = "auto", identifiers: Identifiers | None = None
) -> Knockouts:
    """Read knockouts for these genes. Rows are named, or follow the order of the columns."""
    table = open_table(source, "table of knockouts", decimal).with_header()
    table = table[(np.arange(len(table)) == 0) | (table[:, 1:].kinds == NUMBER).any(1)]
    header, body = table[0].texts(), table[1:]
    identifiers = identifiers or Identifiers(genes)
    places = np.array(match(identifiers.of_each(header), genes))
    worded = table.worded
    measured = np.flatnonzero((places >= 0) & ~worded)
    if not (len(measured) and len(body)):
        raise InputError(
            f"No column of {table.name} ({some(header, 3)}) holds values for a gene of the "
            f"expression table ({some(genes, 3)}). Give it a column for each gene, named alike, "
            "and a row for each knockout."
        )
    table[0, measured].check_unique("gene", "Remove one.")
    values = np.full((len(genes), len(body)), np.nan)
    values[places[measured]] = body[:, measured].numbers().T

    labels = [n for n in range(table.width) if worded[n] or (n == 0 and places[0] < 0)]
    options = [
        (body[:, n].texts(), _find_genes(body[:, n].texts(), genes, identifiers)) for n in labels
    ]
    names, knocked = max(options, key=lambda one: (one[1] >= 0).sum(), default=([], places[:0]))
    if not (knocked >= 0).any():
        columns = [n for n in range(table.width) if header[n] and not worded[n]]
        _check_order(body[:, columns], names)
        names, knocked = [header[n] for n in columns], places[columns]
    known = (knocked >= 0) | [headings.plain(name) in _WILD_TYPE for name in names]
    notes = list(table.notes)
    if unknown := [name for name, found in zip(names, known, strict=True) if not found]:
        notes.append(f"Set aside the knockouts of genes that weren't measured: {some(unknown)}.")
    if lacking := len(genes) - len(measured):
        notes.append(f"{table.name} has no column for {count(lacking, 'gene')}.")
    return Knockouts(
        [names[n] for n in np.flatnonzero(known)], knocked[known], values[:, known], notes
    )


def _find_genes(names: list[str], genes: Sequence[str], identifiers: Identifiers) -> Array:
    """Match names as they are, or else without a mark such as `Δ` or `_KO`."""
    exact = np.array(match(identifiers.of_each(names), genes))
    bare = identifiers.of_each(_MARK.sub("", name) for name in names)
    return np.where(exact >= 0, exact, match(bare, genes))


def _check_order(cells: Table, names: list[str]) -> None:
    """Row n may be taken for gene n only if that gene is mostly low in that row."""
    problem = f"it has {count(len(cells), 'row')} for {count(cells.width, 'gene')}"
    if len(cells) == cells.width:
        values = cells.values
        lower = (values <= np.diag(values)).sum(0) - 1
        if (lower <= len(values) // 4).mean() >= 0.7:
            return
        problem = "the genes are not low in the rows that have their columns' numbers"
    unmatched = f" ({some(names, 3)} match no gene)" if names else ""
    raise InputError(
        f"The rows of {cells.name} don't name the knocked-out genes{unmatched}, and can't follow "
        f"the order of the columns, since {problem}. Name each row's gene in a first column."
    )
