"""What a prior finds in real organisms, and what is selected without one."""

from dataclasses import replace
from itertools import product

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


ACTING = {
    "Arabidopsis; motifs; TARGET": (
        "real/arabidopsis",
        "real/arabidopsis/motif_prior.tsv",
        "real/arabidopsis/gold.tsv",
    ),
    "Haase; motifs; curated": (
        "real/yeast_haase",
        "real/yeast_haase/motif_prior.tsv",
        "real/yeast_haase/gold.tsv",
    ),
    "Gasch; binding; deletions": (
        "responses/gasch",
        "perturbed/yeast_binding.tsv",
        "perturbed/yeast_deletions.tsv",
    ),
    "E. coli; RegulonDB; deletions": (
        "real/ecoli",
        "perturbed/ecoli_regulondb.tsv",
        "perturbed/ecoli_deletions.tsv",
    ),
}


def acting(bench: Bench) -> pd.DataFrame:
    """A prior of one kind against truth of another, among the genes that the truth names."""
    rows = []
    for (name, files), seed in product(ACTING.items(), range(bench.seeds)):
        folder, prior, truth = (bench.data / file for file in files)
        data, regulators = Organism(folder).expression, read_edges(prior)["regulator"].unique()
        gold = read_edges(truth)[PAIR].drop_duplicates()
        gold = gold[gold.isin(data.genes).all(axis=1) & gold["regulator"].isin(regulators)]
        network = infer(data, regulators=list(regulators), prior=prior, seed=seed)
        pairs = on_pairs(network.edges, gold, gold["target"])
        chosen, listed = (pairs[pairs[column].eq(True)] for column in ("selected", "in_prior"))
        rows.append(
            {
                "data": name,
                "selected": len(chosen),
                "confirmed": chosen["known"].mean(),
                "of the prior": listed["known"].mean(),
                "aupr": aupr(pairs),
                "chance": pairs["known"].mean(),
            }
        )
    return means(rows, "data", [*rows[0]][1:])


def noisy_priors(bench: Bench) -> pd.DataFrame:
    """Unsigned priors with half of the true edges, where a quarter of the regulators are hidden."""
    kinds = {"none": {}} | {
        f"{share:.0%} true": {"prior_precision": share} for share in (0.1, 0.3, 0.6)
    }
    kinds["a common motif"] = {"prior_precision": 0.6, "common_motifs": 1}
    design, rows = {"genes": 300, "regulators": 24, "series": 6, "times": 12, "hidden": 0.25}, []
    for (name, kind), seed in product(kinds.items(), range(bench.seeds)):
        options = kind and kind | {"known": 0.5, "prior_signs": False}
        made = grnray.simulate(**design, **options, seed=100 + seed)
        network = infer(made.expression, regulators=made.regulators, prior=made.prior)
        chosen = network.cut().merge(made.truth, on=PAIR, how="left")
        false, listed = chosen["weight"].isna(), chosen.get("in_prior", chosen["sign"] > 1)
        rows.append(
            {
                "prior": name,
                "aupr": grnray.evaluate(network, made.truth)["aupr"],
                "selected": len(chosen),
                "false of known": false[listed].mean(),
                "false of new": false[~listed].mean(),
                "wrong sign": (chosen["sign"] == -np.sign(chosen["weight"]))[~false].mean(),
                "no sign": (chosen["sign"] == 0)[~false].mean(),
            }
        )
    return means(rows, "prior", [*rows[0]][1:])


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
