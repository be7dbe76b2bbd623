"""What one look at a column shows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...validation.arrays import Floats
from ..columns import kind_of

_LARGE_CODES = (777, 888, 997, 998, 999, 999.9, 8888, 9998, 9999, 99999, 999999, 9999999)
_HIGH_CODES = (*_LARGE_CODES, 9, 99, 99.9)
_NEGATIVE_CODES = (-1, -7, -8, -9, -77, -88, -98, -99, -999, -9999, -99999)


@dataclass(frozen=True)
class Profile:
    """`codes` are values like 999 that stand apart from the rest, each with its number of rows."""

    missing: int
    constant: bool
    codes: dict[float, int]


def profile(column: pd.Series) -> Profile:
    if kind_of(column) != "number":
        return Profile(int(column.isna().sum()), column.iloc[:1000].nunique() <= 1 and column.nunique() == 1, {})
    values = column.to_numpy()
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    suspect = low < high and (high in _HIGH_CODES or low in _NEGATIVE_CODES)
    return Profile(int(np.isnan(values).sum()), bool(low == high), _codes_apart(values) if suspect else {})


def _codes_apart(values: Floats) -> dict[float, int]:
    """An age of 99 follows 97, and a score may start at -1. A code lies beyond a gap."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    is_code = np.isin(distinct, (*_HIGH_CODES, *_NEGATIVE_CODES))
    # 9 is a code only beside the 0, 1 and 2 of a yes or no.
    is_code &= (distinct != 9) | (np.isin(distinct[~is_code], (0, 1, 2)).all() & (counts > 2))
    if not len(rest := distinct[~is_code]):
        return {}
    span, found = rest[-1] - rest[0], {}
    for code, count in zip(distinct[is_code].tolist(), counts[is_code].tolist(), strict=True):
        if code > 0:
            needed = 0.25 if code in _LARGE_CODES else 0.5 if count > 2 else 3
            apart = code - rest[-1] > needed * span
        else:
            whole = bool((rest == np.round(rest)).all())
            apart = rest[0] >= 0 and len(rest) > 1 and (code < -1 or rest[0] > 1 or (count > 1 and not whole))
        found |= {code: count} if apart else {}
    return found


def heaped_codes(values: Floats) -> dict[float, int]:
    """Codes inside the range of real values, which show only as far more rows than any value near them has."""
    found = {}
    for code in (999, 9999, 99999):
        if (count := int((values == code).sum())) >= 5 and (values > code).any():
            near = values[(np.abs(values - code) < code / 10) & (values != code) & (values != code + 1)]
            found |= {code: count} if count >= 5 * np.unique(near, return_counts=True)[1].max(initial=1) else {}
    return found
