"""A cohort's columns are numbers (float64), categories (text levels) or dates. This reads one as another."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from ..validation.arrays import Floats, Ints

ColumnKind = Literal["number", "category", "date"]


def kind_of(column: pd.Series) -> ColumnKind:
    return "category" if column.dtype == "category" else "date" if column.dtype.kind == "M" else "number"


def label(value: object) -> str:
    """A value as it reads in a file: 1.0 is '1'."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return f"{value + 0:.15g}" if isinstance(value, float) else str(value).strip()


def level_key(value: object) -> str:
    """What two spellings of one level share: 'Yes ' and 'yes', '1.0' and '1'."""
    text = " ".join(label(value).casefold().split())
    return re.sub(r"^(-?\d+)\.0*$", r"\1", text)


def natural_order(level: str) -> tuple[float, list[str]]:
    """Sorts '2' before '10' and 'stage 2' before 'stage 10'."""
    number = float(level) if re.fullmatch(r"-?\d+\.?\d*", level) else np.inf
    return number, [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", level.casefold())]


def levels_of(column: pd.Series) -> tuple[Ints, list[str]]:
    """Each row's level number (-1 where missing), and the levels that occur, in natural order."""
    codes, values = pd.factorize(column)
    names = [label(value) for value in values.tolist()]
    order = sorted(range(len(names)), key=lambda place: natural_order(names[place]))
    return np.append(np.argsort(order), -1).astype(np.int64)[codes], [names[place] for place in order]


def numbers_of(column: pd.Series) -> Floats:
    """The column as numbers; whatever is missing or is not a finite number becomes NaN."""
    if kind_of(column) == "date":
        return np.full(len(column), np.nan)
    if kind_of(column) == "category":
        values = pd.to_numeric(pd.Series(column.cat.categories, dtype=object), errors="coerce").to_numpy(dtype=float)
        numbers = np.append(values, np.nan)[column.cat.codes.to_numpy()]
    else:
        numbers = column.to_numpy(dtype=float)
    return np.where(np.isfinite(numbers), numbers, np.nan)
