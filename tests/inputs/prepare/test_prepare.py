import json

import numpy as np
import pandas as pd
import pytest

from grnray.errors import InputError
from grnray.inputs.prepare import prepare
from grnray.inputs.readers.read import read
from grnray.settings.data import DataSettings
from tests.inputs.readers import experiment
from tests.inputs.readers.experiment import SAVED, SHEET, write


def genome(count=300):
    """Linear levels over orders of magnitude, in the samples of `SHEET`."""
    random = np.random.default_rng(0)
    values = random.lognormal(5, 1.8, (count, 1)) * random.lognormal(0, 0.15, (count, len(SHEET)))
    return pd.DataFrame(values, [f"g{n}" for n in range(count)], list(SHEET["sample"]))


def study_of(frame, samples=None, evidence=None, **settings):
    return prepare(read(frame, samples), DataSettings(**settings), **(evidence or {}))


def test_runs_conditions_and_controls():
    sheet = SHEET.assign(time=[*SHEET["time"][:14], None, None])
    study = study_of(experiment.genes_in_rows(), sheet, controls="WT")
    found = study.observations
    assert found.starts.tolist() == [0, 4, 8, 12, 14, 15, 16]
    assert found.condition.tolist() == [0, 0, 1, 1, 2, 3]
    assert found.treated.tolist() == [True, True, False, False, False, False]
    np.testing.assert_array_equal(found.values, experiment.VALUES)
    np.testing.assert_array_equal(found.times, sheet["time"])
    assert json.loads(json.dumps(study.summary))["missing"] == 1
    assert study_of(experiment.genes_in_rows(), sheet, conditions="mut").runs == (
        "mut r1",
        "mut r2",
    )
    assert len(study_of(experiment.genes_in_rows(), sheet, conditions="mut,steady").runs) == 4


def test_a_window_keeps_its_ends():
    found = study_of(genome(20), conditions="wt r1", window=(7.5, 120)).observations
    assert found.times.tolist() == [7.5, 30, 120]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"conditions": "wild"}, "--conditions names 'wild'.*'mut', 'wt'"),
        ({"controls": "none"}, "--controls"),
        ({"window": (100, 200)}, "No series"),
        ({"min_level": 1e9}, "20 too low"),
    ],
)
def test_settings_that_leave_nothing(settings, message):
    with pytest.raises(InputError, match=message):
        study_of(genome(20), **settings)


@pytest.mark.parametrize(
    ("change", "scale"),
    [
        (lambda x: x, "linear"),
        (lambda x: x / x.max().max() * 12, "linear"),
        (lambda x: x - 10, "linear"),
        (lambda x: x.round(), "counts"),
        (lambda x: np.log2(x + 1), "log"),
        (lambda x: np.log10(x + 100), "log"),
        (lambda x: np.log2(x / 20), "log"),
        (lambda x: np.log2(x.div(x.iloc[:, 0], axis=0)), "log"),
    ],
)
def test_the_scale_is_told_from_the_values(change, scale):
    frame = change(genome())
    study = study_of(frame)
    values = study.observations.values
    assert (study.summary["scale"], study.observations.log_scale) == (scale, scale == "log")
    if scale == "log":
        np.testing.assert_array_equal(values, frame)
    else:
        assert values.min() >= 0


def test_log_ratios_cannot_be_declared_linear():
    with pytest.raises(InputError, match="--scale log"):
        study_of(np.log2(genome() / 150), scale="linear")


def test_counts_lose_their_depth_even_if_one_gene_takes_over():
    levels = (genome() + 50).round()
    depth = np.tile([1, 5, 2, 10], 4)
    counts = levels * depth
    counts.iloc[0, 5] *= 100_000
    ratios = study_of(counts).observations.values[1:] / levels.to_numpy()[1:]
    np.testing.assert_allclose(ratios, ratios.mean(), rtol=0.05)


def test_an_empty_library_costs_only_its_point():
    counts = genome().round()
    counts["mut_30_r1"] = 0
    found = study_of(counts).observations
    assert found.times[:4].tolist() == [0, 7.5, 120, 0]
    assert np.isfinite(found.values).all()


