"""Genes go by identifiers. Their symbols are shown beside these, and may stand in for them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import pandas as pd


class Identifiers:
    """Tells which genes a name means. An identifier wins over a symbol, and so does exact case."""

    def __init__(
        self,
        genes: Sequence[str],
        pairs: Iterable[tuple[str, str]] = (),
        look_up: Callable[[str], str | None] | None = None,
    ) -> None:
        """`pairs` holds an identifier and a symbol each, also of genes that were not measured.

        `look_up` finds the gene, if any, that an organism's annotation knows by another name.
        """
        self._look_up = look_up
        self._genes, self._folded = set(genes), {gene.casefold() for gene in genes}
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._loose: dict[str, list[str]] = defaultdict(list)
        for gene, symbol in pairs:
            self._exact[symbol].append(gene)
            self._loose[symbol.casefold()].append(gene)

    def of(self, name: str) -> list[str]:
        """Every measured gene with this symbol, or else the one that has it, or else the name."""
        if self._look_up and name not in self._genes and (found := self._look_up(name)):
            return [found]
        if name in self._genes or (name not in self._exact and name.casefold() in self._folded):
            return [name]
        owners = [*dict.fromkeys(self._exact.get(name) or self._loose.get(name.casefold(), []))]
        measured = [gene for gene in owners if gene in self._genes]
        return measured or (owners if len(owners) == 1 else [name])

    def of_all(self, names: Iterable[str]) -> list[str]:
        return [*dict.fromkeys(gene for name in names for gene in self.of(name))]

    def of_each(self, names: Iterable[str]) -> list[str]:
        """One for each name. A symbol that genes share stays as it is."""
        return [genes[0] if len(genes := self.of(name)) == 1 else name for name in names]

    def in_edges(self, edges: pd.DataFrame) -> pd.DataFrame:
        """The edges by identifier, with a row for each gene that has a symbol."""
        if not (self._exact or self._look_up):
            return edges
        for end in ("regulator", "target"):
            meant = {name: self.of(name) for name in edges[end].unique()}
            edges = edges.assign(**{end: edges[end].astype(object).map(meant)})
            edges = edges.explode(end, ignore_index=True)
        return edges


def with_symbols(table: pd.DataFrame, symbols: Mapping[str, str], *columns: str) -> pd.DataFrame:
    """If there are symbols, add `COLUMN_symbol` for these columns. The name stands in for none."""
    if not symbols:
        return table
    return table.assign(**{f"{name}_symbol": as_symbols(table[name], symbols) for name in columns})


def as_symbols(genes: pd.Series, symbols: Mapping[str, str]) -> pd.Series:
    return genes.map({gene: symbols.get(gene, gene) for gene in genes.unique()}).astype(genes.dtype)
