"""The AUC of a binary outcome with DeLong's limits, by sorting values alone.

Sorting values is several times faster than finding their order, but forgets which patient is which. So it serves
one model's AUC on independent rows; pairing and weights go through `auc.Auc`.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, kernel
from ..estimate import Estimate, not_estimable, wald
from .separation import is_separated, score_limits


def auc(events: ArrayLike, predictions: ArrayLike) -> Estimate:
    """As pROC::ci.auc(method = "delong"): `events` is true or 1 for a case, and higher predictions mean more risk."""
    given, values = np.asarray(events), np.asarray(predictions, dtype=float)
    is_case = given.astype(bool, copy=False)
    if given.shape != values.shape or given.ndim != 1 or (given.dtype != bool and (given != is_case).any()):
        raise ValueError("Give one event flag (0 or 1) and one prediction for each patient.")
    cases, controls = _split(is_case, values)
    if not len(cases) or not len(controls):
        return not_estimable("The AUC needs patients with and without the event.")
    cases.sort()
    controls.sort()
    if math.isnan(cases[-1]) or math.isnan(controls[-1]):
        raise ValueError("Some predictions are missing. Leave those patients out.")
    (area, case_variance), (_, control_variance) = _placements(cases, controls), _placements(controls, cases)
    found = wald(area, math.sqrt(case_variance + control_variance), "DeLong", (0, 1))
    return score_limits(found, len(cases), len(controls)) if is_separated(found) else found


@kernel
def _split(is_case: np.ndarray, values: Floats) -> tuple[Floats, Floats]:
    """Cases fill one array from the front and controls from the back, with no branch to mispredict."""
    both = np.empty(len(values))
    front, back = 0, len(values) - 1
    for row in range(len(values)):
        both[front] = both[back] = values[row]
        front += is_case[row]
        back -= 1 - is_case[row]
    return both[:front], both[front:]


@kernel
def _placements(values: Floats, others: Floats) -> tuple[float, float]:
    """The mean share of the others that each value exceeds (ties a half), and the variance of that mean."""
    below = through = 0
    total = squares = 0.0
    for value in values:
        while below < len(others) and others[below] < value:
            below += 1
        through = max(through, below)
        while through < len(others) and others[through] == value:
            through += 1
        centred = float(below + through - len(others))
        total += centred
        squares += centred * centred
    count, scale = float(len(values)), 2.0 * len(others)
    spread = max(squares - total * total / count, 0.0) / scale**2
    return 0.5 + total / count / scale, spread / (count * (count - 1))
