"""Inclusion probabilities against refitting."""

import numpy as np
import pytest

from grnray.dynamics.inclusion import accumulate, empty_inclusion
from tests.dynamics import twins
from tests.dynamics.posterior_twins import HELD, fit_held, posterior


@pytest.fixture(scope="module")
def fitted():
    return fit_held()


def test_each_source_counts_given_the_others(fitted):
    regression, inclusion = fitted[0], empty_inclusion(fitted[0])
    accumulate(*fitted, 0.25, inclusion)
    for source in np.unique(regression.source):
        own = np.flatnonzero(regression.source == source)
        kept = [column for column in HELD if column not in own]
        *present, absent = 0.25 * posterior(regression, kept, own)
        weights = np.array([twins.slow_linear(regression, [*kept, j])[1][-1] for j in own])
        np.testing.assert_allclose(inclusion.present[own], present, rtol=2e-3)
        np.testing.assert_allclose(inclusion.effect[own], present * weights, rtol=2e-3, atol=1e-7)
        assert inclusion.absent[source] == pytest.approx(absent, rel=2e-3)


def test_overwhelming_evidence_does_not_overflow(fitted):
    regression, inclusion = fitted[0]._replace(samples=1e6), empty_inclusion(fitted[0])
    accumulate(regression, *fitted[1:], 1.0, inclusion)
    assert np.isfinite(inclusion).all() and (inclusion.absent[regression.source] > 0).all()
    assert np.bincount(regression.source, inclusion.present).max() == pytest.approx(1)
