"""What is known about the genes beforehand: their names, the prior, and which may regulate.

Each part is the user's if they gave it, and else the organism's.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grnray.data.arrays import Array, row_means
from grnray.data.expression import Expression
from grnray.data.symbols import Identifiers
from grnray.data.wording import count
from grnray.inputs.organisms.catalogue import Organism
from grnray.inputs.organisms.names import GeneNames, check_organism, describe_match
from grnray.inputs.readers.names import match
from grnray.inputs.readers.symbols import read_symbols

ALL = "all"
"""As `--regulators`, it lets every gene regulate."""


class Naming(NamedTuple):
    identifiers: Identifiers
    pairs: list[tuple[str, str]]
    """Of the user's `--symbols`."""
    known: GeneNames | None

    def symbols(self, genes: Sequence[str]) -> dict[str, str]:
        """To show beside these genes."""
        if self.known and not self.pairs:
            return self.known.symbols(genes)
        first = dict(reversed(self.pairs))
        return {gene: first[gene] for gene in genes if gene in first}


def name_genes(
    raw: Expression, symbols: Any, organism: Organism | None, notes: list[str]
) -> Naming:
    pairs = [] if symbols is None else read_symbols(symbols, raw.genes, notes)
    if not organism:
        return Naming(Identifiers(raw.genes, pairs), pairs, None)
    own = dict(reversed(pairs))
    check_organism(organism.name, [own.get(gene, gene) for gene in raw.genes])
    table = organism.part("names")
    known = GeneNames(organism.name, table, raw.genes, row_means(raw.values, -np.inf), own)
    if len(table) and not pairs:
        notes.append(describe_match(organism.name, known.recognised, raw.genes))
    return Naming(Identifiers(raw.genes, pairs, known.gene), pairs, known)


def default_regulators(
    genes: Sequence[str],
    prior: pd.DataFrame | None,
    organism: Organism | None,
    altered: Iterable[str],
    identifiers: Identifiers,
    notes: list[str],
) -> Array:
    """[gene], without a list: the prior's regulators, the organism's factors and `altered` genes.

    If neither of the first two names any, every gene may regulate.
    """
    believed = prior is not None and prior["present"].any()
    parts = {
        "the prior's": prior["regulator"].unique() if prior is not None and believed else [],
        "the organism's factors": organism.part("factors")["name"] if organism else [],
    }
    parts = {name: names for name, names in parts.items() if len(names)}
    if not parts:
        return np.ones(len(genes), bool)
    names = identifiers.of_all([*(name for names in parts.values() for name in names), *altered])
    chosen = np.isin(np.arange(len(genes)), match(names, genes))
    notes.append(
        f"The regulators are {' and '.join(parts)}: {count(int(chosen.sum()), 'gene')}. "
        f"With --regulators {ALL}, every gene is one."
    )
    return chosen
