"""exp and log written so that a compiled loop runs them on several rows at once, which the C library's cannot.

They are accurate to a few units in the last place, and are most of the cost of refitting a regression.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
# Adding this rounds a double to a whole number and leaves that number in its low bits.
_ROUNDER = 1.5 * 2**52
_HALF_ROOT_TWO_BITS = 0x3FE6A09E667F3BCD

_inlined = numba.njit(inline="always", error_model="numpy")


def _reinterpreter(source: Any, target: Any) -> Any:
    def typed(context: Any, value: Any) -> Any:
        return target(source), lambda context, builder, _, given: builder.bitcast(
            given[0], context.get_value_type(target)
        )

    return intrinsic(typed)


_bits, _from_bits = _reinterpreter(numba.float64, numba.int64), _reinterpreter(numba.int64, numba.float64)


@_inlined
def exp(x: float) -> float:
    """2^k times a Taylor series in the remainder. Arguments are held within -700 to 700."""
    x = 700.0 if x > 700.0 else -700.0 if x < -700.0 else x
    shifted = x * 1.4426950408889634 + _ROUNDER
    whole = shifted - _ROUNDER
    r = (x - whole * _LN2_HIGH) - whole * _LN2_LOW
    square = r * r
    even = 1 / 2 + square * (
        1 / 24 + square * (1 / 720 + square * (1 / 40320 + square * (1 / 3628800 + square / 479001600)))
    )
    odd = 1 / 6 + square * (1 / 120 + square * (1 / 5040 + square * (1 / 362880 + square * (1 / 39916800))))
    return (1 + (r + square * (even + r * odd))) * _from_bits((_bits(shifted) + 1023) << 52)


@_inlined
def log(x: float) -> float:
    """k ln 2 plus the inverse hyperbolic tangent series of the mantissa, for a positive normal x."""
    power = (_bits(x) - _HALF_ROOT_TWO_BITS) >> 52
    mantissa = _from_bits(_bits(x) - (power << 52))
    s = (mantissa - 1) / (mantissa + 1)
    z = s * s
    series = 1 / 3 + z * (
        1 / 5 + z * (1 / 7 + z * (1 / 9 + z * (1 / 11 + z * (1 / 13 + z * (1 / 15 + z * (1 / 17 + z / 19))))))
    )
    return np.float64(np.int32(power)) * 0.6931471805599453 + 2 * (s + s * z * series)
