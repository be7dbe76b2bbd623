"""Test results, and tests that need only estimates and their standard errors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..estimate import Estimate, not_estimable, wald


@dataclass(frozen=True)
class Significance:
    """A test's statistic, degrees of freedom and two-sided p-value, or the reason why there is none."""

    statistic: float | None
    degrees: int | None = None
    p_value: float | None = None
    reason: str | None = None


def untestable(reason: str) -> Significance:
    return Significance(None, reason=reason)


NOTHING_TO_COMPARE = untestable("It needs two groups, and patients with and without the event.")


def chi_square(statistic: float, degrees: int) -> Significance:
    from scipy.special import chdtrc

    return Significance(float(statistic), int(degrees), float(chdtrc(degrees, max(statistic, 0))))


def between_groups(score: Floats, variance: Floats) -> Significance:
    """The score test for groups whose scores sum to zero, so that their variance is singular."""
    if not (degrees := int(np.linalg.matrix_rank(variance, tol=1e-9 * np.abs(variance).max()))):
        return NOTHING_TO_COMPARE
    return chi_square(float(score @ np.linalg.pinv(variance, 1e-9) @ score), degrees)


def heterogeneity(estimates: Sequence[Estimate]) -> Significance:
    """Cochran's Q: do independent estimates share one value? Those without a standard error are left out.

    On each group's slope, it is the Wald test of the group-by-prediction interaction.
    """
    usable = [(e.value, e.standard_error**-2) for e in estimates if e.value is not None and e.standard_error]
    if len(usable) < 2:
        return untestable("Fewer than two groups can be judged.")
    values, weights = np.array(usable).T
    return chi_square(weights @ (values - np.average(values, weights=weights)) ** 2, len(values) - 1)


def independent_difference(first: Estimate, second: Estimate) -> tuple[Estimate, Significance]:
    """First minus second in two samples that share no patient. For two AUCs this is DeLong's unpaired test."""
    if first.value is None or second.value is None:
        reason = (first if first.value is None else second).reason or ""
        return not_estimable(reason), untestable(reason)
    difference = first.value - second.value
    errors = first.standard_error, second.standard_error
    if errors[0] is None or errors[1] is None or not (error := math.hypot(errors[0], errors[1])):
        reason = "No limits: one of the samples gives no standard error."
        return Estimate(difference, reason=reason), untestable(reason)
    return wald(difference, error, f"unpaired {first.method}"), chi_square((difference / error) ** 2, 1)
