"""The values of single cells, in sparse pieces."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from grnray.data.arrays import Array
from grnray.data.wording import quote, some
from grnray.errors import InputError
from grnray.inputs.cells.matrix import CellMatrix, Piece, indicator, spans
from grnray.inputs.readers.annotated import Opener


def in_pieces(
    name: str, open_values: Opener, genes: list[str], repeated: str
) -> tuple[CellMatrix, tuple[str, ...]]:
    """The matrix, with a column for each distinct gene, and their names."""
    codes, distinct = pd.factorize(np.array([str(gene).strip() for gene in genes], object))
    merge = _merger(name, codes, distinct, repeated)
    with open_values() as values:
        cells, by_gene = values.shape[0], getattr(values, "format", "") == "csc"
        stored = int(values.group["data"].size if hasattr(values, "group") else values.size)

    def pieces() -> Iterator[Piece]:
        with open_values() as values:
            for span in spans(len(distinct) if by_gene else cells, stored):
                if not by_gene:
                    block = _plain(values[span])
                    merged = block if merge is None else sparse.csr_array(block @ merge)
                    yield Piece(span, slice(0, len(distinct)), merged)
                elif merge is None:
                    yield Piece(slice(0, cells), span, _plain(values[:, span]))
                else:
                    columns = np.flatnonzero((codes >= span.start) & (codes < span.stop))
                    merged = _plain(values[:, columns]) @ merge[columns][:, span]
                    yield Piece(slice(0, cells), span, sparse.csr_array(merged))

    return CellMatrix((cells, len(distinct)), pieces), tuple(distinct)


def _plain(block: Any) -> sparse.csr_array:
    values = sparse.csr_array(block.astype(np.float32))
    values.sum_duplicates()
    return values


def _merger(name: str, codes: Array, distinct: Array, rule: str) -> sparse.csr_array | None:
    """[column, gene], if any gene has several columns."""
    times = np.bincount(codes)
    if len(distinct) == len(codes):
        return None
    if rule == "refuse":
        raise InputError(
            f"In {name} the gene {quote(distinct[times.argmax()])} is repeated (in all: "
            f"{some(distinct[times > 1])}). Rename them, as var_names_make_unique() does, or "
            "combine them with --set data.repeated_genes=sum (for counts) or =mean."
        )
    return sparse.csr_array(indicator(codes).T / (times if rule == "mean" else 1), dtype=np.float32)
