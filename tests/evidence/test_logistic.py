import numpy as np
import pytest

from grnray.dynamics.hubs import logistic
from grnray.evidence.logistic import Examples, fit_bounded, fit_pu_logistic
from grnray.evidence.regulons.reliability import reliability


@pytest.mark.parametrize(("coverage", "stray"), [(1, 0), (0.6, 0.01)])
def test_planted_weights_are_found_from_a_sample_of_the_unlisted_pairs(coverage, stray):
    rng = np.random.default_rng(0)
    evidence = rng.normal(size=(300_000, 2))
    log_odds = -4 + evidence @ [2, 0.5]
    listed = rng.random(len(evidence)) < stray + (coverage - stray) * logistic(log_odds)
    examples = Examples.drawn(evidence, listed, log_odds, rng)
    assert len(examples.listed) < len(listed) / 3
    found = fit_pu_logistic(examples, np.zeros(3), np.full(3, 5.0), coverage, stray).weights
    np.testing.assert_allclose(found, [-4, 2, 0.5], atol=0.1)


def test_it_takes_many_edges_to_refute_a_prior_and_a_clear_gain_to_confirm_it():
    copies = np.array([2.0, 4, 3, 6])
    assert reliability(3, copies, 2000) < 0.01
    assert 0.3 < reliability(3, copies, 5) < 0.5
    assert reliability(60, copies, 2000) > 0.99


def test_a_weight_that_would_leave_its_bounds_stays_on_them():
    rng = np.random.default_rng(0)
    evidence = rng.normal(size=(20_000, 3))
    listed = rng.random(len(evidence)) < logistic(evidence @ [2, -1, 0.5])
    examples, most = Examples(evidence, listed, np.ones(len(listed))), np.array([np.inf, 1, 5, 5])
    found = fit_bounded(examples, np.zeros(4), np.full(4, 5.0), most).weights
    assert found[1:3].tolist() == [1, 0] and 0.3 < found[3] < 0.5
