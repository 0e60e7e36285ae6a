import numpy as np

from grnray.evidence.cells.effects import Roles, log_factors, rivals


def test_rivals_are_the_largest_other_effect_or_the_reverse():
    roles = Roles(np.array([0, 2, 3]), np.array([1, 2, 3, 4]))
    effects = np.random.default_rng(0).normal(size=(3, 4))
    size = {
        (regulator, target): abs(effects[row, column])
        for row, regulator in enumerate(roles.regulators)
        for column, target in enumerate(roles.targets)
    }
    expected = [
        max(size.get((t, r), 0), *(size[other, t] for other in roles.regulators if other != r))
        for r, t in size
    ]
    np.testing.assert_array_equal(rivals(effects, roles, True).ravel(), expected)


def test_the_echo_of_a_strong_effect_is_not_sure_but_as_much_alone_is():
    genes = np.arange(20)
    effects = np.random.default_rng(0).laplace(0, 0.01, (20, 20))
    effects[genes[:-2], genes[1:-1]] = 0.6
    effects[3, 5] = effects[3, 19] = 0.15
    found = rivals(effects, Roles(genes, genes), True)
    factor = log_factors(effects, found, genes != genes[:, None], 5000)
    assert factor[3, 5] < np.log(9) < min(factor[3, 19], factor[4, 5])
