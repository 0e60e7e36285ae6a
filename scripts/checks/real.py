"""What a prior finds in real organisms, and what is selected without one."""

from dataclasses import replace

import numpy as np
import pandas as pd

import grnray
from grnray.inputs.readers.edges import read_edges
from scripts.checks.organisms import FOLDERS, PAIR, SIX, Organism, Split, aupr, on_pairs
from scripts.checks.runs import Bench, infer, means


def heldout(bench: Bench) -> pd.DataFrame:
    """Half of the targets' edges are the prior, and the other half are scored."""
    splits = {name: Organism.named(bench.data, name).split() for name in SIX}
    splits["B. subtilis, blocks"] = splits["B. subtilis"].organism.split(blocks=True)
    rows = []
    for name, split in splits.items():
        for seed in range(bench.seeds):
            network = split.infer(split.prior, seed=seed)
            pairs = split.scored(network.edges)
            chosen = pairs[pairs["selected"].eq(True)]
            row = {"data": name, "chance": pairs["known"].mean(), "aupr": aupr(pairs)}
            row |= {method: aupr(pairs, f"confidence_{method}") for method in network.methods}
            rows.append(row | {"selected": len(chosen), "known": chosen["known"].sum()})
    return means(rows, "data", [column for column in rows[0] if column != "data"])


def prior_parts(bench: Bench) -> pd.DataFrame:
    """The same with one part changed, by the trees alone and with seed 0."""
    table = {}
    for name in SIX:
        split = Organism.named(bench.data, name).split()
        runs = {
            "no prior": {"prior": None},
            "a random prior": {"prior": _random_prior(split)},
            "times shuffled": {
                "prior": split.prior,
                "data": _times_shuffled(split.organism.expression),
            },
            "no regulons": {"prior": split.prior, "settings": {"dynamics.regulons": False}},
        }
        table[name] = {
            part: aupr(split.scored(split.infer(method="hscvfnt", **given).edges))
            for part, given in runs.items()
        }
    return pd.DataFrame(table)


def _random_prior(split: Split) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {role: rng.choice(split.gold[role].unique(), len(split.prior)) for role in PAIR}
    )


def _times_shuffled(data: grnray.Expression) -> grnray.Expression:
    rng = np.random.default_rng(0)
    series = (
        replace(one, samples=tuple(rng.permutation(one.samples).tolist())) for one in data.series
    )
    return replace(data, series=tuple(series))


def motifs(bench: Bench) -> pd.DataFrame:
    """Haase's courses with a prior of promoter motifs on all genes, with seed 0."""
    yeast = Organism.named(bench.data, "Haase")
    gold, prior = yeast.gold(), yeast.file("motif_prior.tsv")
    network = infer(yeast.expression, regulators=yeast.regulators, prior=prior)
    rankings = {
        "grnray": network.edges,
        "the prior alone": read_edges(prior).assign(confidence=1.0),
    }
    return pd.DataFrame(
        {
            name: {"aupr": aupr(on_pairs(edges, gold, gold["target"]))}
            for name, edges in rankings.items()
        }
    )


def unaided(bench: Bench) -> pd.DataFrame:
    """All genes and the list of regulators, without a prior and with seed 0.

    The selected edges are those of regulators with known targets.
    """
    table = {}
    for name in FOLDERS:
        organism = Organism.named(bench.data, name)
        gold = organism.gold("gold_yeastract.tsv")
        network = infer(organism.expression, regulators=organism.regulators)
        chosen = network.cut()[network.cut()["regulator"].isin(gold["regulator"])]
        pairs, trial = (
            on_pairs(network.edges, gold, gold["target"]),
            network.run["estimates"]["dynamics"]["calibration"],
        )
        table[name] = {
            "chance": pairs["known"].mean(),
            "aupr": aupr(pairs),
            "selected": len(chosen),
            "known": len(chosen.merge(gold)),
            **{column: trial[column] for column in ("regulator_edges", "decoy_edges")},
        }
    return pd.DataFrame(table).T
