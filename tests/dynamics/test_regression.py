import numpy as np
import pytest

from grnray.dynamics.regression import batches


@pytest.mark.parametrize(
    ("genes", "pieces"), [(3, 1), (20, 5), (100, 8), (1756, 64), (20_000, 256)]
)
def test_batches_hold_every_gene_once_and_keep_many_workers_busy(genes, pieces):
    cut = batches(np.arange(genes))
    assert len(cut) == pieces and max(map(len, cut)) <= 80
    np.testing.assert_array_equal(np.concatenate(cut), np.arange(genes))
