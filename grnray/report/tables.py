"""Tables of genes as text."""

from collections.abc import Mapping

import pandas as pd

from grnray.storage.export import as_spreadsheet_text


def as_texts(table: pd.DataFrame, symbols: Mapping[str, str]) -> dict[str, pd.Series]:
    """The columns that hold no numbers. A list of genes becomes their symbols, with commas."""

    def text(cell: object) -> str:
        if isinstance(cell, list):
            return ",".join(symbols.get(gene, gene) for gene in map(str, cell))
        return cell if isinstance(cell, str) else ""

    names = table.select_dtypes(exclude=["number", "bool"])
    return {str(name): table[name].map(text).astype(str) for name in names}


def as_tsv(table: pd.DataFrame) -> str:
    """In which no name can pass for a spreadsheet's formula."""
    texts = {name: as_spreadsheet_text(one) for name, one in as_texts(table, {}).items()}
    return table.assign(**texts).to_csv(
        sep="\t", index=False, float_format="%.6g", lineterminator="\n"
    )
