"""Summaries of a model's inputs, from which two sets of patients can be compared after their rows are gone."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.columns import kind_of, levels_of, numbers_of
from ...validation.arrays import Floats
from ...validation.estimate import Estimate, not_estimable, wald
from ..privacy import Privacy

_FEW_VALUES = 5


@dataclass(frozen=True)
class Moments:
    mean: float
    variance: float
    size: float


# By input, then by level; a number has the one level "". A rare level is absent, and the one that hides it is None.
Profile = dict[str, dict[str, Moments | None]]


def coded(column: pd.Series) -> tuple[Floats, list[str] | None]:
    """The column's numbers, or its level numbers and levels. The mean of a 0/1 column would give away a count."""
    if kind_of(column) == "number" and (column.iloc[:1000].nunique() > _FEW_VALUES or column.nunique() > _FEW_VALUES):
        return numbers_of(column), None
    codes, levels = levels_of(column)
    return np.where(codes < 0, np.nan, codes), levels


def summarise(values: Floats, levels: list[str] | None, weights: Floats, privacy: Privacy) -> dict[str, Moments | None]:
    recorded = np.isfinite(values) & (weights > 0)
    values, weights = values[recorded], weights[recorded]
    if len(values) < max(privacy.min_cell, 2):
        return {}
    total = float(weights.sum())
    size = total**2 / float(weights @ weights)
    if levels is None:
        mean = float(weights @ values) / total
        variance = float(weights @ (values - mean) ** 2) / total * size / max(size - 1, 1)
        return {"": Moments(*(float(f"{number:.6g}") for number in (mean, variance, size)))}
    counts, shares = np.bincount(values.astype(int)), np.bincount(values.astype(int), weights) / total
    return {
        level: Moments(float(share), float(share * (1 - share)), size) if shown.exact else None
        for level, share, count, shown in zip(levels, shares, counts, privacy.parts(counts.tolist()), strict=False)
        if count and not privacy.is_small(count)
    }


def largest_shift(before: Profile, now: Profile) -> tuple[str | None, Estimate]:
    """The input with the largest standardised mean difference, taking a category level by level, and that SMD."""
    shifts = [(name, smd) for name in before.keys() & now.keys() for smd in _shifts(before[name], now[name])]
    if not shifts:
        return None, not_estimable("Too few patients to compare.")
    return max(shifts, key=lambda shift: (shift[1].value, shift[0]))


def _as_number(levels: dict[str, Moments | None]) -> dict[str, Moments | None]:
    """A score of few values is kept by level, and may have more in another extract. Hidden levels share the rest."""
    values = pd.to_numeric(pd.Series([*levels], dtype=object), errors="coerce").to_numpy(dtype=float)
    shown = [moments for moments in levels.values() if moments]
    if not shown or np.isnan(values).any():
        return levels
    rest = max(1 - sum(moments.mean for moments in shown), 0) / max(len(levels) - len(shown), 1)
    shares = [moments.mean if moments else rest for moments in levels.values()]
    mean = float(np.average(values, weights=shares))
    return {"": Moments(mean, float(np.average((values - mean) ** 2, weights=shares)), shown[0].size)}


def _shifts(*sides: dict[str, Moments | None]) -> list[Estimate]:
    if any("" in side for side in sides):
        sides = tuple(side if "" in side else _as_number(side) for side in sides)
    sizes = [max((moments.size for moments in side.values() if moments), default=0) for side in sides]
    if not all(sizes) or ("" in sides[0]) != ("" in sides[1]):
        return []
    found = []
    for level in sides[0].keys() | sides[1].keys():
        # A level too rare to be named counts as absent, which is within a few patients of the truth.
        a, b = (side.get(level, Moments(0, 0, 0)) for side in sides)
        if a and b:
            # Two groups without overlap have no spread; the floor keeps their shift finite and large.
            distance = abs(a.mean - b.mean)
            smd = distance and distance / max(math.sqrt((a.variance + b.variance) / 2), distance / 10)
            error = math.sqrt(1 / sizes[0] + 1 / sizes[1] + smd**2 / (2 * sum(sizes)))
            found.append(wald(smd, error, "Hedges and Olkin", (0, math.inf)))
    return found
