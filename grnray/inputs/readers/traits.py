"""What a sheet says of a sample beside its place in a series: its batch and its altered genes."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any

from grnray.inputs.readers import headings
from grnray.inputs.readers.numbers import NUMBER
from grnray.inputs.readers.table import Table

ROLES = ("batch", "knockouts", "overexpressed")

CONTROL = re.compile(
    r"((neg(ative)?|sg|si|sh) ?)?(c(on)?tro?l|no(n|t)? ?target(ing)?|ntc?|aavs1|scr(ambled?)?|"
    r"safe ?(harbou?r|targeting)|unperturbed)( ?(control|guide))?( ?\d+| \w+)?"
)
"""What a guide or a hairpin without a target is called."""

_UNALTERED = ("wt", "wild type", "wildtype", "no", "false", "0")
_UNNAMED = ("yes", "true", "1")


def read_traits(table: Table, roles: list[str]) -> dict[str, Any]:
    """Those of `batches`, `knockouts` and `overexpressed` that the table has, for each row."""
    traits: dict[str, Any] = {}
    for column, role in reversed(list(enumerate(roles))):
        if role == "batch" and is_batch(table[0, column].text()):
            traits["batches"] = tuple(_texts(table[1:, column]))
        elif role in ROLES[1:]:
            genes = map(_genes, _texts(table[1:, column]))
            others = traits.get(role, [()] * (len(table) - 1))
            traits[role] = tuple(own + more for own, more in zip(genes, others, strict=True))
    return traits


def is_batch(heading: str) -> bool:
    """A plate or a date may tell replicates apart, but only a batch is corrected for."""
    return headings.role(heading) == "batch" and "batch" in heading.casefold()


def with_strains(
    conditions: list[str], table: Table, roles: list[str], plain: str = "WT"
) -> list[str]:
    """Split each condition whose samples differ in their altered genes. `plain` have none."""
    strains = [""] * len(conditions)
    for column, role in enumerate(roles):
        if role in ROLES[1:]:
            for row, text in enumerate(_texts(table[1:, column])):
                if genes := "+".join(sorted(split(text))):
                    strains[row] += f"_{genes}{'_OE' * (role == 'overexpressed')}"
    seen = defaultdict(set)
    for condition, strain in zip(conditions, strains, strict=True):
        seen[condition].add(strain.casefold())
    return [
        (condition + strain).lstrip("_") or plain if len(seen[condition]) > 1 else condition
        for condition, strain in zip(conditions, strains, strict=True)
    ]


def _texts(cells: Table) -> list[str]:
    given = (cells.kinds >= NUMBER).tolist()
    return [text if there else "" for text, there in zip(cells.texts(), given, strict=True)]


@lru_cache(2**16)
def split(text: str) -> tuple[str, ...]:
    """The genes in `A`, `A; B` or `A+ctrl`."""
    names = dict.fromkeys(map(str.strip, re.split(r"[,;|]|(?<=\w)\s*\+(?=\s*\w)", text)))
    words = {name: headings.plain(name) for name in names if name}
    return tuple(n for n, w in words.items() if w not in _UNALTERED and not CONTROL.fullmatch(w))


def _genes(text: str) -> tuple[str, ...]:
    return () if text.casefold() in _UNNAMED else split(text)
