"""Follow-up from dates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from ...validation.arrays import Flags, Floats
from ..columns import kind_of, label
from ..errors import InputError
from ..reading.dates import NO_DATE, dates_from_numbers, parse_dates
from ..reading.options import DateOrder

_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True)
class Calendar:
    """Each row's dates, NaT where there is none."""

    index: np.ndarray
    event: np.ndarray
    last_contact: np.ndarray
    extract: np.ndarray

    @classmethod
    def of(cls, rows: int, *dates: np.ndarray | None) -> "Calendar":
        """Clock times count only if every column has them: an event dated that day does not precede a 14:00 start."""
        index, event, last, extract = (np.full(rows, NO_DATE) if given is None else given for given in dates)
        recorded = [column for column in (index, event, last) if not np.isnat(column).all()]
        if not all(map(_has_times, recorded)):
            return cls(*(column.astype("datetime64[D]") for column in (index, event, last, extract)))
        return cls(index, event, last, extract if _has_times(extract) else extract + _DAY - np.timedelta64(1, "s"))

    def after_extract(self, happened: Flags) -> Flags:
        """Events that follow-up closed too early to count."""
        return happened & (np.where(np.isnat(self.event), self.last_contact, self.event) > self.extract)

    def days(self, *, contact_recorded: bool) -> Floats:
        """To the event, or else to the last contact, and at most to the extract date. Where no contact is recorded at
        all, as with a death register, everyone without the event is followed to the extract date."""
        end = np.where(np.isnat(self.event), self.last_contact if contact_recorded else self.extract, self.event)
        return (np.where(end > self.extract, self.extract, end) - self.index) / _DAY

    def potential_days(self) -> Floats:
        return (self.extract - self.index) / _DAY


def _has_times(dates: np.ndarray) -> bool:
    return bool((dates > dates.astype("datetime64[D]")).any())


def closing_date(text: str, order: DateOrder | None) -> np.datetime64:
    """The extract date, typed as one date for everyone."""
    return dates_of("--extract-date", pd.Series([text], dtype="category"), order)[0]


def dates_of(name: str, column: pd.Series, order: DateOrder | None) -> np.ndarray:
    """A column that must hold dates. Whatever is not plainly one is refused."""
    if kind_of(column) == "date":
        return column.to_numpy(dtype="datetime64[us]")
    rows, values = pd.factorize(column)
    if kind_of(column) == "number":
        found = dates_from_numbers(np.asarray(values, dtype=float))
    else:
        found = parse_dates(pa.array(list(map(label, values)), pa.string()), order, declared=order is not None)
    if found.doubt:
        raise InputError(f"In '{name}', {found.doubt}. Export it again, with dates like 2024-01-31.")
    if found.ambiguous.any():
        raise InputError(
            f"The dates in '{name}' could have the day or the month first, as 01/02/2024 could. Say which with "
            "--date-order day-first or month-first."
        )
    dates = np.append(found.values, NO_DATE)[rows]
    if (unread := np.isnat(dates) & (rows >= 0)).any():
        raise InputError(
            f"'{name}' must hold dates, and {int(unread.sum()):,} of its values are not dates"
            f"{f' with the {order[:-6]} first' if order else ''}, starting at patient row {unread.argmax() + 1:,}. "
            "Write them like 2024-01-31, or leave them blank if unknown."
        )
    return dates
