"""Harrell's restricted cubic splines, scaled as Hmisc::rcspline.eval scales them."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats


def spline_column(x: Floats, knots: Sequence[float] | Floats, number: int) -> Floats:
    """The non-linear column with this number, counted from 1. There are two fewer than there are knots."""
    knot, before_last, last = knots[number - 1], knots[-2], knots[-1]

    def cube(start: float) -> Floats:
        excess = np.maximum(x - start, 0)
        return excess * excess * excess

    tail = (cube(last) * (before_last - knot) - cube(before_last) * (last - knot)) / (last - before_last)
    return (cube(knot) + tail) / (last - knots[0]) ** 2


def spline_basis(x: Floats, knots: Sequence[float] | Floats) -> Floats:
    """x beside its non-linear columns; x alone when there are fewer than three knots."""
    return np.column_stack([x, *(spline_column(x, knots, number) for number in range(1, len(knots) - 1))])
