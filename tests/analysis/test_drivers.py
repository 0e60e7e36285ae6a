"""Drivers of made-up responses, whose regulons and timing are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import false_discovery_control

from grnray.analysis import enrichment
from grnray.analysis.drivers import _q_values
from grnray.analysis.timing import timing_of
from grnray.errors import InputError
from tests.report.networks import make_cascade, make_network

TIMES = 10.0 * np.arange(8)
EARLY, LATE = np.array([0, 2, 4, 3, 1, 0, 0, 0]), np.array([0, 0, 0, 0, -1, -3, -4, -4])
RHYTHM = 3 * np.sin(TIMES / 8)
CONDITIONS = ["drug", "drug", "mock", "mock", "mutant", "mutant"]


def planted(mock_is_control=True):
    """G1 to G12 have ten targets each, and flat mRNA. G13 shares nine of G1's.

    The drug starts G1 and stops G2, which represses half of its targets. G3 has a rhythm in every
    condition. The mutant has the drug too, and lacks G2's response.
    """
    network = make_network(140, regulators=14, series=6)
    values = np.random.default_rng(1).normal(8, 0.3, (140, 6, 8))
    signs = np.ones(129, int)
    signs[15:20] = -1
    values[20:30, [0, 1, 4, 5]] += EARLY
    values[30:40, :2] += signs[10:20, None, None] * LATE
    values[40:50] += RHYTHM
    regulators, targets = np.r_[np.arange(120) // 10, [12] * 9], np.r_[20:140, 20:29]
    observations = replace(
        network.study.observations,
        values=values.reshape(140, -1),
        condition=np.arange(6) // 2,
        treated=np.array([name != "mock" or not mock_is_control for name in CONDITIONS]),
        prior=np.column_stack([regulators, targets, np.ones(129, int)]),
        prior_sign=signs,
        log_scale=np.array(True),
    )
    series = [
        {"name": a, "condition": b} for a, b in zip(network.study.runs, CONDITIONS, strict=True)
    ]
    study = replace(network.study, observations=observations, summary={"series": series})
    return replace(network, study=study)


def observed(network, **changes):
    observations = replace(network.study.observations, **changes)
    return replace(network, study=replace(network.study, observations=observations))


def called(table):
    return set(table.regulator[table.q < 0.05])


def test_planted_drivers_come_with_direction_and_timing():
    table = planted().drivers(condition="drug")
    assert called(table) == {"G1", "G2", "G13"} and table.score.is_monotonic_decreasing
    rows = table.set_index("regulator").loc[["G1", "G2"]]
    assert rows[["direction", "shape", "targets", "alike", "against"]].to_numpy().tolist() == [
        ["up", "transient", 10, ["G13"], "mock"],
        ["down", "sustained", 10, [], "mock"],
    ]
    assert rows.onset.tolist() == pytest.approx([10, 45], abs=1)
    assert rows.peak["G1"] == 20 and rows.change.tolist() == pytest.approx([4, -4], abs=0.4)
    assert ((rows.onset_low < rows.onset) & (rows.onset < rows.onset_high)).all()
    assert "1 other regulator" in " ".join(table.attrs["notes"])


def test_a_rhythm_drives_unless_the_controls_share_it():
    assert "G3" in called(planted(mock_is_control=False).drivers(condition="drug"))
    assert called(planted().drivers(condition="mock")) == {"G3"}


def test_each_regulator_stands_with_its_strongest_condition():
    table = planted().drivers()
    assert table.regulator.is_unique and set(table.condition) == {"drug", "mutant"}
    assert table.set_index("regulator").condition["G2"] == "drug"


def test_against_leaves_what_differs():
    table = planted().drivers(condition="Mutant", against="drug")
    assert called(table) == {"G2"} and table.direction[0] == "up"


def test_courses_are_the_targets_mean_with_its_error():
    courses = planted().driver_courses().query("regulator == 'G2'")
    assert set(courses.condition) == set(CONDITIONS)
    drug = courses.query("condition == 'drug'")
    np.testing.assert_array_equal(drug.time, TIMES)
    np.testing.assert_allclose(drug.change, LATE, atol=0.4)
    assert drug.error[1:].mean() == pytest.approx(0.3 * np.sqrt(2 / 10), rel=0.35)


def test_shuffled_priors_have_uniform_p_values():
    network, scores = planted(), []
    for seed in range(15):
        prior = network.study.observations.prior[:120].copy()
        prior[:, 1] = np.random.default_rng(seed).permutation(prior[:, 1])
        shuffled = observed(network, prior=prior, prior_sign=None)
        scores += shuffled.drivers(condition="drug").score.tolist()
    p = 10.0 ** -np.array(scores)
    assert 0.4 < p.mean() < 0.65 and (p < 0.05).mean() < 0.07 and p.min() > 1e-3


def test_a_doubted_prior_raises_every_q():
    network = planted()
    trusted = network.drivers().q
    network.run["estimates"]["dynamics"] = {"prior": {"reliability": 0.1}}
    np.testing.assert_allclose(network.drivers().q, np.minimum(10 * trusted, 1))


def test_the_order_of_the_genes_does_not_matter():
    network = planted()
    regulons = enrichment.Regulons.of(network)
    responses, order = network.study.observations.values[:, :8], np.arange(140)[::-1]
    turned = regulons._replace(
        signs=regulons.signs[:, order], background=139 - regulons.background[::-1]
    )
    first, second = (
        enrichment.log_p_values(one, enrichment.standardised(values, one.background), 0)
        for one, values in ((regulons, responses), (turned, responses[order]))
    )
    np.testing.assert_allclose(first, second, rtol=1e-4)


@pytest.mark.parametrize(
    ("confidence", "preset", "q"),
    [(0.99, "default", 0.01), (0.3, "default", 0.7), (0.99, "paper", 1)],
)
def test_without_a_prior_a_driver_is_no_surer_than_its_edges(confidence, preset, q):
    network = planted()
    regulator, target, _ = network.study.observations.prior[:120].T
    genes = np.array(network.study.genes)
    edges = network.edges[:120].assign(
        regulator=genes[regulator], target=genes[target], confidence=confidence, sign=1
    )
    network = observed(replace(network, edges=edges), prior=np.empty((0, 3), int), prior_sign=None)
    network.run["settings"]["preset"] = preset
    table = network.drivers(condition="drug")
    assert table.loc[0, ["regulator", "evidence"]].tolist() == ["G1", "inferred"]
    assert table.q[0] == pytest.approx(q) and "Without a prior" in table.attrs["notes"][0]
    nothing = replace(network, edges=edges[:0])
    assert nothing.drivers().empty and nothing.driver_courses().empty


def test_no_response_is_no_driver():
    table = observed(planted(), values=np.ones((140, 48))).drivers()
    assert (table.q == 1).all() and (table.score == 0).all()


@pytest.mark.parametrize(
    ("course", "expected"),
    [
        ([0, 1, 3, 4, 4, 4, 4, 4], (1, 15, 30, "sustained")),
        ([0, -4, -2, 0, 1, 0, 0, 0], (-1, 5, 10, "transient")),
        ([0, -2, -4, -1, 0, -4, -2, 1], (1, 0, 0, "cyclic")),
        ([0, 1, 4, 1, 0, 5, 1, 0], (1, 40 / 3, 20, "cyclic")),
    ],
)
def test_timing_is_that_of_the_first_wave(course, expected):
    assert timing_of(TIMES, np.array(course, float)) == pytest.approx(expected)


def test_a_comparison_without_an_answer_is_explained():
    network = planted()
    with pytest.raises(InputError, match="conditions are 'drug', 'mock', 'mutant'"):
        network.drivers(condition="heat")
    with pytest.raises(InputError, match="other than 'drug'"):
        network.drivers(condition="drug", against="drug")
    later = observed(network, times=network.study.observations.times + 100 * (np.arange(48) < 16))
    with pytest.raises(InputError, match="no stretch of time"):
        later.drivers(condition="mutant", against="drug")


def test_a_regulon_that_stands_still_while_half_of_the_genes_move_is_no_driver():
    table = make_cascade().drivers(condition="wt")
    assert sorted(table.loc[table["q"] < 0.05, "regulator"]) == ["G1", "G2", "G3"]


@pytest.mark.parametrize("seed", range(3))
def test_q_values_are_those_of_scipy(seed):
    p = np.random.default_rng(seed).choice(np.geomspace(1e-6, 1, 30), 50)
    np.testing.assert_allclose(_q_values(p), false_discovery_control(p))
