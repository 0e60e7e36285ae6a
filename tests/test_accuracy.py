"""The default preset's accuracy on public networks must not drop.

Each floor lies about 0.05 below the figure for seed 0, since rounding differs between CPUs and
sends the searches along other paths. docs/accuracy.md has the figures themselves.
"""

import hashlib

import numpy as np
import pandas as pd
import pytest

import grnray
from tests.dynamics.fit.experiments import infer


def aupr(network, gold):
    return grnray.evaluate(network, gold)["aupr"]


@pytest.fixture(scope="module")
def small(data):
    """The run on each 10-gene DREAM4 network, by the start of its files' names."""
    stems = [data / "dream4" / f"insilico_size10_{number}" for number in range(1, 6)]
    return {stem: infer(f"{stem}_timeseries.tsv") for stem in stems}


def test_dream4_with_100_genes(data):
    stem = data / "dream4" / "insilico_size100_1"
    network, gold = infer(f"{stem}_timeseries.tsv"), f"{stem}_goldstandard_signed.tsv"
    measures = grnray.evaluate(network, gold)
    assert measures["aupr"] > 0.65 and measures["sign_accuracy"] >= 0.95 and measures["fdr"] < 0.35
    for method in network.methods:
        alone = network.edges[["regulator", "target", f"confidence_{method}"]]
        assert aupr(alone.set_axis(["regulator", "target", "confidence"], axis=1), gold) > 0.63


def test_dream4_with_10_genes(small):
    scores = [aupr(network, f"{stem}_goldstandard.tsv") for stem, network in small.items()]
    assert np.mean(scores) > 0.75


def test_gnw32(data):
    """The hub of network 1 has a close look-alike among its own targets."""
    stems = [data / "gnw32" / f"Ecoli-{number}" for number in (1, 2, 3)]
    scores = [aupr(infer(f"{s}_dream4_timeseries.tsv"), f"{s}_goldstandard.tsv") for s in stems]
    assert scores[0] > 0.65 and np.mean(scores) > 0.65


def test_predicted_knockouts_beat_predicting_no_change(small):
    errors, changes = [], []
    for stem, network in small.items():
        knockouts, wild_type = (
            pd.read_csv(f"{stem}_{kind}.tsv", sep="\t") for kind in ("knockouts", "wildtype")
        )
        for gene, (_, levels) in zip(knockouts, knockouts.iterrows(), strict=True):
            changes.append((levels - wild_type.iloc[0]).drop(gene))
            errors.append(changes[-1] - network.predict(knockout=gene).set_index("gene")["change"])
    assert np.linalg.norm(errors) < 0.9 * np.linalg.norm(changes)


def experiment(folder):
    """Its expression, and the known edges between its measured genes."""
    expression = grnray.read(folder / "expression.tsv", folder / "samples.tsv")
    gold = pd.read_table(folder / "gold.tsv", usecols=["regulator", "target"]).drop_duplicates()
    return expression, gold[gold.isin(expression.genes).all(axis=1)].query("regulator != target")


@pytest.mark.slow
def test_half_of_the_known_regulons_of_e_coli_find_the_other_half(data):
    expression, gold = experiment(data / "real" / "ecoli")
    held = gold["target"].map(lambda name: hashlib.sha256(name.encode()).digest()[0] % 2 == 1)
    roles = {f"{role}s": list(gold[role].unique()) for role in gold}
    network = infer(expression, prior=gold[~held], method="hscvfnt", **roles)
    found = grnray.evaluate(network, gold, targets=list(gold["target"][held].unique()))
    assert found["aupr"] > 0.48 and found["selected"] > 200 and found["precision"] > 0.7


def test_without_a_prior_the_yeast_cell_cycle_selects_no_false_network(data):
    expression, gold = experiment(folder := data / "real" / "yeast_core")
    selected = infer(expression, regulators=folder / "regulators.txt").cut()
    assert len(selected) <= 5 or len(selected.merge(gold)) >= len(selected) / 2
