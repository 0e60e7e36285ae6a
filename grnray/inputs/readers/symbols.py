"""Tables of identifiers and symbols, such as BioMart's export or Cell Ranger's features.tsv."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from grnray.data.wording import count, some
from grnray.errors import InputError
from grnray.inputs.readers import headings
from grnray.inputs.readers.names import match
from grnray.inputs.readers.numbers import NUMBER
from grnray.inputs.readers.table import Table, open_table

_NO_SYMBOL = ("", "-", "--", "---", "NA", "N/A", "#N/A", "NaN", "NULL", "None")
_HEADINGS = (r".*symbols?", r"(.* )?(gene|standard|common|short) ?names?|names?")
"""What heads the symbols among further columns, the surest first."""


def read_symbols(source: Any, genes: Sequence[str], notes: list[str]) -> list[tuple[str, str]]:
    """Each row's identifier, spelt as in `genes` if it is there, and symbol.

    The identifiers are in the column that names most of `genes`.
    """
    if isinstance(source, Mapping | pd.Series):
        source = [(gene, symbol) for gene, symbol in source.items() if pd.notna(symbol)]
    table = open_table(source, "table of symbols")
    if table.has_short_header() and (table[1:, -1].kinds >= NUMBER).all():
        table = table.with_header()
    if table.width < 2:
        raise InputError(
            f"{table.name} has one column. Give each gene's identifier and its symbol, with a tab "
            "or a comma between them."
        )
    places = [match(table[:, column].texts(), genes) for column in range(table.width)]
    own = max(range(table.width), key=lambda column: len(set(places[column]) - {-1}))
    if max(places[own]) < 0:
        raise InputError(
            f"No column of {table.name} ({some(table[-1].texts(), 3)}) names a gene of the "
            f"expression table ({some(genes, 3)}). Use the table's identifiers, to the letter."
        )
    rows = zip(table[:, own].texts(), places[own], _symbols(table, own).texts(), strict=True)
    pairs = [
        (genes[place] if place >= 0 else name, " ".join(symbol.split()))
        for name, place, symbol in rows
        if name and symbol not in _NO_SYMBOL
    ]
    named = len({gene for gene, _ in pairs}.intersection(genes))
    notes += [*table.notes, f"--symbols: {named:,} of {count(len(genes), 'gene')} have one."]
    return pairs


def _symbols(table: Table, identifiers: int) -> Table:
    others = [column for column in range(table.width) if column != identifiers]
    header = [headings.plain(heading) for heading in table[0].texts()]
    titled = [n for words in _HEADINGS for n in others if re.fullmatch(words, header[n])]
    worded = [n for n in others if not (table[1:, n].kinds == NUMBER).all()]
    return table[:, (titled or worded or others)[0]]
