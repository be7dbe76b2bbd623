"""Differences between two models on the same patients, and between two groups of patients."""

import math

import numpy as np

from .estimate import Estimate, Key, not_estimable, percentile, wald
from .evaluation import Evaluation


def paired_difference(evaluation: Evaluation, first: Key, second: Key) -> Estimate:
    """First minus second: from the difference of their influence functions, or of their resampled values."""
    a, b = evaluation.estimates[first], evaluation.estimates[second]
    if a.value is None or b.value is None or a.has_score_limits or b.has_score_limits:
        return _as_independent(a, b)
    if first in evaluation.influence and second in evaluation.influence:
        error = float(np.linalg.norm(evaluation.influence[first] - evaluation.influence[second]))
        return wald(a.value - b.value, error, f"paired {a.method}")
    if first in evaluation.replicates and second in evaluation.replicates:
        return percentile(a.value - b.value, evaluation.replicates[first] - evaluation.replicates[second])
    return Estimate(a.value - b.value, reason="No limits: this measure has no paired form.")


def gap(group: Evaluation, reference: Evaluation, key: Key) -> Estimate:
    """Group minus reference, for two sets of rows that do not overlap.

    Resampled measures subtract their replicates, which allows for a patient with rows in both groups.
    """
    a, b = group.estimates[key], reference.estimates[key]
    resampled = key in group.replicates and key in reference.replicates
    if a.value is None or b.value is None or a.has_score_limits or b.has_score_limits or not resampled:
        return _as_independent(a, b)
    return percentile(a.value - b.value, group.replicates[key] - reference.replicates[key])


def _as_independent(a: Estimate, b: Estimate) -> Estimate:
    """Limits are combined by recovering each side's variance (Zou and Donner 2008), which keeps their asymmetry."""
    if a.value is None:
        return not_estimable(a.reason or "")
    if b.value is None:
        return not_estimable(f"No estimate to compare with. {b.reason}")
    difference = a.value - b.value
    if a.lower is None or a.upper is None or b.lower is None or b.upper is None:
        return Estimate(difference, reason=a.reason or b.reason)
    lower = difference - math.hypot(a.value - a.lower, b.upper - b.value)
    upper = difference + math.hypot(a.upper - a.value, b.value - b.lower)
    errors = a.standard_error, b.standard_error
    error = None if errors[0] is None or errors[1] is None else math.hypot(errors[0], errors[1])
    return Estimate(difference, lower, upper, "variance recovery (MOVER)", standard_error=error)
