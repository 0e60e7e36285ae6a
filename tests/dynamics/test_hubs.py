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
