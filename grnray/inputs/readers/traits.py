"""What a sheet says of a sample beside its place in a series: its batch and its altered genes."""

import re
from collections import defaultdict
from typing import Any

from grnray.inputs.readers import headings
from grnray.inputs.readers.numbers import NUMBER
from grnray.inputs.readers.table import Table

ROLES = ("batch", "knockouts", "overexpressed")

_UNALTERED = ("wt", "wild type", "wildtype", "control", "no", "false", "0")
_UNNAMED = ("yes", "true", "1")


def read_traits(table: Table, roles: list[str]) -> dict[str, Any]:
    """Those of `batches`, `knockouts` and `overexpressed` that the table has, for each row."""
    traits: dict[str, Any] = {}
    for column, role in reversed(list(enumerate(roles))):
        if role == "batch" and is_batch(table[0, column].text()):
            traits["batches"] = tuple(_texts(table[1:, column]))
        elif role in ROLES[1:]:
            traits[role] = tuple(_genes(text) for text in _texts(table[1:, column]))
    return traits


def is_batch(heading: str) -> bool:
    """A plate or a date may tell replicates apart, but only a batch is corrected for."""
    return headings.role(heading) == "batch" and "batch" in heading.casefold()


def with_strains(conditions: list[str], table: Table, roles: list[str]) -> list[str]:
    """Split each condition whose samples differ in their altered genes."""
    strains = [""] * len(conditions)
    for column, role in enumerate(roles):
        if role in ROLES[1:]:
            for row, text in enumerate(_texts(table[1:, column])):
                if genes := "+".join(sorted(_split(text))):
                    strains[row] += f"_{genes}{'_OE' * (role == 'overexpressed')}"
    seen = defaultdict(set)
    for condition, strain in zip(conditions, strains, strict=True):
        seen[condition].add(strain.casefold())
    return [
        (condition + strain).lstrip("_") or "WT" if len(seen[condition]) > 1 else condition
        for condition, strain in zip(conditions, strains, strict=True)
    ]


def _texts(cells: Table) -> list[str]:
    given = (cells.kinds >= NUMBER).tolist()
    return [text if there else "" for text, there in zip(cells.texts(), given, strict=True)]


def _split(text: str) -> list[str]:
    if headings.plain(text) in _UNALTERED:
        return []
    return list(dict.fromkeys(filter(None, map(str.strip, re.split(r"[,;]", text)))))


def _genes(text: str) -> tuple[str, ...]:
    return () if text.casefold() in _UNNAMED else tuple(_split(text))
