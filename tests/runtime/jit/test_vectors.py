import numpy as np
import pytest

from grnray.runtime.jit.vectors import (
    cholesky,
    dot,
    local_span,
    multiply,
    single,
    span,
    sum_of,
    transposed,
)


@pytest.mark.parametrize("shape", [(0, 5), (1, 1), (16, 7), (35, 167)])
def test_the_small_kernels_equal_numpy(shape):
    rows = np.random.default_rng(0).normal(size=shape)
    np.testing.assert_array_equal(single(rows), rows.astype(np.float32), strict=True)
    np.testing.assert_array_equal(transposed(rows), rows.T.astype(np.float32), strict=True)
    out = np.ones(shape[1], np.float32)
    multiply(rows[:, 0].copy(), single(rows), out)
    np.testing.assert_allclose(out, rows[:, 0] @ rows, atol=1e-4)
    assert dot(rows.ravel(), np.sin(rows.ravel())) == pytest.approx(np.sum(rows * np.sin(rows)))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_sums_take_each_element_once_at_any_length_and_alignment(kind):
    a, b = np.random.default_rng(0).integers(-99, 99, (2, 60)).astype(kind)
    b.flags.writeable = False
    for start, length in np.ndindex(4, 50):
        part = a[start : start + length]
        assert (dot(part, b), sum_of(part)) == (part @ b[:length], part.sum())


def test_cholesky_factors_in_any_order():
    rng = np.random.default_rng(0)
    gram, order = np.cov(rng.normal(size=(6, 20))), rng.permutation(6)
    np.testing.assert_allclose(cholesky(gram, order), np.linalg.cholesky(gram[order][:, order]))


def test_cholesky_survives_collinear_inputs():
    lower = cholesky(np.ones((3, 3)), np.arange(3))
    np.testing.assert_allclose(lower @ lower.T, 1)
    assert (np.diag(lower) > 0).all()


@pytest.mark.parametrize(("first", "stop"), [(0, 1000), (0, 3), (300, 330), (999, 1000), (5, 5)])
def test_a_span_holds_all_that_is_not_zero_and_little_more(first, stop):
    row = np.zeros(1000)
    row[first:stop] = np.random.default_rng(0).normal(size=stop - first)
    start, end = span(row)
    assert np.count_nonzero(row[start:end]) == stop - first > end - start - 128


def test_only_a_small_part_of_a_long_row_is_local():
    row = np.zeros(4000)
    row[1000:1020] = 1
    assert local_span(row) == span(row) != (0, 4000) and local_span(row[900:1200]) == (0, 300)
    row[3000] = 1
    assert local_span(row) == (0, 4000)
