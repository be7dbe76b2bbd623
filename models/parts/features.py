"""Steps that derive new columns: functions, products, splines and projections."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from ...validation.arrays import Floats, Ints
from .part import WIDEST, FloatArray, IntArray, Part, Step, require


def _mixed(uses: Floats, origins: Ints) -> Ints:
    """The one input behind each row of `uses` (new columns by old ones), or -1."""
    behind = [np.unique(origins[row != 0]) for row in uses]
    return np.array([found[0] if len(found) == 1 else -1 if len(found) else origins[0] for found in behind], int)


class Function(Step):
    kind = "function"
    name: Literal["log", "log1p", "log2", "log10", "sqrt", "exp", "square"]

    def apply(self, x: Floats) -> Floats:
        values = getattr(np, self.name)(x)
        return np.where(np.isfinite(values), values, np.nan)


class Activation(Step):
    kind = "activation"
    name: Literal["identity", "relu", "tanh", "logistic"]

    def apply(self, x: Floats) -> Floats:
        if self.name == "logistic":
            return (1 + np.tanh(x / 2)) / 2
        return np.maximum(x, 0) if self.name == "relu" else np.tanh(x) if self.name == "tanh" else x


class Products(Step):
    """Column j is the product of the columns, each raised to its entry in row j of `powers`."""

    kind = "products"
    powers: IntArray

    def apply(self, x: Floats) -> Floats:
        return np.column_stack([np.prod(x[:, row != 0] ** row[row != 0], axis=1) for row in self.powers])

    def origins(self, origins: Ints) -> Ints:
        require(self.powers.ndim == 2 and len(self.powers) <= WIDEST, "it has too many columns")
        return _mixed(self.powers, origins)


class Projection(Step):
    """Column j is the sum of the columns, weighted by row j of `weights`."""

    kind = "projection"
    weights: FloatArray

    def apply(self, x: Floats) -> Floats:
        return np.einsum("ij,kj->ik", np.ascontiguousarray(x), self.weights)

    def origins(self, origins: Ints) -> Ints:
        require(self.weights.ndim == 2 and len(self.weights) <= WIDEST, "it has too many columns")
        return _mixed(self.weights, origins)


class Spline(Step):
    """The first `columns` B-splines of one column, constant beyond the outer knots."""

    kind = "spline"
    source: int
    knots: FloatArray
    degree: int
    columns: int

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require(0 <= self.degree <= 5 and 0 < self.columns < len(self.knots) - self.degree < 200, "a spline is damaged")
        return self

    def apply(self, x: Floats) -> Floats:
        from scipy.interpolate import BSpline

        basis = BSpline(self.knots, np.eye(len(self.knots) - self.degree - 1), self.degree)
        within = np.clip(x[:, self.source], self.knots[self.degree], self.knots[-self.degree - 1])
        return basis(within)[:, : self.columns]

    def origins(self, origins: Ints) -> Ints:
        return np.full(self.columns, origins[self.source])


PARTS: tuple[type[Part], ...] = (Function, Activation, Products, Projection, Spline)
