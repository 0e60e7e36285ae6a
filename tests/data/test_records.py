"""Records come back from Arrow as they went in, and are gathered field by field."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest

from grnray.data.arrays import Array
from grnray.data.records import Summed, averaged, flattened, from_table, gathered, to_table
from grnray.dynamics.regression import Noise


class Leaf(NamedTuple):
    rows: Array
    total: Summed
    extra: Array | None


class Numbers(NamedTuple):
    count: int
    share: float
    on: bool
    end: float | None


@dataclass(frozen=True)
class Tree:
    leaf: Leaf
    leaf_too: Leaf | None
    numbers: Numbers | None
    named: dict[str, Array]


def random_tree(rng):
    def array():
        values = 9 * rng.random(rng.integers(0, 4, rng.integers(0, 4)))
        kind = rng.choice(["bool", "int8", "int64", "float32", "float64", "complex128"])
        return np.asarray(values * (1 + 2j) if kind == "complex128" else values).astype(kind).T

    def maybe(value):
        return value if rng.random() < 0.5 else None

    def leaf():
        return Leaf(array(), array(), maybe(array()))

    numbers = Numbers(int(rng.integers(2**62)), rng.normal(), rng.random() < 0.5, maybe(0.0))
    named = {f"key{n}": array() for n in range(rng.integers(3))}
    return Tree(leaf(), maybe(leaf()), maybe(numbers), named)


def assert_same(found, expected):
    assert type(found) is type(expected)
    if isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(found, expected, strict=True)
        assert not found.flags.writeable
    elif isinstance(expected, Tree):
        assert_same(vars(found), vars(expected))
    elif isinstance(expected, dict):
        assert_same(tuple(found.items()), tuple(expected.items()))
    elif isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    else:
        assert found == expected


@pytest.mark.parametrize("seed", range(25))
def test_a_nested_record_comes_back_with_its_types_shapes_and_absent_parts(seed):
    tree = random_tree(np.random.default_rng(seed))
    assert_same(from_table(Tree, to_table(tree)), tree)


def test_none_travels_where_the_type_allows_it():
    assert from_table(Leaf | None, to_table(None)) is None
    assert from_table(None, to_table(None)) is None
    with pytest.raises(KeyError, match="rows"):
        from_table(Leaf, to_table(None))


def test_names_are_dotted_and_arrays_are_not_copied():
    leaf = Leaf(np.arange(6.0).reshape(2, 3), np.ones(2), None)
    tree = Tree(leaf, None, None, {"a": leaf.rows})
    assert list(flattened(tree)) == ["leaf.rows", "leaf.total", "named.a"]
    assert np.shares_memory(from_table(Tree, to_table(tree)).leaf.rows, leaf.rows)


def test_averaging_takes_the_mean_of_each_field():
    assert averaged([Noise(0.2, 0.5, 1.0), Noise(0.4, 0.5, 3.0)]) == pytest.approx((0.3, 0.5, 2))


def test_gathering_adds_summed_fields_and_concatenates_the_others():
    rng = np.random.default_rng(0)
    leaves = [Leaf(rng.random((rows, 2)), rng.random((3, 2)), None) for rows in (2, 0, 1)]
    rows, total = np.vstack([one.rows for one in leaves]), sum(one.total for one in leaves)
    whole = gathered(Tree(one, one, None, {"a": one.rows}) for one in leaves)
    for leaf in (whole.leaf, whole.leaf_too, gathered(leaves)):
        np.testing.assert_array_equal(leaf.rows, rows)
        np.testing.assert_array_equal(leaf.total, total)
        assert leaf.extra is None
    np.testing.assert_array_equal(whole.named["a"], rows)
    assert whole.numbers is None
