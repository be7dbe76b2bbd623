"""The scales on which estimates are pooled, over imputations or over sites."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .estimate import UNBOUNDED


@dataclass(frozen=True)
class Scale:
    """Where an estimate is near normal. `slope` is the derivative of `to`, and `bounds` are the values it can take."""

    to: Callable[[Floats], Floats] = np.asarray
    back: Callable[[Floats], Floats] = np.asarray
    slope: Callable[[Floats], Floats] = np.ones_like
    bounds: tuple[float, float] = UNBOUNDED

    def holds(self, values: Floats | float) -> bool:
        """Whether all lie strictly within the bounds, where they can be transformed."""
        return bool(np.all((self.bounds[0] < values) & (values < self.bounds[1])))


NATURAL = Scale()
SHARE = Scale(bounds=(0, 1))
LOG = Scale(np.log, lambda x: np.exp(np.minimum(x, 700)), np.reciprocal, (0, math.inf))
LOGIT = Scale(lambda p: np.log(p / (1 - p)), lambda x: (1 + np.tanh(x / 2)) / 2, lambda p: 1 / (p * (1 - p)), (0, 1))
