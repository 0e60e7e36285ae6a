"""The relaxation on networks whose fate is known."""

import numpy as np
import pytest

from grnray.dynamics.steady_state import Relaxation, relax


@pytest.mark.parametrize("held", [{}, {2: 7.0}, {0: -1.0, 3: 0.0}])
def test_a_linear_network_reaches_the_solution_of_its_equations(held):
    """Gene 0 is no target, so it stays where it starts."""
    rng, targets = np.random.default_rng(0), np.arange(1, 5)
    weights, bias = rng.uniform(-0.2, 0.2, (3, 5, 5)), rng.normal(size=(3, 5))
    start = rng.normal(size=(3, 5))
    untouched = start.copy()

    def drive(state):
        return (np.einsum("mtr,mr->mt", weights, state) + bias)[:, targets]

    levels, settled = relax(drive, start, targets, held, 1.0, Relaxation())
    equations, sides = np.eye(5) - weights, bias.copy()
    for gene, level in ({0: start[:, 0]} | held).items():
        equations[:, gene], sides[:, gene] = np.eye(5)[gene], level
    np.testing.assert_allclose(
        levels, np.linalg.solve(equations, sides[..., None])[..., 0], 0, 1e-8
    )
    assert settled.all() and (start == untouched).all()


def ring(state):
    """Genes 0 to 2 repress each other in turn, around a level of 5. Gene 3 rests at 2."""
    return np.c_[5 - np.tanh(20 * (state[:, [2, 0, 1]] - 5)), np.full(len(state), 2)]


def test_an_oscillating_network_has_not_settled_and_gets_its_mean():
    start = state = np.array([[5.9, 4.5, 5.2, 0.0]])
    levels, settled = relax(ring, start, np.arange(4), {}, 2.0, Relaxation())
    late = np.array([state := (state + ring(state)) / 2 for _ in range(200)])[100:]
    assert np.ptp(late[..., :3], axis=0).min() > 0.5
    np.testing.assert_allclose(levels, late.mean(axis=0))
    np.testing.assert_allclose(levels, [[5, 5, 5, 2]], atol=0.05)
    assert settled.tolist() == [[False, False, False, True]]


def test_holding_a_gene_of_the_ring_settles_it():
    levels, settled = relax(ring, np.zeros((1, 4)), np.arange(4), {0: 0.0}, 2.0, Relaxation())
    np.testing.assert_allclose(levels, [[0, 6, 4, 2]])
    assert settled.all()


def test_a_drift_counts_against_the_genes_own_range():
    spans, start = np.array([1.0, 1000.0]), np.zeros((1, 2))
    _, settled = relax(lambda state: state + 0.01, start, np.arange(2), {}, spans, Relaxation())
    assert settled.tolist() == [[False, True]]
