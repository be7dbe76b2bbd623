"""Rank tests on scores across folds. Training folds overlap, so their p-values describe and do not prove."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from .significance import Significance, chi_square, untestable

_ALL_TIED = "The models score the same in every fold."
_TOO_FEW = "It needs two models and two folds in which all have a score."


def wilcoxon(first: ArrayLike, second: ArrayLike) -> Significance:
    """The paired signed-rank test, as R's wilcox.test(paired = TRUE): exact below 50 pairs without ties or zeros,
    and otherwise normal with a continuity correction. The statistic is the sum of the positive ranks."""
    from scipy import stats

    pairs = _complete(np.column_stack([first, second]))
    differences = np.round(pairs[:, 0] - pairs[:, 1], 12)
    signed = differences[differences != 0]
    if len(pairs) < 2 or not len(signed):
        return untestable(_TOO_FEW if len(pairs) < 2 else _ALL_TIED)
    exact = len(np.unique(np.abs(signed))) == len(differences) < 50
    _, p_value = stats.wilcoxon(signed, correction=True, method="exact" if exact else "approx")
    return Significance(float(stats.rankdata(np.abs(signed))[signed > 0].sum()), None, float(np.asarray(p_value)))


def friedman(scores: ArrayLike) -> Significance:
    """Friedman's test on folds (rows) by models (columns), with mid-ranks and the correction for ties."""
    ranks = _ranks(scores)
    folds, models = ranks.shape
    if folds < 2 or models < 2:
        return untestable(_TOO_FEW)
    centred = ranks - (models + 1) / 2
    if not centred.any():
        return untestable(_ALL_TIED)
    return chi_square((models - 1) * np.square(centred.sum(axis=0)).sum() / np.square(centred).sum(), models - 1)


def nemenyi(scores: ArrayLike) -> Floats:
    """P-values for every pair of models, from the studentised range of their mean ranks (Demsar 2006)."""
    from scipy.stats import studentized_range

    ranks = _ranks(scores)
    folds, models = ranks.shape
    if folds < 2 or models < 2:
        return np.full((models, models), np.nan)
    means = ranks.mean(axis=0)
    ranges = np.abs(means[:, None] - means) / np.sqrt(models * (models + 1) / (12 * folds))
    return np.asarray(studentized_range.sf(ranges, models, np.inf))


def _complete(scores: ArrayLike) -> Floats:
    table = np.asarray(scores, dtype=float)
    return table[np.isfinite(table).all(axis=1)]


def _ranks(scores: ArrayLike) -> Floats:
    from scipy.stats import rankdata

    table = _complete(scores)
    return rankdata(table, axis=1) if len(table) else table
