"""Files with a line for each regulator and all its targets: GMT, and pySCENIC's regulons."""

import re

import pandas as pd

from grnray.errors import InputError
from grnray.inputs.readers.source import Source

_DESCRIPTION = re.compile(r"|na|https?://.*|.* .*", re.I)
_SET = re.compile(r"(.+?)(?:_targets?(?:_genes)?|_regulon|_extended)?(?: ?\(([+-])\).*| .*)?", re.I)
"""`MYC`, MSigDB's `MYC_TARGET_GENES`, SCENIC's `MYC(+)` and Enrichr's `MYC 19079543 ChIP-Seq`."""


def is_gmt(loaded: Source) -> bool:
    """By its name, or because no second cell can be a target and every third one can."""
    if not isinstance(loaded.content, str):
        return False
    if re.search(r"\.gmt(\.\w+)?$", loaded.name, re.I):
        return True
    rows = _rows(loaded.content[:1_000_000])
    return len({len(row) for row in rows}) > 1 and all(
        len(row) > 2 and _DESCRIPTION.fullmatch(row[1]) and re.match(r"\w*[A-Za-z]{2}", row[2])
        for row in rows
    )


def from_scenic(loaded: Source) -> Source:
    """The output of `pyscenic ctx` as a list of edges. Anything else stays as it is."""
    if not (
        isinstance(loaded.content, str) and re.search(r"[,\t]TargetGenes\b", loaded.content[:999])
    ):
        return loaded
    pairs = {
        (re.split(r"[,\t]", line)[0].strip('"'), target): None
        for line in loaded.content.splitlines()
        for target in re.findall(r"\((?:np\.str_\()?'([^']+)'\)?, (?:np\.|[\d-])", line)
    }
    return loaded._replace(content=[("regulator", "target"), *pairs]) if pairs else loaded


def to_edges(loaded: Source) -> pd.DataFrame:
    edges = []
    for row in _rows(loaded.content):
        if not (named := _SET.fullmatch(row[0])):
            raise InputError(f"A gene set in {loaded.name} has no name. Name its regulator.")
        sign = {"+": 1, "-": -1}.get(named[2], 0)
        targets = (re.sub(r",[\d.]+$", "", cell) for cell in row[2:] if cell)
        edges += [(named[1], target, True, sign) for target in targets]
    if not edges:
        raise InputError(
            f"{loaded.name} has no targets. A line of a GMT file holds a regulator, a description "
            "and the targets, separated by tabs."
        )
    return pd.DataFrame(edges, columns=["regulator", "target", "present", "sign"])


def _rows(text: str) -> list[list[str]]:
    lines = (line.rstrip() for line in text.splitlines() if not line.startswith("#"))
    return [[cell.strip(' "') for cell in line.split("\t")] for line in lines if line]
