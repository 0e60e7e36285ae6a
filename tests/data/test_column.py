import numpy as np
import pytest

from grnray.data.column import Column


@pytest.mark.parametrize("kept", [1, 4, 9, 20])
def test_a_column_keeps_the_largest_values_and_the_sum_of_the_factors(kept):
    values = np.random.default_rng(kept).normal(size=(6, 9))
    shards = [Column.of(part, kept, sign=np.sign(part)) for part in np.split(values, 3)]
    column = Column.joined(shards).rows(np.array([5, 0, 3]))
    dense, values = column.dense(9), values[[5, 0, 3]]
    largest = values >= np.sort(values)[:, -min(kept, 9), None]
    np.testing.assert_allclose(dense[largest], values[largest], rtol=1e-6)
    np.testing.assert_allclose(np.exp(dense).sum(axis=1), np.exp(values).sum(axis=1), rtol=1e-5)
    assert (column.spread(column.sign, np.zeros((3, 9))) == np.sign(values) * largest).all()


def test_shards_may_share_their_regulators():
    shards = [Column(np.array([0, 2]), np.full((1, 2), one), np.array([-1.0])) for one in (5, 6)]
    assert Column.joined(shards).rows(slice(1, 2)).dense(3).tolist() == [[6, -1, 6]]
