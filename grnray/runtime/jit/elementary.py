"""Elementary functions in float32 that loops can vectorise, which a call to libm prevents."""

import numpy as np

from grnray.runtime.jit.arithmetic import fma
from grnray.runtime.jit.compiled import kernel

_LOG2_E, _LN_2 = np.float32(np.log2(np.e)), np.float32(np.log(2))
_EXP2 = np.polynomial.Chebyshev.interpolate(np.exp2, 5, domain=[-0.5, 0.5])
_C0, _C1, _C2, _C3, _C4, _C5 = _EXP2.convert(kind=np.polynomial.Polynomial).coef.astype(np.float32)
_S1, _S3, _S5, _S7 = (2 / np.arange(1, 8, 2)).astype(np.float32)
_ROOT_HALF_BITS = np.float32(np.sqrt(0.5)).view(np.int32)
_LIMIT, _ONE = np.float32(30), np.float32(1)


@kernel
def exp(x: np.float32) -> np.float32:
    """e ** x within 3e-6 of its value. x is clipped to ±30, so products stay normal numbers.

    The whole power of two is written straight into a float's bits; a polynomial gives the rest.
    """
    power = _LOG2_E * min(max(x, -_LIMIT), _LIMIT)
    whole = np.rint(power)
    rest = power - whole
    fraction = fma(rest, fma(rest, fma(rest, fma(rest, fma(rest, _C5, _C4), _C3), _C2), _C1), _C0)
    return fraction * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@kernel
def log(x: np.float32) -> np.float32:
    """The natural logarithm of a positive, normal number, within 3e-7 of its value.

    The whole power of two is read from the float's bits; a series for artanh gives the rest.
    """
    bits = np.float32(x).view(np.int32)
    whole = np.int32(np.int32(bits - _ROOT_HALF_BITS) >> 23)
    rest = np.int32(bits - np.int32(whole << 23)).view(np.float32)
    s = (rest - _ONE) / (rest + _ONE)
    series = fma(s * s, fma(s * s, fma(s * s, _S7, _S5), _S3), _S1)
    return fma(s, series, np.float32(whole) * _LN_2)
