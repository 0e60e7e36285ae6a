import numpy as np
import pytest

from grnray.dynamics.scales import Scale

VALUES = np.array([0, 0.3, 2, np.nan, 7.5, 40])


@pytest.mark.parametrize("power", [0.0, 0.25, 0.5, 1.0])
def test_a_scale_standardises_in_any_unit_and_can_be_undone(power):
    scale = Scale.fit(VALUES, power)
    y = scale.forward(VALUES)
    assert (np.nanmean(y), np.nanstd(y)) == pytest.approx((0, 1))
    np.testing.assert_allclose(scale.back(y), VALUES, atol=1e-12)
    np.testing.assert_allclose(Scale.fit(1e9 * VALUES, power).forward(1e9 * VALUES), y)
    slope = (scale.forward(VALUES + 1e-6) - scale.forward(VALUES - 1e-6)) / 2e-6
    np.testing.assert_allclose(scale.log_slope(VALUES), np.log(slope), atol=1e-6)
