"""Estimators that only development makes: a stack's blend, and the two that are made of patients' rows."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from ...validation.arrays import Floats
from .combining import RiskScale, on_scale
from .part import Estimator, FloatArray, Part, require

_CELLS_AT_ONCE = 2_000_000


class Blend(Estimator):
    """The score is a weighted sum of the members' risks at one time, each on `scale`."""

    kind = "blend"
    members: tuple[Estimator, ...]
    weights: FloatArray
    intercept: float
    time: float
    scale: RiskScale

    def score(self, x: Floats) -> Floats:
        risks = (member.risk(x, np.array([self.time]))[:, 0] for member in self.members)
        shares = (weight * on_scale(risk, self.scale) for weight, risk in zip(self.weights, risks, strict=True))
        return np.asarray(self.intercept + sum(shares))


class _OfPatients(Estimator):
    holds_patient_data = True
    rows: FloatArray
    values: FloatArray

    @model_validator(mode="after")
    def _sound(self) -> Self:
        require(self.rows.ndim == 2 and self.values.shape == (len(self.rows),), "each row needs one value")
        return self


class Neighbours(_OfPatients):
    """The share with the event among the `count` nearest rows and one imagined average patient."""

    kind = "neighbours"
    count: int

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        require(0 < self.count <= len(self.rows), "it has too few rows")
        # With many columns little of the tree is skipped, and large leaves halve the time.
        return KDTree(self.rows, leafsize=128)

    def score(self, x: Floats) -> Floats:
        nearest = self._tree.query(x, self.count)[1].reshape(len(x), self.count)
        return (self.values[nearest].sum(axis=1) + self.values.mean()) / (self.count + 1)


class KernelSum(_OfPatients):
    """A support vector machine's margin: the sum of each row's value times exp(-gamma * squared distance)."""

    kind = "kernel_sum"
    gamma: float
    intercept: float

    def score(self, x: Floats) -> Floats:
        from scipy.spatial.distance import cdist

        blocks = np.array_split(x, 1 + len(x) * len(self.rows) // _CELLS_AT_ONCE)
        kernels = (np.exp(-self.gamma * cdist(block, self.rows, "sqeuclidean")) for block in blocks)
        return np.concatenate([np.einsum("ij,j->i", kernel, self.values) for kernel in kernels]) + self.intercept


PARTS: tuple[type[Part], ...] = (Blend, Neighbours, KernelSum)
