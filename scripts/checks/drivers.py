"""Known drivers, the changes that predictions list, and what suggested knockouts add."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import networkx
import numpy as np
import pandas as pd
from scipy.stats import gmean

import grnray
from grnray.data.result import Result
from grnray.data.study import Observations
from grnray.run.drivers import subject
from scripts.checks.organisms import aupr
from scripts.checks.runs import Bench, infer, means

SHUFFLES = 10


def _inputs(data: Path) -> dict[str, Any]:
    """Of the planted cascade."""
    files = {
        "data": "counts.tsv",
        "samples": "sheet.csv",
        "regulators": "tfs_symbols.txt",
        "prior": "prior_collectri.tsv",
    }
    paths = {role: data / "cases" / "hidden-driver" / file for role, file in files.items()}
    return paths | {"gene_column": "gene_name", "controls": ["mock"]}


def _responses(data: Path) -> Iterator[tuple[Any, Result]]:
    """Each row of the table of responses with known drivers, and its data."""
    for case in pd.read_table(data / "responses" / "drivers.tsv").itertuples():
        controls = None if case.reference in ("first", "mean") else case.reference
        yield case, _read(data / "responses", case.folder, case.prior, controls)


@cache
def _read(root: Path, name: str, prior: str, controls: str | None) -> Result:
    folder, symbols = root / name, root / name / "symbols.tsv"
    options = {"samples": folder / "samples.tsv", "prior": root / prior, "controls": controls}
    options["symbols"] = symbols if symbols.exists() else None
    return subject(next(folder.glob("expression.tsv*")), options)


def known(bench: Bench) -> pd.DataFrame:
    """The known drivers' geometric mean rank among the regulons of five or more. No seed enters."""
    rows = {}
    for case, data in _responses(bench.data):
        table = grnray.drivers(data, condition=case.condition).query("targets >= 5")
        named = table.get("regulator_symbol", table["regulator"]).isin(case.drivers.split())
        called = table["q"] < 0.05
        rows[case.name] = {
            "rank": gmean(np.flatnonzero(named) + 1),
            "of": len(table),
            "known": named.sum(),
            "known called": (named & called).sum(),
            "called": called.sum(),
        }
    found = pd.DataFrame(rows).T
    found.loc["all"] = {**found.sum(), "rank": gmean(found["rank"])}
    return found


def shuffled(bench: Bench) -> pd.DataFrame:
    """Count the shuffles with a driver in any condition, of the samples and of the prior."""
    rows = []
    for folder, data in {case.folder: data for case, data in _responses(bench.data)}.items():
        for seed in range(SHUFFLES):
            row = {"data": Path(folder).name, "shuffles": 1}
            for name, mix in (("samples", _with_shuffled_samples), ("prior", _with_shuffled_prior)):
                study = replace(data.study, observations=mix(data.study.observations, seed))
                row[name] = grnray.drivers(replace(data, study=study), top=1)["q"][0] < 0.05
            rows.append(row)
    return pd.DataFrame(rows).groupby("data", sort=False).sum()


def _with_shuffled_samples(observations: Observations, seed: int) -> Observations:
    """A sample that several series share stays shared."""
    _, first, sample = np.unique(
        np.nansum(observations.values, axis=0), return_index=True, return_inverse=True
    )
    dealt = np.random.default_rng(seed).permutation(first)[sample]
    return replace(observations, values=observations.values[:, dealt])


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
    inputs, rows = _inputs(bench.data), []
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
    inputs = _inputs(bench.data)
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
