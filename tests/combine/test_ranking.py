from typing import NamedTuple

import numpy as np
import pytest

import grnray
from grnray.combine.calibration import Curve
from grnray.combine.ranking import method_shares, shown_sign
from grnray.combine.sources import SOURCES
from grnray.data.arrays import Array
from grnray.data.column import Column
from grnray.data.study import Observations
from grnray.dynamics.hubs import logit, usual_odds
from grnray.evidence.source import Source
from tests.dynamics.fit.experiments import GENES, confidences, infer, planted, usual


class Favourite(NamedTuple):
    source: Array


class Hunch(Source):
    """A whole source, as small as one can be: the third gene represses all others."""

    name = "hunch"

    def fit(self, given, runner):
        return Favourite(np.array([2]))

    @staticmethod
    def column(observations: Observations, fit: Favourite, settings, genes) -> Column:
        each = np.ones((len(genes), 1), np.int8)
        return Column(fit.source, 30.0 * each, np.zeros(len(genes)), -each)


def test_a_new_source_takes_one_entry_and_gets_a_column_and_a_weight():
    SOURCES.append(Hunch())
    try:
        network = infer(planted(), method="hscvfnt")
    finally:
        SOURCES.pop()
    its = network.edges[network.edges["regulator"] == GENES[2]]
    assert its["selected"].all() and (its["evidence_hunch"] == 30).all()
    assert its["sign"].eq(-1).all() and network.edges["evidence_hunch"].sum() == 30 * len(its)
    assert network.run["estimates"]["weights"] == {"hscvfnt": 1, "hunch": 1}


def test_the_evidence_columns_add_up_to_the_log_odds():
    edges = usual().edges.query("1e-9 < confidence < 1 - 1e-9")
    assert list(edges.filter(like="evidence_")) == ["evidence_hscvfnt", "evidence_fcm"]
    total = usual_odds(len(GENES)) + edges.filter(like="evidence_").sum(axis=1)
    np.testing.assert_allclose(total, logit(edges["confidence"].to_numpy()), atol=2e-3)
    assert sum(usual().run["estimates"]["weights"].values()) == pytest.approx(1)


def test_max_edges_keeps_the_head_of_the_ranking():
    few = grnray.infer(planted(), max_edges=5, serial=True, quiet=True)
    assert confidences(few).equals(confidences(usual()).head(5))


def test_each_target_follows_the_better_method_or_else_the_other_targets():
    np.testing.assert_allclose(
        method_shares(np.array([[0, 40, 40], [0, 0, 0]]))[0], [0.75, 1, 1], atol=1e-6
    )
    np.testing.assert_allclose(method_shares(np.array([[40, 0], [0, 40]]))[0], [1, 0], atol=1e-6)


def test_a_method_that_is_ruled_out_has_no_share():
    assert method_shares(np.array([[-np.inf], [-50]])).ravel().tolist() == [0, 1]


def test_calibration_never_raises_an_edge():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(0, 20, 1000)
    for intercept, slope, ceiling in rng.uniform([-8, 0.1, 0.5], [2, 1.5, 1], (50, 3)):
        assert (Curve(intercept, slope, ceiling).of(log_odds) <= log_odds + 1e-9).all()


@pytest.mark.parametrize(
    ("votes", "sign"),
    [
        ([(-2, 1)], 1),
        ([(0.5, 1), (6, 0)], 0),
        ([(4, 1), (9, 0)], 1),
        ([(1, 1), (5, -1)], -1),
        ([(9, 0), (0, 0)], 0),
    ],
)
def test_a_sign_comes_from_the_strongest_source_that_shows_one(votes, sign):
    assert shown_sign([(np.array([term]), np.array([one])) for term, one in votes]) == [sign]
