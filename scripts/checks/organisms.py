"""Real experiments, and the splits of their gold standards into a prior and a part to score."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import grnray
from grnray.inputs.readers.edges import read_edges
from scripts.checks.runs import infer

PAIR = ["regulator", "target"]
FOLDERS = {
    "B. subtilis": "bsubtilis",
    "E. coli": "real/ecoli",
    "Haase": "real/yeast_haase",
    "Spellman": "real/yeast_spellman",
    "A549": "real/a549",
    "Arabidopsis": "real/arabidopsis",
    "Yeast core": "real/yeast_core",
}
SIX = list(FOLDERS)[:6]
BLOCK = 20


@dataclass(frozen=True)
class Organism:
    folder: Path

    @classmethod
    def named(cls, data: Path, name: str) -> "Organism":
        return cls(data / FOLDERS[name])

    def file(self, *patterns: str) -> Path:
        """The first that is there."""
        return next(path for pattern in patterns for path in self.folder.glob(pattern))

    @cached_property
    def expression(self) -> grnray.Expression:
        return grnray.read(self.file("expression.tsv*"), self.file("samples.tsv", "meta_data.tsv"))

    @property
    def regulators(self) -> Path:
        return self.file("regulators.txt", "tf_names.tsv")

    def gold(self, *patterns: str) -> pd.DataFrame:
        """The known edges between measured genes, without their signs."""
        edges = read_edges(self.file(*patterns, "gold.tsv", "gold_standard.tsv.gz"))
        usable = edges["present"] & edges[PAIR].isin(self.expression.genes).all(axis=1)
        return edges.loc[usable & (edges["regulator"] != edges["target"]), PAIR].drop_duplicates()

    def split(self, blocks: bool = False) -> "Split":
        """Hold targets out by a hash of their names, or every other block of neighbouring genes."""
        gold = self.gold()
        if blocks:  # locus tags follow the chromosome
            place = pd.Index(sorted(self.expression.genes)).get_indexer(pd.Index(gold["target"]))
            return Split(self, gold, place // BLOCK % 2 == 1)
        odd = [hashlib.sha256(name.encode()).digest()[0] % 2 == 1 for name in gold["target"]]
        return Split(self, gold, np.array(odd))


@dataclass(frozen=True, eq=False)
class Split:
    organism: Organism
    gold: pd.DataFrame
    held: np.ndarray
    """[edge of the gold standard]."""

    @property
    def prior(self) -> pd.DataFrame:
        return self.gold[~self.held]

    def infer(self, prior: Any, data: Any = None, **options: Any) -> grnray.Network:
        roles = {f"{role}s": list(self.gold[role].unique()) for role in PAIR}
        return infer(data or self.organism.expression, prior=prior, **roles, **options)

    def scored(self, edges: pd.DataFrame) -> pd.DataFrame:
        """Every regulator with every held-out target."""
        return on_pairs(edges, self.gold, self.gold.loc[self.held, "target"])


def on_pairs(edges: pd.DataFrame, gold: pd.DataFrame, targets: pd.Series) -> pd.DataFrame:
    """The edges from the gold standard's regulators to these targets, with `known`."""
    pairs = pd.MultiIndex.from_product([gold["regulator"].unique(), targets.unique()], names=PAIR)
    table = pairs.to_frame(index=False).assign(known=pairs.isin(pd.MultiIndex.from_frame(gold)))
    return table[table["regulator"] != table["target"]].merge(edges, on=PAIR, how="left")


def aupr(pairs: pd.DataFrame, column: str = "confidence") -> float:
    return float(average_precision_score(pairs["known"], pairs[column].fillna(0)))