def test_what_is_kept_depends_on_neither_unit_nor_order():
    frame = genome()
    frame.loc["g0"], frame.loc["g1"], frame.loc["g2"] = 3.5, np.nan, frame.loc["g2"] * 1e-6
    frame.loc["g3"] = 500 * np.tile([1, 4, 16, 2], 4)
    frame.loc["g4"] = 500 * np.repeat([1, 30, 30, 1], 4)  # differs, but not over time
    study = study_of(frame, top_genes=20)
    aside = study.summary["set_aside"]
    assert (aside["flat"], aside["with fewer than two values"]) == (["g0"], ["g1"])
    assert "g2" in aside["too low"]
    assert len(study.genes) == 20
    assert "g3" in study.genes
    assert "g4" not in study.genes
    for unit in (1e-9, 1e-4, 1234.5):
        other = study_of(frame[::-1] * unit, top_genes=20)
        assert other.genes == study.genes[::-1]
        assert other.summary["set_aside"]["too low"] == aside["too low"][::-1]


def test_listed_regulators_stay_beside_the_top_genes():
    top = study_of(genome(), top_genes=5).genes
    quiet = next(gene for gene in study_of(genome()).genes if gene not in top)
    study = study_of(genome(), evidence={"regulators": [quiet]}, top_genes=5)
    assert set(study.genes) == {quiet, *top}


def test_a_map_arrives_to_the_last_bit(tmp_path):
    values = np.random.default_rng(0).random((10, 80))
    values[1:, 0], values[:, 1] = 0.5, values[:, 1] * 1e-9
    frame = pd.DataFrame(values).add_prefix("n").rename_axis("Time")
    found = prepare(read(write(tmp_path, frame.to_csv(sep="\t"))), DataSettings()).observations
    np.testing.assert_array_equal(found.values, values.T)


def test_regulators_need_not_be_targets():
    roles = {"regulators": ["G5", "g1", "lexA"], "targets": ["g1", "g2"]}
    study = study_of(genome(20), evidence=roles)
    assert study.genes == ("g1", "g2", "g5")
    assert study.observations.regulators.tolist() == [0, 2]
    assert study.observations.targets.tolist() == [0, 1]
    assert "--regulators: 2 of 3 names matched; not 'lexA'." in study.notes


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"regulators": ["lexA"]}, "No name in --regulators.*kinds of identifier"),
        ({"targets": ["g1.2"]}, "No name in --targets.*version"),
        ({"prior": [("x", "y")]}, "No name in --prior"),
        ({"regulators": ["g1"], "targets": ["g1"]}, "No pair"),
    ],
)
def test_lists_that_match_nothing(evidence, message):
    with pytest.raises(InputError, match=message):
        study_of(genome(20), evidence=evidence)


def test_a_prior_is_numbered_among_the_kept_genes():
    frame = genome(20)
    frame.loc["g0"] = 1.5
    prior = [("g2", "g1", 1), ("g1", "g3", 0), ("g0", "g1", 1), ("g2", "g2", 1), ("x", "g1", 1)]
    found = study_of(frame, evidence={"prior": prior}).observations
    assert found.prior.tolist() == [[0, 2, 0], [1, 0, 1]]


def knockouts_of(frame, names):
    table = pd.DataFrame([frame.mean(axis=1)] * len(names))
    for row, name in enumerate(names):
        table.iloc[row, [gene in name.lower().split("_") for gene in frame.index]] = 0
    return table.set_axis(pd.Index(names, name="knockout")).reset_index()


@pytest.mark.parametrize("way", SAVED)
def test_named_knockouts_read_alike_however_they_are_saved(tmp_path, way):
    frame = genome(6)
    table = knockouts_of(frame, ["g4", "G1_KO", "WT", "unmeasured"]).drop(columns="g5")
    path = write(tmp_path, SAVED[way](table))
    found = study_of(frame, evidence={"knockouts": path}).observations
    assert found.altered.tolist() == [[4, 4, -1], [5, 1, -1]]
    np.testing.assert_array_equal(found.values[:5, 16:], table.iloc[:3, 1:].T)
    assert np.isnan(found.values[5, 16:]).all()


@pytest.mark.parametrize("counts", [False, True])
def test_knockouts_are_brought_to_the_scale_of_the_series(counts):
    frame = (genome(60) + 100).round(0 if counts else 2)
    table = knockouts_of(frame, ["g0", "g1"]).set_index("knockout") * 1000
    values = study_of(frame, evidence={"knockouts": table}).observations.values
    np.testing.assert_allclose(values[2:, 16], values[2:, :16].mean(1), rtol=0.02)


def test_unnamed_knockouts_must_follow_the_columns():
    frame = genome(6)
    table = knockouts_of(frame, list(frame.index)).drop(columns="knockout")
    assert study_of(frame, evidence={"knockouts": table}).observations.altered[-1, 1] == 5
    for wrong in (table[:4], table[table.columns[::-1]]):
        with pytest.raises(InputError, match="Name each row's gene"):
            study_of(frame, evidence={"knockouts": wrong})
