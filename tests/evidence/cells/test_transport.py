import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import grnray
from grnray.data.cells import CellLevels, Step
from grnray.evidence.cells import effects, transport
from grnray.evidence.cells.constants import RIDGE
from grnray.evidence.cells.source import fit_effects
from grnray.inputs.cells import steps as windows
from grnray.inputs.cells.constants import BATCH
from grnray.inputs.cells.observe import matched_cells
from grnray.runtime.serial import SerialRunner
from tests.inputs.cells.population import population


def test_a_plan_has_even_margins_and_ignores_a_shift():
    before, after = np.random.default_rng(0).normal(size=(2, 40, 3))
    plan = transport.plan(before, after[:25])
    np.testing.assert_allclose(plan.sum(axis=1), 1 / 40)
    np.testing.assert_allclose(plan.sum(axis=0), 1 / 25, rtol=1e-2)
    np.testing.assert_allclose(transport.plan(before, after[:25] + 7), plan, atol=1e-12)


def test_a_plan_favours_the_cheapest_assignment():
    rng = np.random.default_rng(1)
    before = rng.normal(size=(30, 20))
    after = rng.permutation(before + 0.2 * rng.normal(size=before.shape))
    cheapest = linear_sum_assignment(cdist(before, after, "sqeuclidean"))[1]
    np.testing.assert_array_equal(transport.plan(before, after).argmax(axis=1), cheapest)


def test_batches_are_bounded_and_take_in_every_cell():
    pooled = grnray.read(population(4000, snapshots=True), cells=True)
    steps = list(windows.steps(pooled.cells, [pooled.samples]))
    assert max(max(len(step.before), len(step.after)) for step in steps) <= BATCH
    assert len({cell for step in steps for cell in [*step.before, *step.after]}) == 4000


def matched(steps=None):
    """The cells serve as their own states."""
    rng = np.random.default_rng(2)
    values = rng.normal(size=(60, 5)) @ rng.normal(size=(5, 5))
    levels = CellLevels(sparse.csr_array(values), np.zeros(60, int), np.zeros((1, values.shape[1])))
    cells = matched_cells(levels, np.arange(60), values, np.empty(0, int), steps)
    return cells._replace(states=cells.standardised(np.arange(60)))


def effects_of(cells, regulators, targets):
    roles = effects.Roles(np.array(regulators), np.array(targets))
    return fit_effects(cells, roles, SerialRunner(grnray.Settings()))


def test_lagged_effects_equal_a_weighted_regression_on_all_pairs_of_cells(monkeypatch):
    monkeypatch.setattr("grnray.evidence.cells.source.STEPS_IN_A_PIECE", 1)
    steps = [Step(np.arange(a, a + 20), np.arange(a + 20, a + 40), 1 + a) for a in (0, 20)]
    z = matched().states
    found, headed = effects_of(matched(steps), [0, 1, 2], [1, 3, 4]), z @ transport.drift(z, steps)
    weight = np.concatenate(
        [one.weight * transport.plan(headed[one.before], z[one.after]).ravel() for one in steps]
    )
    weight /= weight.sum()
    before = np.concatenate([np.repeat(one.before, 20) for one in steps])
    after = np.concatenate([np.tile(one.after, 20) for one in steps])
    for column, target in enumerate([1, 3, 4]):
        x, y = np.c_[z[before, :3], np.ones(800), z[before, target]], z[after, target]
        inverse = np.linalg.inv(x.T * weight @ x + np.diag([RIDGE + 4 / 60] * 4 + [RIDGE]))
        slopes = inverse @ (x.T * weight @ y)
        residual = weight @ (y * (y - x @ slopes))
        expected = slopes / np.sqrt(inverse.diagonal() * residual)
        np.testing.assert_allclose(found[:, column], expected[:3], rtol=1e-4)


def test_without_an_order_a_pair_has_one_effect_both_ways():
    found = effects_of(matched(), range(5), range(5))
    np.testing.assert_allclose(found, found.T, atol=1e-9)
    apart = effects_of(matched(), range(4), [4])
    np.testing.assert_allclose(apart[:, 0], found[:4, 4], rtol=0.35, atol=0.02)


def test_only_effects_that_stand_out_get_a_large_factor():
    effect = np.random.default_rng(3).normal(0, 0.05, (100, 100))
    possible = ~np.eye(100, dtype=bool)
    assert effects.log_factors(effect, 0 * effect, possible, 10**6).max() < np.log(
        50
    )  # the prior odds
    effect[np.arange(99), np.arange(1, 100)] = 0.8
    factors = effects.log_factors(effect, 0 * effect, possible, 10**6)
    assert factors[effect == 0.8].min() > np.log(50) > factors[effect != 0.8].max()
    assert effects.log_factors(effect / 1000, 0 * effect, possible, 100).max() <= 0  # just noise
