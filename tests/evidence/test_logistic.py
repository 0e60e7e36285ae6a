import numpy as np
import pytest

from grnray.dynamics.hubs import logistic
from grnray.evidence.logistic import Examples, weigh
from grnray.evidence.regulons.reliability import reliability, true_share


@pytest.mark.parametrize(("coverage", "stray"), [(1, 0), (0.6, 0.01)])
def test_planted_weights_are_found_from_a_sample_of_the_unlisted_pairs(coverage, stray):
    rng = np.random.default_rng(0)
    evidence = rng.normal(size=(300_000, 2))
    log_odds = -4 + evidence @ [2, 0.5]
    listed = rng.random(len(evidence)) < stray + (coverage - stray) * logistic(log_odds)
    examples = Examples.drawn(evidence, listed, log_odds, rng)
    assert len(examples.listed) < len(listed) / 3
    found = weigh(examples, np.zeros(3), np.full(3, 5.0), coverage, stray).weights
    np.testing.assert_allclose(found, [-4, 2, 0.5], atol=0.1)


def test_it_takes_many_edges_to_refute_a_prior_and_a_clear_gain_to_confirm_it():
    copies = np.array([2.0, 4, 3, 6])
    assert reliability(3, copies, 2000) < 0.01
    assert 0.3 < reliability(3, copies, 5) < 0.5
    assert reliability(60, copies, 2000) > 0.99


def test_the_share_of_true_edges_and_its_rise_with_the_weight_are_found():
    rng = np.random.default_rng(0)
    grades = rng.normal(size=20_000)
    true = rng.random(len(grades)) < logistic(-1 + 1.2 * grades)
    exceeds = true | (rng.random(len(grades)) < 0.5)
    np.testing.assert_allclose(true_share(exceeds, grades), [-1, 1.2], atol=0.2)
