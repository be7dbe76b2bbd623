"""Limits that hold for many comparisons at once."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from ..estimate import Estimate, Z

# The standard error of a reference group, and those of the groups compared with it.
Family = tuple[float, Sequence[float]]


def critical_value(families: Sequence[Family], alpha: float = 0.05) -> float:
    """The z that some gap exceeds by chance in a share `alpha` of studies.

    Gaps from one reference share its error (Dunnett 1955). Families are multiplied as if independent, which errs
    on the safe side when they overlap (Sidak 1967).
    """
    from scipy.optimize import brentq
    from scipy.special import ndtr

    single = NormalDist().inv_cdf(1 - alpha / 2)
    if sum(len(others) for _, others in families) < 2:
        return single
    shared = np.linspace(-8, 8, 641)
    density = np.exp(-(shared**2) / 2) / np.exp(-(shared**2) / 2).sum()
    loadings = [
        np.minimum(reference / np.maximum(np.hypot(reference, others), 1e-300), 0.999)[:, None]
        for reference, others in families
    ]

    def excess_coverage(z: float) -> float:
        inside = (
            ndtr((z + loading * shared) / own) - ndtr((loading * shared - z) / own)
            for loading, own in ((loading, np.sqrt(1 - loading**2)) for loading in loadings)
        )
        return float(np.prod([family.prod(axis=0) @ density for family in inside])) - (1 - alpha)

    return float(np.asarray(brentq(excess_coverage, single - 0.01, 10, xtol=1e-6)))


def widened(estimate: Estimate, z: float) -> Estimate:
    """95% limits stretched from 1.96 standard errors to z, keeping their asymmetry."""
    value, lower, upper = estimate.value, estimate.lower, estimate.upper
    if value is None or lower is None or upper is None:
        return estimate
    lower, upper = (value + (limit - value) * z / Z for limit in (lower, upper))
    return replace(estimate, lower=lower, upper=upper, method=f"{estimate.method}, simultaneous")


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's (1979) step-down adjustment over the tests that could be made."""
    known = sorted(p for p in p_values if p is not None)
    adjusted = np.minimum(np.maximum.accumulate(np.array(known) * np.arange(len(known), 0, -1)), 1)
    return [None if p is None else float(adjusted[known.index(p)]) for p in p_values]
