"""Reads dates from text. The order of day and month is taken from the values, and never guessed."""

# pyright: reportAttributeAccessIssue=false

from dataclasses import dataclass
from datetime import date
from typing import get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...validation.arrays import Flags, Floats
from .options import DateOrder

_MONTHS = ["january", "february", "march", "april", "may", "june", "july", "august", "september", "october"]
_MONTHS += ["november", "december"]
_MONTH_NUMBERS = {spelling: n for n, name in enumerate(_MONTHS, 1) for spelling in (name, name[:3], name[:4])}
_CLOCK = (
    r"(?:(?:t|:|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>am|pm)?"
    r" ?(?:z|utc|(?P<sign>[+-])(?P<zone>\d\d):?(?P<rest>\d\d)?)?)?$"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = (
    r"^(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)日?",
    rf"^(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>[a-z]{{3,9}})\.?,?[-/ ]?{_YEAR}",
    rf"^(?P<month>[a-z]{{3,9}})\.?[- ](?P<day>\d\d?)(?:st|nd|rd|th)?,?[- ]{_YEAR}",
    rf"^(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
)
_EITHER_ORDER = rf"^(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/]{_YEAR}"
_SHORT_YEAR_FIRST = r"^(?P<year>\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"
_SPREADSHEET_ORIGIN = np.datetime64("1899-12-30", "us")
NO_DATE = np.datetime64("NaT", "us")
_HALF_CONVERTED = (
    "dates up to the 12th are a spreadsheet's dates and later ones are text, so a spreadsheet set to another country "
    "seems to have swapped the day and month of the former"
)
_YEAR_FIRST = "the last number takes more values than the first, so its dates may begin with a two-digit year"
_OTHER_ORIGIN = "the numbers could count days from 1900 as in Excel, 1960 as in SAS and Stata, or 1970 as in R"
_FEWEST_OF_EACH = 5


@dataclass(frozen=True)
class Dates:
    """`values` is NaT where the text is not a date, or is `ambiguous`. `order` is the one that the values show.
    `doubt` says why none of them can be trusted."""

    values: np.ndarray
    ambiguous: Flags
    order: DateOrder | None
    doubt: str | None


def parse_dates(texts: pa.Array, usual: DateOrder | None = None, *, declared: bool = False) -> Dates:
    """A date that reads both ways follows the other dates here, or else the `usual` order of its file."""
    texts, values = pc.utf8_lower(texts), np.full(len(texts), NO_DATE)
    for form in _FORMS:
        left = np.isnat(values)
        values[left] = _read(texts.filter(left), form)
    left = np.isnat(values)
    day_first, month_first = (_read(texts.filter(left), _EITHER_ORDER, swap) for swap in (False, True))
    shown: list[DateOrder] = []
    for order, own, other in zip(get_args(DateOrder), (day_first, month_first), (month_first, day_first), strict=True):
        if (~np.isnat(own) & np.isnat(other)).any():
            shown.append(order)
    order = shown[0] if len(shown) == 1 else None
    chosen = usual if declared or not shown else order
    ambiguous = np.zeros(len(texts), bool)
    if chosen is None:
        values[left] = np.where(day_first == month_first, day_first, NO_DATE)
        ambiguous[left] = np.isnat(values[left]) & ~(np.isnat(day_first) & np.isnat(month_first))
    else:
        values[left] = day_first if chosen == "day-first" else month_first
    only_one_way = np.isnat(day_first) != np.isnat(month_first)
    all_late = only_one_way.sum() >= _FEWEST_OF_EACH and (np.isnat(day_first) | np.isnat(month_first)).all()
    if all_late and _all_early_in_month(values[~left]):
        return Dates(values, ambiguous, order, _HALF_CONVERTED)
    return Dates(values, ambiguous, order, None if declared else _doubt_about_the_year(texts, values))


def _doubt_about_the_year(texts: pa.Array, values: np.ndarray) -> str | None:
    """21/03/15 is in 2021 in Japan and China. A cohort has more days of the month than it has years."""
    other = _read(texts, _SHORT_YEAR_FIRST)
    if (np.isnat(other) & ~np.isnat(values)).any():
        return None
    found = pd.DatetimeIndex(other).dropna()
    return _YEAR_FIRST if found.day.nunique() > max(found.year.nunique(), 12) else None


def _all_early_in_month(dates: np.ndarray) -> bool:
    return len(dates) >= _FEWEST_OF_EACH and bool((pd.DatetimeIndex(dates).day <= 12).all())


def dates_from_numbers(numbers: Floats) -> Dates:
    """Dates written as 20240131, or as a spreadsheet's count of days (from 1927 to 2119). Counts that would also
    all lie in the past if they began in 1960 are in doubt."""
    serial = (numbers >= 10_000) & (numbers <= 80_000)
    values = np.full(len(numbers), NO_DATE)
    values[serial] = _SPREADSHEET_ORIGIN + np.round(numbers[serial] * 86_400).astype("timedelta64[s]")
    packed = (numbers >= 18_000_101) & (numbers <= 99_991_231) & (numbers == np.round(numbers))
    digits = numbers[packed].astype(np.int64)
    values[packed] = _days(digits // 10_000, digits // 100 % 100, digits % 100)
    doubtful = serial.any() and numbers[serial].max() <= (date.today() - date(1960, 1, 1)).days
    return Dates(values, np.zeros(len(values), bool), None, _OTHER_ORIGIN if doubtful else None)


def _days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype(np.int64).astype("timedelta64[D]")
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(real, days.astype("datetime64[us]"), NO_DATE)


def _read(texts: pa.Array, form: str, swap: bool = False) -> np.ndarray:
    values = np.full(len(texts), NO_DATE)
    found = pc.extract_regex(texts, form + _CLOCK)
    fits, found = found.is_valid().to_numpy(zero_copy_only=False), found.drop_null()
    if not len(found):
        return values

    def part(name: str) -> Floats:
        coded = found.field(name).dictionary_encode()
        spelled = pd.Series([_MONTH_NUMBERS.get(text, text) for text in coded.dictionary.to_pylist()])
        return pd.to_numeric(spelled, errors="coerce").fillna(0).to_numpy(dtype=float)[coded.indices.to_numpy()]

    def equals(name: str, text: str) -> Flags:
        return pc.equal(found.field(name), text).to_numpy(zero_copy_only=False)

    year, month, day = part("year"), part("day" if swap else "month"), part("month" if swap else "day")
    # A two-digit year is the latest that is not beyond next year: cohorts lie in the past.
    latest = date.today().year + 1
    year = np.where(year < 100, latest - (latest - year) % 100, year)
    hour = np.where(equals("half", ""), part("hour"), part("hour") % 12 + 12 * equals("half", "pm"))
    zone = np.where(equals("sign", "-"), -1, 1) * (part("zone") * 60 + part("rest"))
    seconds = (hour * 60 + part("minute") - zone) * 60 + part("second")
    moments = _days(year, month, day) + np.round(seconds * 1e6).astype("timedelta64[us]")
    values[fits] = np.where((hour <= 24) & (part("minute") < 60), moments, NO_DATE)
    return values
