"""A cohort's columns are numbers (float64), categories (text levels) or dates. This reads one as another."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, cast

import numpy as np
import pandas as pd

from ..validation.arrays import Floats, Ints

ColumnKind = Literal["number", "category", "date"]
YES_NO = {"1": "0", "true": "false", "yes": "no", "y": "n"}
"""Each plain way to say yes, with its no. T and F are not here: on its own, F is as likely to be female as false."""
SEXES = {"f": "female", "female": "female", "woman": "female", "women": "female"}
SEXES |= {"m": "male", "male": "male", "man": "male", "men": "male"}
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—‐", "''\"\"---")


def kind_of(column: pd.Series) -> ColumnKind:
    return "category" if column.dtype == "category" else "date" if column.dtype.kind == "M" else "number"


def label(value: object) -> str:
    """A value as it reads in a file: 1.0 is '1'."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return f"{value + 0:.15g}" if isinstance(value, float) else str(value).strip()


def level_key(value: object) -> str:
    """What two spellings of one level share: 'Yes ' and 'yes', '1.0' and '1'."""
    text = " ".join(_folded(label(value)).split())
    return re.sub(r"^(-?\d+)\.0*$|(?<=\w)\.$", r"\1", text)


def name_key(name: str) -> str:
    """What two spellings of one column name share: 'Age Group ', 'age_group' and 'AgeGroup'."""
    return re.sub(r"(?<=\w)-(?=\w)|[\s_.]+", _joint, _folded(name))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_PUNCTUATION)


def _joint(found: re.Match[str]) -> str:
    before, after = found.string[found.start() - 1 : found.start()], found.string[found.end() : found.end() + 1]
    return "_" if before.isdigit() and after.isdigit() else ""


def match_names(wanted: Iterable[str], columns: Collection[str]) -> dict[str, str]:
    """The column for each name that has one: spelled exactly so, or the only one that differs in case or spacing."""
    by_key: dict[str, list[str]] = {}
    for column in columns:
        by_key.setdefault(name_key(column), []).append(column)
    found = {name: [name] if name in columns else by_key.get(name_key(name), []) for name in wanted}
    return {name: matches[0] for name, matches in found.items() if len(matches) == 1}


def natural_order(level: str) -> tuple[float, list[str]]:
    """Sorts '2' before '10', 'stage 2' before 'stage 10', and 'Under 65' before '65 and over'."""
    number = float(level) if re.fullmatch(r"-?\d+\.?\d*", level) else np.inf
    number = -np.inf if re.match(r"(?i)(under|below|up.to|<|≤)[ =_]*-?\d", level) else number
    return number, [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", level.casefold())]


def _factorised(column: pd.Series) -> tuple[Ints, pd.Index]:
    """Flags are told apart by comparison, several times faster than by hashing."""
    if column.dtype == np.float64 and len(column) > 10_000 and column.iloc[:100].nunique() <= 2:
        values = column.to_numpy()
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        is_low, is_high = values == low, values == high
        if low < high and (is_low | is_high | np.isnan(values)).all():
            return is_low.view(np.int8) + 2 * is_high.view(np.int8) - 1, pd.Index([low, high])
    return pd.factorize(column)


def count_levels(column: pd.Series) -> int:
    return len(_factorised(column)[1])


def levels_of(column: pd.Series) -> tuple[Ints, list[str]]:
    """Each row's level number (-1 where missing), and the levels that occur, in natural order."""
    codes, values = _factorised(column)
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


def days_of(dates: pd.Series) -> Floats:
    """A column of dates as days since 1970 began."""
    return (dates.to_numpy() - np.datetime64(0, "D")) / np.timedelta64(1, "D")


def relabelled(column: pd.Series, names: Mapping[str, str | None]) -> pd.Series:
    """A category in which each level listed, however it is spelled, has its new name or (for None) is missing."""
    rows, values = pd.factorize(column)
    by_key = {level_key(old): new for old, new in names.items()}
    places, levels = pd.factorize(np.array([by_key.get(level_key(v), label(v)) for v in values.tolist()], dtype=object))
    return pd.Series(
        pd.Categorical.from_codes(cast(Sequence[int], np.append(places, -1)[rows]), pd.Index(levels)), name=column.name
    )
