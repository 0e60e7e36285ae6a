import numpy as np

from grnray.data.cells import CellLevels
from grnray.inputs.cells.batches import Batches
from grnray.inputs.cells.matrix import CellMatrix
from grnray.inputs.cells.observe import matched_cells


def test_offsets_are_those_of_least_squares_and_leave_standard_levels():
    rng = np.random.default_rng(0)
    group, batch = rng.integers(-1, 4, 300), rng.integers(0, 3, 300)
    batch[np.flatnonzero(group < 0)[:3]] = 3  # a batch without a cell in use
    values, used = rng.poisson(1 + batch[:, None] + group[:, None] % 2, (300, 5)), group >= 0
    matrix = CellMatrix.of(values)
    offsets = Batches.of(batch, group).offsets(matrix)
    design = np.c_[np.eye(4)[batch][:, 1:3], np.eye(4)[group]][used]
    expected = np.linalg.lstsq(design, values[used])[0][:2]
    np.testing.assert_allclose(offsets[1:3] - offsets[0], expected)

    levels = CellLevels(matrix.take(np.arange(5)), batch, offsets)
    found = matched_cells(levels, np.flatnonzero(used), None, None, None).standardised(used)
    corrected = (values - offsets[batch])[used]
    np.testing.assert_allclose(found, (corrected - corrected.mean(0)) / corrected.std(0))


def test_batches_that_share_no_group_have_no_offsets():
    group = np.arange(60) % 4
    assert not Batches.of(group // 2, group).are_shown
