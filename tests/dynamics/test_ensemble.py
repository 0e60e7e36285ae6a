from itertools import combinations

import numpy as np
import pytest
from scipy.special import softmax

from grnray.dynamics.constants import MEMBERS
from grnray.dynamics.ensemble import (
    admit,
    best_of,
    describe,
    empty_ensemble,
    is_new,
    representatives,
    roulette,
    scrambled,
    shares,
)
from tests.dynamics import twins


@pytest.mark.parametrize("seed", range(5))
def test_an_ensemble_keeps_the_best_model_of_the_best_niches(seed):
    rng, ensemble, best = np.random.default_rng(seed), empty_ensemble(5, 2, 3), {}
    for score, niche in zip(rng.normal(size=80), rng.integers(0, 12, 80).tolist(), strict=True):
        admit(ensemble, np.full(2, niche), np.full(3, score), score, niche)
        best[niche] = max(score, best.get(niche, -np.inf))
        alive = np.isfinite(ensemble.score)
        held = dict(zip(ensemble.niche[alive], ensemble.score[alive], strict=True))
        assert held == {niche: best[niche] for niche in sorted(best, key=best.get)[-5:]}
        assert best_of(ensemble) == ensemble.score.argmax()
    assert (ensemble.niche == ensemble.structure.T).all()
    assert (ensemble.score == ensemble.weights.T).all()


def test_a_niche_is_a_set_of_regulators():
    regression = twins.regression()
    log_prior, niche, regulators = describe(regression, np.array([-3, 0, 3, 10, -1]))
    assert (log_prior, regulators) == (pytest.approx(regression.log_prior[[0, 3, 10]].sum()), 2)
    assert describe(regression, np.array([2, 1]))[1] == niche  # other lags and order, and no push
    assert describe(regression, np.array([0, 4]))[1] != niche


def test_sums_of_hashes_tell_sets_apart():
    hashes = [scrambled(number) for number in range(40)]
    sums = [sum(some) for size in range(4) for some in combinations(hashes, size)]
    assert len(set(sums)) == len(sums) and all(0 <= one < 2**52 for one in hashes)


def test_the_hash_table_acts_as_a_set():
    table, seen = np.full(31, -1), set()
    for key in (7 * np.random.default_rng(0).integers(0, 30, 200) ** 2).tolist():
        assert is_new(table, key) == (key not in seen)
        seen.add(key)


def test_models_count_by_their_evidence():
    score = np.array([-1e4, -np.inf, -1e4 + np.log(3)])
    np.testing.assert_allclose(shares(score, 0.6), softmax(0.6 * score))
    assert np.bincount(representatives(score)).tolist() == [MEMBERS / 4, 0, MEMBERS * 3 / 4]
    rng = np.random.default_rng(0)
    drawn = np.bincount([roulette(score, rng) for _ in range(2000)])
    np.testing.assert_allclose(drawn / 2000, softmax(0.6 * score), atol=0.03)
