"""Known drivers, the changes that predictions list, and what suggested knockouts add."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import networkx
import numpy as np
import pandas as pd

import grnray
from grnray.data.study import Observations
from grnray.evidence.regulons.source import Regulons
from grnray.evidence.source import Given
from grnray.run.api import plan_of
from grnray.runtime.serial import SerialRunner
from scripts.checks.organisms import aupr
from scripts.checks.runs import Bench, infer, means

KNOWN = [
    ("hidden-driver", "LPS", [f"TF{n}" for n in range(7)]),
    ("ecoli", "lactose", ["crp"]),
    ("ecoli", "oxidative", ["oxyR", "soxS"]),
    ("yeast_haase", "wt", ["YER111C", "YLR131C"]),  # SWI4 and ACE2
    ("a549", "dex", ["NR3C1"]),
]
SETS = ("hidden-driver", "ecoli", "yeast_haase", "yeast_spellman", "a549", "arabidopsis")
SHUFFLED_PRIORS = 20


def _inputs(data: Path, name: str) -> dict[str, Any]:
    if name == "hidden-driver":
        folder = data / "cases" / name
        files = {
            "data": "counts.tsv",
            "samples": "sheet.csv",
            "regulators": "tfs_symbols.txt",
            "prior": "prior_collectri.tsv",
        }
        others = {"gene_column": "gene_name", "controls": ["mock"]}
    else:
        folder, others = data / "real" / name, {}
        files = {
            "data": next(folder.glob("expression.tsv*")).name,
            "samples": "samples.tsv",
            "regulators": "regulators.txt",
            "prior": "gold.tsv",
        }
    return {role: folder / file for role, file in files.items()} | others


@cache
def _uninferred(data: Path, name: str) -> grnray.Network:
    """With a prior, drivers read only the study, so the inference can be spared."""
    study = plan_of(_inputs(data, name) | {"config": None, "assignments": ()}).study
    return grnray.Network(pd.DataFrame(), study, {}, {"seed": 0})


def known(bench: Bench) -> pd.DataFrame:
    rows = []
    for name, condition, expected in KNOWN:
        for seed in range(bench.seeds):
            network = replace(_uninferred(bench.data, name), run={"seed": seed})
            table = network.drivers(condition=condition)
            table = table.assign(rank=table.index + 1, of=len(table), log_q=np.log10(table["q"]))
            table["driver"] = f"{name}, {condition}: " + table["regulator"]
            rows += table[table["regulator"].isin(expected)].to_dict("records")
    columns = ["rank", "of", "log_q", "onset", "peak"]
    worst = pd.DataFrame(rows).groupby("driver")["rank"].max()
    return means(rows, "driver", columns).assign(worst_rank=worst)


def shuffled(bench: Bench) -> pd.DataFrame:
    """The prior's targets change places, over all conditions. Count the shuffles with a driver.

    A run's judgement of its prior can only raise q, so the fit is spared where the test finds none.
    """
    rows, settings = [], grnray.Settings()
    for name in SETS:
        network = _uninferred(bench.data, name)
        observations = network.study.observations
        for seed in range(SHUFFLED_PRIORS):
            mixed = _with_shuffled_prior(observations, seed)
            run = replace(network, study=replace(network.study, observations=mixed))
            by_test = in_all = run.drivers()["q"].min() < 0.05
            if by_test:
                judged = Regulons().evidence(Given(mixed, settings), SerialRunner(settings))
                estimates = {"dynamics": {"prior": judged.estimates}}
                run = replace(run, run=run.run | {"estimates": estimates})
                in_all = run.drivers()["q"].min() < 0.05
            rows.append({"data": name, "shuffles": 1, "by the test": by_test, "in all": in_all})
    return pd.DataFrame(rows).groupby("data", sort=False).sum()


def _with_shuffled_prior(observations: Observations, seed: int) -> Observations:
    """Repeated edges and self-loops are dropped, as they are from a user's prior."""
    prior = observations.prior.copy()
    prior[:, 1] = np.random.default_rng(seed).permutation(prior[:, 1])
    kept = np.unique(prior[:, :2], axis=0, return_index=True)[1]
    kept = kept[prior[kept, 0] != prior[kept, 1]]
    others = {name: getattr(observations, name) for name in ("prior_sign", "prior_score")}
    others = {name: one[kept] for name, one in others.items() if one is not None}
    return replace(observations, prior=prior[kept], **others)


