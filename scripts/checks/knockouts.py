"""What real knockouts teach, and how well those that a run has not seen are predicted."""

from typing import Any

import numpy as np
import pandas as pd

import grnray
from scripts.checks.organisms import PAIR, Organism, aupr, on_pairs
from scripts.checks.runs import Bench, infer

STRONG = ["POU5F1", "PRDM14", "RUNX1T1", "SOX2", "NANOG"]


class Renge:
    def __init__(self, bench: Bench) -> None:
        folder = bench.data / "perturbed" / "renge"
        self.values = pd.read_csv(folder / "expression.tsv", sep="\t", index_col=0)
        self.sheet = pd.read_csv(folder / "samples.tsv", sep="\t")
        self.chip = pd.read_csv(folder / "gold_chip.tsv", sep="\t")

    def infer(self, query: str, **options: Any) -> grnray.Network:
        sheet = self.sheet.query(query)
        return infer(self.values[sheet["sample"]], samples=sheet, **options)

    def effects(self, query: str) -> pd.DataFrame:
        """[gene, knockout]."""
        sheet = self.sheet.query(query)
        means = (
            self.values[sheet["sample"]].T.groupby(sheet["knockout"].fillna("").to_numpy()).mean()
        )
        return (means.drop("") - means.loc[""]).T


def _change(network: grnray.Network, gene: str) -> pd.Series:
    return network.predict(knockout=gene).set_index("gene")["change"]


def measured(bench: Bench) -> pd.DataFrame:
    """RENGE's first replicate against its second, and both against ChIP."""
    renge, rows = Renge(bench), []
    other = renge.effects("replicate == 2")
    for seed in range(bench.seeds):
        one, both = (renge.infer(query, seed=seed) for query in ("replicate == 1", "replicate > 0"))
        signs = one.cut().set_index(PAIR)["sign"].reindex(other.T.stack().index).dropna()
        pairs = on_pairs(both.edges, renge.chip, pd.Series(renge.values.index))
        rows.append(
            {
                "r": np.mean([_change(one, gene).corr(other[gene]) for gene in STRONG]),
                "selected": len(one.cut()),
                "same sign": np.mean(np.sign(other.T.stack()[signs.index]) == -signs),
                "selected on both": len(both.cut()),
                "ChIP aupr": aupr(pairs),
                "chance": pairs["known"].mean(),
            }
        )
    return pd.DataFrame(rows).mean().to_frame("mean")


def unseen(bench: Bench) -> pd.DataFrame:
    """Means over knockouts, by the trees alone and with seed 0."""
    renge, coli = Renge(bench), Organism.named(bench.data, "E. coli")
    effects = renge.effects("replicate > 0")
    predicted = {
        gene: _change(renge.infer(f"condition != '{gene}'", method="hscvfnt"), gene)
        for gene in effects
    }
    deleted = pd.read_csv(bench.data / "perturbed" / "ecoli_effects.tsv", sep="\t", index_col=0)
    deleted = deleted.T.groupby(lambda name: name.partition(":")[0]).mean().T
    prior = bench.data / "perturbed" / "ecoli_regulondb.tsv"
    regulators = pd.read_csv(prior, sep="\t")["regulator"].unique().tolist()
    network = infer(coli.expression, prior=prior, regulators=regulators, method="hscvfnt")
    known = deleted.columns.intersection(network.edges["regulator"].unique())
    tables = {
        "RENGE": _beside_baselines(predicted, effects),
        "E. coli": _beside_baselines({gene: _change(network, gene) for gene in known}, deleted),
    }
    return pd.concat(tables)


def _beside_baselines(predicted: dict[str, pd.Series], effects: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for gene, change in predicted.items():
        truth = effects[gene].reindex(change.index).dropna()
        others = effects.drop(columns=gene).mean(axis=1)
        for name, guess in {
            "grnray": change,
            "no change": 0 * change,
            "the others": others,
        }.items():
            r = guess.corr(truth) if guess.std() else 0.0
            rows.append({"by": name, "r": r, "rmse": np.sqrt(((guess - truth) ** 2).mean())})
    return pd.DataFrame(rows).groupby("by", sort=False).mean()
