"""Proposals against refitting."""

from collections import Counter

import numpy as np
import pytest

from grnray.dynamics.proposals import odds_of_adding, pick, propose
from tests.dynamics.posterior_twins import HELD, fit_held, posterior


@pytest.fixture(scope="module")
def fitted():
    return fit_held()


@pytest.mark.parametrize(("dropped", "power"), [(-1, 1.0), (3, 1.0), (0, 0.8)])
def test_the_odds_of_adding_equal_refitting(fitted, dropped, power):
    regression, kept = fitted[0], [column for column in HELD if column != dropped]
    free = ~np.isin(regression.source, regression.source[kept])
    odds, _, none = odds_of_adding(*fitted, dropped, power)
    expected = posterior(regression, kept, np.flatnonzero(free), power)
    np.testing.assert_allclose(np.r_[odds[free], none] / (odds.sum() + none), expected, rtol=2e-3)
    assert not odds[~free].any()


def test_pick_draws_in_proportion():
    rng, odds = np.random.default_rng(0), np.array([0, 3, 0, 1, 0], np.float32)
    drawn = Counter(pick(odds, 1.0, rng) for _ in range(3000))
    assert {at: n / 3000 for at, n in drawn.items()} == pytest.approx(
        {1: 0.6, 3: 0.2, -1: 0.2}, abs=0.03
    )
    assert pick(odds[:0], 0.0, rng) == pick(0 * odds, 0.0, rng) == -1


def test_a_proposal_is_a_change_and_never_reads_a_source_twice(fitted):
    source, rng = fitted[0].source, np.random.default_rng(0)
    proposals = {propose(*fitted, rng)[:2] for _ in range(300)}
    assert {dropped for dropped, _ in proposals} == {-1, *HELD}
    for dropped, added in proposals:
        inputs = [column for column in [*HELD, added] if column not in (dropped, -1)]
        assert added != dropped and len(set(source[inputs])) == len(inputs)
