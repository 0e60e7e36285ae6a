"""From each published file to a plain table.

A prior has `regulator`, `target` and `sign`, and a list of factors has `name`. A table of names has
an `id`, its `symbol` and one `other` name in each row. Every cell is text, and may be empty.
"""

from pathlib import Path
from typing import Any

import pandas as pd

from grnray.inputs.readers.edges import read_edges
from grnray.inputs.readers.names import read_names
from grnray.inputs.readers.source import load, r_tables

_ARABIDOPSIS = "Arabidopsis thaliana"


def edges(path: Path) -> pd.DataFrame:
    found = read_edges(path)
    found = found.assign(sign=found["sign"].map({1: "+", -1: "-", 0: "?"}))
    return found.filter(["regulator", "target", "sign", "score"])


def idrem_edges(path: Path) -> pd.DataFrame:
    """Its rows may be shorter than the header, and a gene may stand once for each transcript."""
    found = pd.read_table(path, usecols=[0, 1], dtype=str).dropna()
    found = found.apply(lambda names: names.str.partition("|")[0])
    return found.set_axis(["regulator", "target"], axis=1).assign(sign="?")


def ecoli_edges(path: Path) -> pd.DataFrame:
    found = pd.read_csv(path, dtype=str).dropna(subset=["regulator", "gene_id"])
    columns = {"target": found["gene_id"], "sign": found["effect"].fillna("?")}
    return found[["regulator"]].assign(**columns)


def listed_factors(path: Path) -> pd.DataFrame:
    return pd.DataFrame({"name": read_names(path)})


def arabidopsis_factors(path: Path) -> pd.DataFrame:
    return _r_tables(path)[_ARABIDOPSIS]


def annotables_names(path: Path) -> pd.DataFrame:
    (table,) = _r_tables(path).values()
    return _names(table["ensgene"], table["symbol"], table["entrez"].astype("string"))


def arabidopsis_names(path: Path) -> pd.DataFrame:
    table = _r_tables(path)[_ARABIDOPSIS]
    labels = table["label"].astype("string").fillna("").str.split(r"\s*[;,]\s*", regex=True)
    return _names(table.index, labels.str[0], labels)


def ecoli_names(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=str)
    return _names(table["locus_tag"], table["gene_name"], table["synonyms"].str.split(";"))


def yeast_names(path: Path) -> pd.DataFrame:
    """After the symbol come aliases, mixed with the words of a description."""
    rows = pd.Series(path.read_text("utf-8").replace('"', "").splitlines())
    cells = rows.str.split("\t", n=2, expand=True)
    return _names(cells[0], cells[1], cells[2].str.findall(r"(?<!\S)[A-Z]{3}\d+(?!\S)"))


def _names(identifiers: Any, symbols: Any, others: Any) -> pd.DataFrame:
    table = pd.DataFrame({"id": [*identifiers], "symbol": [*symbols], "other": [*others]})
    return table.explode("other").fillna("").astype(str).drop_duplicates()


def _r_tables(path: Path) -> dict[str, pd.DataFrame]:
    return r_tables(path.name, load(path, "table").content)
