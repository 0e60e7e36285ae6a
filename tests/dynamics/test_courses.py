"""Regulators that a whole map computes from their targets."""

from functools import cache

import numpy as np
import pytest

from grnray.data.records import gathered
from grnray.dynamics.courses import Beliefs, Courses, Messages
from grnray.dynamics.features import SOURCE_SHIFT, columns
from grnray.dynamics.kalman import whiten
from grnray.methods import row
from tests.dynamics import twins
from tests.dynamics.fit.experiments import best_pairs, expression, infer


def unheard():
    none = Messages.none(len(twins.model().step))
    return Courses(twins.model(), none.sent, none)


def fitted(gene):
    start = twins.start(gene)
    span = twins.model().output_range(start.target)
    return (
        start,
        span,
        row.fit_row(start.regression, span, start.seed, np.array(start.seed_weights)),
    )


def sent_by(gene):
    start, _, fit = fitted(gene)
    return unheard().messages(start, fit)


@pytest.mark.parametrize("gene", [5, 12, 20])
def test_a_message_holds_the_gradient_and_the_row_sums_of_the_curvature(gene):
    (start, _, fit), sent, features = fitted(gene), sent_by(gene).sent, twins.model().features
    noise, weight = start.regression.noise, start.regression.samples / fit.rss
    assert len(sent.key) > 0
    for source, (precision, potential) in zip(*sent, strict=True):
        (term,) = np.flatnonzero(start.codes[start.seed] >> SOURCE_SHIFT == source)

        def column(course, source=source, term=term):
            signal = features.signal.copy()
            signal[source] = course
            signal.flags.writeable = False
            return columns(features._replace(signal=signal), start.codes[start.seed[[term]]])[0]

        slope = fit.weights[1 + term] * fit.slope
        jacobian = twins.finite_differences(column, features.signal[source]) * slope
        white, alone = jacobian.copy(), jacobian.copy()
        whiten(noise, white)
        whiten(noise._replace(factors=noise.factors[:0]), alone)
        np.testing.assert_allclose(potential, weight * white @ fit.white[-1], atol=1e-3, rtol=1e-4)
        sums = weight * np.abs(alone @ alone.sum(axis=0))
        np.testing.assert_allclose(precision, sums, atol=1e-3, rtol=1e-4)


def test_a_target_reads_what_the_others_sent_and_nothing_of_its_own():
    messages, model = {gene: sent_by(gene) for gene in (2, 5, 20)}, twins.model()
    everything = gathered(messages.values())
    courses = Courses(model, everything.sent.pooled(), everything)
    for gene in messages:
        others = gathered(one for sender, one in messages.items() if sender != gene)
        expected = Courses(model, others.sent.pooled(), others).read_by(gene).features.signal
        read = courses.read_by(gene)
        np.testing.assert_allclose(read.features.signal, expected, atol=1e-5)
        assert np.abs(expected - model.features.signal).max() > 0.01
        assert (read.starts.variance > model.starts.variance).any()


@cache
def noisy_protein():
    """A drives eight genes through a protein that has noise of its own, and is not measured."""
    rng = np.random.default_rng(0)
    level = np.zeros((6, 30, 12))
    for t in range(1, 30):
        protein = level[:, t - 1, :1] + rng.normal(0, 0.12, (6, 1))
        level[:, t] = 0.5 * level[:, t - 1] + rng.normal(0, 0.2, (6, 12))
        level[:, t, 4:] = 0.3 * level[:, t - 1, 4:] + 0.7 * protein
    level += rng.normal(0, 0.07, level.shape)
    return expression(100 * np.exp(level[:, 5:]), genes=tuple("ABCDEFGHIJKL"))


@pytest.mark.parametrize("off", [{"computed": False}, {"epochs": 1}])
def test_computed_regulators_explain_what_their_targets_share(off):
    delay = {"dynamics": {"lags": [1], "protein_time": 0, "lag_offset": 0}}
    whole, rows = (infer(noisy_protein(), delay | {"fcm": one}, method="fcm") for one in ({}, off))
    assert best_pairs(whole, 8) == {("A", target) for target in "EFGHIJKL"}
    gain = whole.methods["fcm"].evidence - rows.methods["fcm"].evidence
    assert gain[4:].min() > 5


@pytest.mark.parametrize("messages", [0, 5, 1000])
def test_pooling_sums_the_messages_of_each_key(messages):
    rng = np.random.default_rng(messages)
    key, moments = rng.integers(0, 300, messages), rng.random((messages, 2, 3), np.float32)
    pooled, wanted = Beliefs(key, moments).pooled(), np.zeros((300, 2, 3))
    np.add.at(wanted, key, moments)
    assert pooled.key.tolist() == sorted(set(key))
    np.testing.assert_allclose(pooled.moments, wanted[pooled.key], rtol=1e-5)
