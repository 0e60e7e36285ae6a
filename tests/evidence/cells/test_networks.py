"""From cells to a network, and on to all that is made of one."""

import numpy as np
import pandas as pd
import pytest

import grnray
from tests.driving import in_process
from tests.dynamics.fit.experiments import confidences
from tests.inputs.cells.population import EDGES, counted, population

TIME = "dpt_pseudotime"


def infer(data, output=None, **options):
    return grnray.infer(data, output, serial=True, quiet=True, **options)


def best(network, count=3):
    return {(one.regulator, one.target): one.sign for one in network.edges[:count].itertuples()}


def test_pseudotime_gives_the_edges_with_their_direction_and_sign(tmp_path):
    network = infer(population(), tmp_path / "out", pseudotime=TIME)
    assert best(network) == EDGES
    assert (network.edges["lag"][:3] > 0).all()
    loaded = grnray.load(tmp_path / "out")
    assert loaded.run["data"]["cells"] == 600
    assert loaded.predict(knockout="G1").set_index("gene")["change"]["G2"] < 0
    loaded.export(tmp_path / "rankedEdges.csv", "beeline")
    ranked = pd.read_table(tmp_path / "rankedEdges.csv")
    assert list(ranked) == ["Gene1", "Gene2", "EdgeWeight"]
    assert len(ranked) == 30


def test_snapshots_of_counts_give_the_edges_and_an_input_is_only_a_regulator(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = counted(population(snapshots=True))
    table = data.to_df().astype(int)
    table.insert(0, "Stimulus", 100 * (data.obs["time"] > 0))
    table.T.rename_axis("gene").to_csv("counts.csv")
    data.obs.rename_axis("cell").to_csv("cells.csv")
    words = ["infer", "counts.csv", "--samples", "cells.csv", "-o", "out", "--serial"]
    assert in_process(monkeypatch, *words) == 0
    network = grnray.load("out")
    assert best(network, 4) == EDGES | {("Stimulus", "G0"): 1}
    assert "Stimulus" not in set(network.edges["target"])


def test_cells_tell_apart_two_regulators_with_one_mean_course():
    data, rng = population(snapshots=True), np.random.default_rng(0)
    for cells in data.obs.groupby("time").indices.values():
        data.X[cells, 4] = rng.permutation(data.X[cells, 1])
    confidence = infer(data, cells=True, method="fcm").edges.set_index(["regulator", "target"])
    assert confidence["confidence"]["G1", "G2"] > 0.5 > confidence["confidence"]["G4", "G2"]


def test_shuffled_pseudotime_is_said_to_be_so_and_claims_no_lag():
    data = population()
    data.obs[TIME] = np.random.default_rng(0).permutation(data.obs[TIME].to_numpy())
    network = infer(data, pseudotime=TIME, max_lag=3)
    assert any("order of the cells carries no information" in one for one in network.run["notes"])
    assert (network.edges["lag"] == 0).all()
    assert not network.edges["selected"].any()
    assert frozenset(next(iter(best(network)))) in set(map(frozenset, EDGES))
    with pytest.raises(grnray.InputError, match="no information"):
        infer(data, pseudotime=TIME, preset="paper")


def test_a_prior_counts_and_may_name_a_regulator_that_was_not_measured():
    data = population(genes=12)
    known = [*EDGES, ("G4", "G5"), *(("hidden", f"G{number}") for number in range(6, 12))]
    prior = pd.DataFrame(known, columns=["regulator", "target"])
    plain, informed = (
        infer(data, pseudotime=TIME, method="fcm", prior=one).edges.set_index(list(prior))
        for one in (None, prior)
    )
    assert informed["confidence"]["G4", "G5"] > 1.5 * plain["confidence"]["G4", "G5"]
    assert (informed["confidence"][list(EDGES)] > 0.5).all()
    assert ("hidden", "G6") in informed.index


def test_conditions_and_a_window_choose_the_cells():
    data = population(1200, snapshots=True)
    data.obs["genotype"] = ["wt", "mutant"] * 600
    chosen = {"conditions": ["wt"], "settings": {"data.window": (0, 70)}, "method": "fcm"}
    summary = infer(data, cells=True, **chosen).run["data"]
    assert summary["cells"] == len(data.obs.query("genotype == 'wt' and time <= 70"))


def test_beeline_is_fetched_and_swept(data, tmp_path, monkeypatch):
    monkeypatch.setenv("GRNRAY_CACHE", str(tmp_path / "cache"))
    (spec := tmp_path / "spec.toml").write_text('datasets = ["beeline-bf-1"]')
    grnray.sweep(spec, tmp_path / "out", data_from=str(data), serial=True, quiet=True)
    assert pd.read_table(tmp_path / "out" / "results.tsv")["aupr"][0] > 0.7


def in_batches(data, share):
    """The second batch, with this chance for each cell, has more of G0, G4 and G5."""
    second = np.random.default_rng(2).random(len(data)) < share
    data.X[np.ix_(second, [0, 4, 5])] += 1
    data.obs["batch"] = np.where(second, "b", "a")
    return data


@pytest.mark.parametrize("snapshots", [False, True])
def test_batches_whose_shares_drift_make_no_edge_and_no_course(snapshots):
    clean, how = population(snapshots=snapshots), {"cells": True, "method": "hscvfnt"}
    clean.X += 1  # or its zeros would pass for dropouts
    how |= {} if snapshots else {"pseudotime": TIME}
    data = in_batches(clean.copy(), 0.1 + 0.8 * clean.obs.iloc[:, 0].rank(pct=True))
    unlabelled = data.copy()
    del unlabelled.obs["batch"]
    wanted, corrected, ignored = (infer(one, **how) for one in (clean, data, unlabelled))

    def error(network):
        return (confidences(network) - confidences(wanted)).abs().max()

    assert error(corrected) < 0.1 and error(ignored) > 0.25
    assert np.ptp(corrected.study.observations.values[4]) < 0.2
    assert np.ptp(ignored.study.observations.values[4]) > 0.5


def test_batches_that_are_the_times_leave_the_course_as_it_is():
    data = population(snapshots=True)
    plain = grnray.read(data, cells=True)
    data.obs["batch"] = data.obs["time"] // 30
    batched = grnray.read(data, cells=True)
    np.testing.assert_array_equal(batched.values, plain.values)
    assert any("batches are not corrected" in note for note in batched.notes)


def test_validation_says_why_it_cannot_leave_cells_out(tmp_path):
    infer(population(), tmp_path / "out", pseudotime=TIME, method="hscvfnt")
    with pytest.raises(grnray.InputError, match=r"single cells.*each half of the cells"):
        grnray.validate(tmp_path / "out", serial=True)