def listed(bench: Bench) -> pd.DataFrame:
    """A gene truly changes if its knockout value lies three robust deviations from its median."""
    rows = []
    for number, case in enumerate(bench.cases("DREAM4 100"), 1):
        network, measured = (
            infer(case.series, method="hscvfnt"),
            _knockouts(case.beside("knockouts")),
        )
        change = measured - measured.median()
        truth = np.sign(change) * (change.abs() > 3 * 1.4826 * change.abs().median())
        for gene in measured.index:
            table = network.predict(knockout=gene).set_index("gene")
            true = truth.loc[gene, table.index]
            rules = {
                "direction": table["direction"] != "none",
                "effect alone": table["effect"].abs() >= 0.1,
            }
            rows += [
                {"rule": rule, "network": number, "listed": called.sum(), "true": (true != 0).sum()}
                | {"right": (called & (np.sign(table["change"]) == true)).sum()}
                for rule, called in rules.items()
            ]
    table = means(rows, "rule", ["listed", "right", "true"])
    return table.assign(
        precision=table["right"] / table["listed"], recall=table["right"] / table["true"]
    )


def planted(bench: Bench) -> pd.DataFrame:
    """The edges of the planted cascade, and those of its hidden factor that the prior lacks."""
    inputs, rows = _inputs(bench.data, "hidden-driver"), []
    truth = pd.read_csv(inputs["data"].with_name("truth3.tsv"), sep="\t")
    for seed in range(bench.seeds):
        edges = infer(**inputs, seed=seed).edges
        edges = edges.merge(truth.rename(columns={"source": "regulator"}), how="left")
        edges["known"] = edges["weight"].notna()
        new = edges.query("known and not in_prior and regulator == 'TF0'")
        rows.append({"aupr": aupr(edges), "unlisted": len(new), "found": new["selected"].sum()})
    return pd.DataFrame(rows)


def cascade(bench: Bench) -> pd.DataFrame:
    """The genes that are listed for a knockout in the planted cascade."""
    inputs = _inputs(bench.data, "hidden-driver")
    network, truth = infer(**inputs), pd.read_csv(inputs["data"].with_name("truth3.tsv"), sep="\t")
    graph, rows = networkx.from_pandas_edgelist(truth, create_using=networkx.DiGraph), {}
    for gene in ("TF4", "TF6", "TF0"):
        below = networkx.descendants(graph, gene)
        treated, untreated = (
            set(network.predict(knockout=gene, condition=one).query("direction != 'none'")["gene"])
            for one in ("LPS", None)
        )
        rows[gene] = len(below), len(treated), len(treated & below), len(untreated)
    return pd.DataFrame(rows, ["downstream", "listed", "right", "untreated"]).T


def suggested(bench: Bench) -> pd.DataFrame:
    """AUPR of the trees with ten knockouts. Each seed has another random ten."""
    rows = []
    for number, case in enumerate(bench.cases("DREAM4 100"), 1):
        measured = _knockouts(case.beside("knockouts"))
        gold = pd.read_csv(case.gold, sep="\t", header=None)
        for seed in range(bench.seeds):
            network = infer(case.series, method="hscvfnt", seed=seed)
            choices = {
                "suggested": network.suggest()["regulator"],
                "random": measured.sample(10, random_state=10 * number + seed).index,
                "inferred hubs": network.cut()["regulator"].value_counts().index[:10],
                "true hubs": gold.groupby(0)[2].sum().nlargest(10).index,
            }
            row = {"network": number, "none": grnray.evaluate(network, case.gold)["aupr"]}
            for name, genes in choices.items():
                knockouts = measured[measured.index.isin(genes)]
                again = infer(case.series, method="hscvfnt", seed=seed, knockouts=knockouts)
                row[name] = grnray.evaluate(again, case.gold)["aupr"]
            rows.append(row)
    table = means(rows, "network", list(rows[0])[1:])
    return pd.concat([table, table.mean().to_frame("mean").T])


def _knockouts(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, sep="\t")
    return table.set_axis(table.columns)
