import numpy as np

from grnray.combine.constants import TOP
from grnray.combine.working import in_top, working_shares
from grnray.dynamics.hubs import logistic


def test_the_share_of_working_edges_and_its_rise_with_the_weight_are_found():
    rng = np.random.default_rng(0)
    grades = rng.normal(size=20_000)
    true = rng.random(len(grades)) < logistic(-1 + 1.2 * grades)
    exceeds = true | (rng.random(len(grades)) < TOP)
    (log_odds,), slope = working_shares(np.zeros(len(grades), int), exceeds, grades, 1)
    np.testing.assert_allclose([log_odds, slope], [-1, 1.2], atol=0.2)


def test_a_large_regulon_has_its_own_share_and_a_tiny_one_that_of_the_others():
    rng = np.random.default_rng(0)
    regulon = np.repeat(np.arange(22), [*[400] * 21, 2])
    shares = np.r_[np.full(20, 0.1), 0.8, 1]
    exceeds = rng.random(len(regulon)) < TOP + (1 - TOP) * shares[regulon]
    found = logistic(working_shares(regulon, exceeds, np.zeros(len(regulon)), 22)[0])
    assert found[:20].max() < 0.2 and found[20] > 0.7 and found[21] < 0.35


def test_idle_listings_of_much_listed_genes_reach_the_top_only_by_chance():
    rng = np.random.default_rng(0)
    propensity = rng.lognormal(size=20_000)
    listed = rng.random((20_000, 3)) < 0.01 * propensity[:, None]
    support = np.log(propensity)[:, None] + rng.normal(size=listed.shape)
    assert abs(in_top(support, listed, propensity)[listed].mean() - TOP) < 0.05
