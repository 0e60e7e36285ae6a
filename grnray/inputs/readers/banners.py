"""Headers of several rows, in which a merged cell names all the columns below it."""

from dataclasses import replace

import numpy as np

from grnray.inputs.readers import headings
from grnray.inputs.readers.numbers import EMPTY, NUMBER, TEXT
from grnray.inputs.readers.sample_names import hold_times
from grnray.inputs.readers.table import Table

_DEPTH = 12


def join_header_rows(table: Table) -> Table:
    """Make one header of rows that name the samples only together, and drop what is above it.

    Rows that are labelled, one of them `time`, stay rows and only have their merged cells filled.
    """
    head = table[:_DEPTH]
    firsts, filled = head[:, 0].texts(), head[:, 1:].kinds != EMPTY
    unnamed = [not text or bool(headings.role(text)) for text in firsts]
    numeric = (head[:, 1:].kinds == NUMBER).any(1)
    measured = (
        numeric[n] and not (unnamed[n] and _like_headings(head[n])) for n in range(len(head))
    )
    body = next((n for n, one in enumerate(measured) if one), 0)
    rows = [n for n in range(body) if unnamed[n] and filled[n].any()]
    if len(rows) < 2 or not _names_are_above(head[rows], head[body]):
        return table
    index = table.index[rows]
    for row, own in enumerate(filled[rows][:-1]):
        index[row, 1:] = index[row, 1:][np.maximum.accumulate(np.arange(len(own)) * own)]
    spread = replace(table, index=index)
    if timed := [n for n in rows if "time" in headings.role(firsts[n])]:
        below = [n for n in range(rows[-1] + 1, len(table)) if n >= body or filled[n].any()]
        across = hold_times(spread[rows.index(timed[0]), 1:].texts())  # or it heads a column
        if across and (spread.kinds != table[rows].kinds).any():
            return replace(table, index=np.vstack([index, table.index[below]]))
        return table
    parts = zip(*(spread[n].texts() for n in range(len(rows))), strict=True)
    names = ["_".join(filter(None, part)) for part in parts]
    names[0] = next((text for text in reversed(firsts[:body]) if headings.role(text)), "")
    if not hold_times(names[1:]):
        return table
    joined = table[[rows[-1], *range(body, len(table))]].with_header_texts(names)
    return joined.noted(f"Joined {len(rows)} rows of headings into names like {names[-1]!r}.")


def _like_headings(row: Table) -> bool:
    """Whether numbers are times or labels, which repeat or are merged, and not a gene's values."""
    values = row[1:].values
    distinct = np.unique(values[~np.isnan(values)])
    return (
        headings.role(row.text()) == "time"
        or 3 * len(distinct) <= 2 * len(values)
        or not row.text()
    )


def _names_are_above(header: Table, values: Table) -> bool:
    """Whether the rows say more than any one of them, or than a row of units does."""
    measured = header[:, 1:][:, values[1:].kinds != TEXT]
    rows = [measured[n].texts() for n in range(len(header))]
    if sum(len(set(row) - {""}) > 1 for row in rows) < 2:
        return False
    return not any(hold_times(row) for row in rows if len(set(row) - {""}) == len(row))
