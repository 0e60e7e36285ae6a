import numpy as np

from grnray.runtime.jit.elementary import exp, log


def test_exp_equals_numpy_and_is_clipped():
    inputs = np.r_[np.linspace(-40, 40, 4001), -np.inf, np.inf].astype(np.float32)
    expected = np.exp(np.clip(inputs.astype(float), -30, 30))
    np.testing.assert_allclose([exp(x) for x in inputs], expected, rtol=6e-6)


def test_log_equals_numpy_for_all_normal_numbers():
    inputs = np.r_[np.geomspace(1.2e-38, 3.4e38, 2001), np.linspace(0.5, 2, 2001)]
    inputs = inputs.astype(np.float32)
    np.testing.assert_allclose([log(x) for x in inputs], np.log(inputs.astype(float)), rtol=3e-7)
