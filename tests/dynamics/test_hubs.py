from itertools import product

import numpy as np
import pytest
from scipy.special import logit

from grnray.dynamics import hubs
from grnray.dynamics.constants import HUB_STRENGTHS, REGULATORS_PER_GENE


def table_of(log_factors):
    """From [target, regulator]."""
    return sum(map(hubs.likelihood, log_factors)).astype(float)


def test_the_odds_of_an_edge_equal_enumeration():
    log_factors = np.array([3.0, -2.0, 0.5, 6.0])  # of one regulator on four targets
    prior = hubs.normalised(-((hubs.grid(1) + 3) ** 2) / 8)
    posterior = hubs.normalised(table_of(log_factors[:, None]) + np.log(prior))
    edges, chance = np.array(list(product([0, 1], repeat=4))), hubs.logistic(hubs.grid(1))
    count = edges.sum(axis=1, keepdims=True)
    joint = np.exp(edges @ log_factors) * (chance**count * (1 - chance) ** (4 - count) @ prior)
    ours = hubs.Hubs(posterior, 2.0, hubs.grid(1)).edge_odds(np.zeros(4, int), log_factors)
    np.testing.assert_allclose(ours, logit(joint @ edges / joint.sum()), atol=1e-5)


def test_hubs_are_believed_only_where_the_edges_gather():
    spread = np.eye(50) + np.roll(np.eye(50), 1, axis=0)
    gathered = np.tile(np.eye(50)[:4] + np.eye(50)[1:5], (13, 1))[:50]
    even, uneven = (hubs.Hubs.estimate(table_of(20 * e - 8), "auto") for e in (spread, gathered))
    assert even.strength == HUB_STRENGTHS[0] and uneven.strength >= 2
    assert uneven.log_odds()[:5].min() > uneven.log_odds()[5:].max() + 2


@pytest.mark.parametrize("strength", ["auto", 0.0, 1.0])
def test_without_evidence_a_gene_expects_about_two_regulators(strength):
    log_odds = hubs.Hubs.estimate(table_of(np.zeros((30, 200))), strength).log_odds()
    assert hubs.logistic(log_odds).sum() == pytest.approx(REGULATORS_PER_GENE, rel=0.2)


def test_weak_evidence_that_all_regulators_share_is_not_counted_for_each():
    odds = np.full(40, hubs.logit(0.5 / 40))
    table = 400 * hubs.with_counts(np.full(40, 0.5), odds).astype(float)
    free, held = hubs.Hubs.estimate(table[:, :-2], "auto"), hubs.Hubs.from_counts(table, "auto")
    assert hubs.logistic(free.log_odds()).sum() > 3
    assert hubs.logistic(held.log_odds()).sum() < 0.5 * np.exp(0.5) * 1.3


def test_clear_edges_set_the_density_whatever_it_was():
    edges = np.random.default_rng(0).random((200, 40)) < 0.06
    odds = np.full(40, hubs.logit(0.1 / 40))
    table = sum(hubs.with_counts(30 * one - 15, odds) for one in edges).astype(float)
    found = hubs.logistic(hubs.Hubs.from_counts(table, "auto").log_odds())
    assert found.sum() == pytest.approx(edges.sum(axis=1).mean(), rel=0.1)
