"""The usual tests of a baseline table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Flags, Floats, Ints, sum_by
from ..balance import Moments
from .significance import Significance, chi_square, untestable

_CONSTANT = "It does not vary."
_SIMULATED_TABLES = 9_999


def welch(groups: Sequence[Moments]) -> Significance:
    """Equal means, without assuming equal variances (Welch 1951), as R's oneway.test. For two groups it is the square
    of Welch's t."""
    from scipy.special import fdtrc

    means, variances, sizes = np.array([(group.mean, group.variance, group.size) for group in groups], float).T
    if not (variances > 0).all():
        return untestable("It does not vary within one of the groups.")
    weights, count = sizes / variances, len(groups)
    spread = np.sum((1 - weights / weights.sum()) ** 2 / (sizes - 1)) / (count**2 - 1)
    statistic = (
        weights @ (means - np.average(means, weights=weights)) ** 2 / (count - 1) / (1 + 2 * (count - 2) * spread)
    )
    return Significance(float(statistic), count - 1, float(fdtrc(count - 1, 1 / (3 * spread), statistic)))


def kruskal_wallis(groups: Sequence[Floats]) -> Significance:
    """With the correction for ties. For two groups it is the Mann-Whitney test without a continuity correction."""
    from scipy.stats import kruskal

    if not np.ptp(np.concatenate(groups)):
        return untestable(_CONSTANT)
    return chi_square(kruskal(*groups).statistic, len(groups) - 1)


def table_test(counts: Ints, seed: int = 0) -> tuple[str, Significance]:
    """The test's name and result for levels by groups: Pearson's chi-square, with Yates' correction in a two-by-two
    table. By Cochran's rule on expected counts, a sparse table gets Fisher's test or a simulated p-value instead."""
    from scipy.stats import fisher_exact, random_table

    counts = counts[counts.sum(axis=1) > 0][:, counts.sum(axis=0) > 0]
    if min(counts.shape) < 2:
        return "", untestable(_CONSTANT)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / counts.sum())
    sparse, degrees = expected.min() < 1 or np.mean(expected < 5) > 0.2, (len(counts) - 1) * (counts.shape[1] - 1)
    if sparse and degrees == 1:
        exact: Any = fisher_exact(counts)
        return "Fisher", Significance(None, p_value=float(exact.pvalue))
    statistic = np.sum(np.maximum(np.abs(counts - expected) - 0.5 * (degrees == 1), 0) ** 2 / expected)
    if not sparse:
        return "chi-square", chi_square(statistic, degrees)
    margins: Any = random_table(counts.sum(axis=1), counts.sum(axis=0), seed=seed)
    simulated = ((margins.rvs(_SIMULATED_TABLES) - expected) ** 2 / expected).sum(axis=(1, 2))
    p_value = (1 + np.sum(simulated >= statistic * (1 - 1e-12))) / (_SIMULATED_TABLES + 1)
    return "simulated chi-square", Significance(float(statistic), degrees, float(p_value))


def hazard_score(x: Floats, time: Floats, ended: Flags) -> tuple[Floats, Floats]:
    """The score and information at zero of a Cox model on x (rows by variables), with Breslow's ties. Whoever leaves
    for another reason at the same time has left first."""
    times, x = np.unique(time[ended]), x - x.mean(axis=0)
    passed = np.searchsorted(times, time) + ended
    ends = np.bincount(passed[ended], minlength=len(times) + 1)[1:]
    totals = np.cumsum(sum_by(passed, np.column_stack([np.ones(len(x)), x]), len(times) + 1)[:0:-1], axis=0)[::-1]
    means, exposure = totals[:, 1:] / totals[:, :1], np.append(0.0, np.cumsum(ends / totals[:, 0]))[passed]
    return x[ended].sum(axis=0) - ends @ means, (x.T * exposure) @ x - (means.T * ends) @ means


def loss_test(x: Floats, time: Floats, lost: Flags) -> Significance:
    """Does being lost depend on x (rows by variables)? The score test of a Cox model for the time to loss."""
    if not lost.any():
        return untestable("No one was lost.")
    score, information = hazard_score(x, time, lost)
    sizes, directions = np.linalg.eigh(information)
    if not (kept := sizes > 1e-9 * lost.sum() * x.var(axis=0).sum()).any():
        return untestable(_CONSTANT)
    return chi_square(np.sum((score @ directions[:, kept]) ** 2 / sizes[kept]), int(kept.sum()))


def bonferroni(p_values: Sequence[float | None]) -> list[float | None]:
    """Each p-value times the number of tests made, up to 1."""
    tests = sum(p is not None for p in p_values)
    return [None if p is None else min(p * tests, 1.0) for p in p_values]
