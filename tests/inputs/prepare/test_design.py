"""Strains, batches, offsets and counting noise."""

from dataclasses import replace

import numpy as np
import pytest

import grnray
from grnray.inputs.prepare import prepare
from grnray.settings.data import DataSettings
from tests.dynamics.fit.experiments import (
    PAIRS,
    best_pairs,
    confidences,
    courses,
    estimates,
    expression,
    infer,
    planted,
)


def by_series(data, labels):
    return tuple(label for label, one in zip(labels, data.series, strict=True) for _ in one.samples)


def test_a_strain_may_lack_several_genes_and_overexpress_others():
    data = planted(series=3)
    data = replace(
        data,
        knockouts=by_series(data, [(), ("A", "c", "unknown"), ()]),
        overexpressed=by_series(data, [(), (), ("B",)]),
    )
    study = prepare(data, DataSettings())
    assert study.observations.altered.tolist() == [[1, 0, -1], [1, 2, -1], [2, 1, 1]]
    assert study.observations.forced(np.array([0, 1]))[:, ::16].tolist() == [[0, -1, 0], [0, 0, 1]]
    assert any("not among the genes in use: 'unknown'" in note for note in study.notes)


def test_a_deleted_genes_readings_say_nothing_of_its_regulators():
    values = courses(series=4)
    values[1:, :, 4] = np.roll(values[1:, :, 3], 1, axis=1)  # E's probe picks up D's trail
    data = expression(values)
    declared = replace(data, knockouts=by_series(data, [(), ("E",), ("E",), ("E",)]))
    assert confidences(infer(data))["D", "E"] > 0.5 > confidences(infer(declared))["D", "E"]


def test_batch_offsets_are_taken_out_where_replicates_show_them():
    rng = np.random.default_rng(0)
    clean = np.log(courses(series=1)).repeat(3, axis=0) + rng.normal(0, 0.01, (3, 16, 8))
    batch = (np.arange(3)[:, None] + np.arange(16) // 4) % 3
    data = expression(clean + rng.normal(size=(3, 8))[batch], conditions=["wt"] * 3)
    data = replace(data, batches=tuple(map(str, batch.ravel())))
    left = prepare(data, DataSettings(scale="log")).observations.values - clean.reshape(-1, 8).T
    assert left.std(axis=1).max() < 0.01


def test_offsets_between_series_are_found_and_bring_no_edges():
    shifts = np.random.default_rng(0).normal(0, 0.4, (6, 1, 1)) * np.linspace(0.5, 1.5, 8)
    shifts = shifts + np.random.default_rng(1).normal(0, 0.3, (6, 1, 8))
    network = infer(expression(np.log(courses()) + shifts), scale="log")
    assert estimates(network)["offsets"] > 0 and best_pairs(network) == PAIRS


def test_each_count_gets_the_variance_of_a_negative_binomial():
    rng = np.random.default_rng(0)
    mean = np.broadcast_to(np.geomspace(8, 5000, 200), (4, 6, 200))
    counts = rng.poisson(rng.gamma(25, mean / 25)).astype(float)
    data = expression(counts, conditions=["wt"] * 4, genes=[f"g{n}" for n in range(200)])
    seen = prepare(data, DataSettings(min_level=0)).observations
    assert seen.variance.mean(axis=1) == pytest.approx(1 / mean[0, 0] + 0.04, rel=0.35)


def test_the_simulator_hides_activities_and_writes_a_prior(tmp_path):
    made = grnray.simulate(genes=40, regulators=4, hidden=0.5, known=0.5, measurement_noise=0)
    flat = np.array(made.genes)[np.ptp(made.values, axis=(0, 1)) == 0]
    assert len(flat) == 2 and set(flat) <= set(made.truth["regulator"]) - set(made.truth["target"])
    assert len(made.prior.merge(made.truth, on=["regulator", "target"])) == round(
        len(made.truth) / 2
    )
    made.write(tmp_path)
    assert (tmp_path / "prior.tsv").read_text().count("\n") == len(made.prior) + 1


def test_a_stress_that_two_strains_share_is_a_treatment(data):
    wild, names = (
        data / "wild",
        ["SPBC2F12.09c", "SPBC29B5.01", "SPAC22F3.02", "SPBC1105.14", "SPAC3H1.11"],
    )
    options = {"samples": wild / "fission_sample_info.csv", "top_genes": 60, "method": "hscvfnt"}
    network = infer(wild / "fission_counts_raw.csv", regulators=names, **options)
    assert estimates(network)["treatment"]
