"""Splits a cohort into periods, and says whose outcomes have had time to be known."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.columns import days_of, levels_of, match_names, numbers_of
from ...data.durations import DAYS
from ...data.errors import InputError, nearest
from ...data.mapping.follow_up import closing_date, dates_of
from ...validation.arrays import Flags, Ints
from ...validation.outcome import CASE
from ..run import Run

MOST_PERIODS = 60
EVENTS_PER_PERIOD = 50
# 3, 2024, 202401, 2024-01 or 2024 Q1: names that sort into the order of time.
_NUMBERED = re.compile(r"\d{1,4}|\d{6}|\d{4}[-/ ]?[QqHh]?\d{1,2}(?<!\d{5})")
_FREQUENCIES = {"month": "M", "quarter": "Q", "year": "Y"}
_LABELS = {"month": "%b %Y", "quarter": "%Y Q%q", "year": "%Y"}


@dataclass(frozen=True)
class Periods:
    """`codes` and `matured` have one entry for each row of the cohort, analysed or not. Code -1 has no period."""

    labels: list[str]
    codes: Ints
    matured: Flags
    matured_by: str | None


def split_by_period(run: Run, name: str) -> Periods:
    cohort, study = run.preparation.cohort, run.study
    if (found := match_names([name], cohort.kinds).get(name)) is None:
        raise InputError(f"--monitor-by: the cohort has no column '{name}'. {nearest(name, cohort.kinds)}")
    column = cohort.column(found)
    if column.isna().all():
        raise InputError(f"--monitor-by: '{name}' is empty. Choose the column with the date of each prediction.")
    codes, labels = (np.zeros(0, np.int64), []) if cohort.kinds[found] == "date" else levels_of(column)
    if not labels or not all(map(_NUMBERED.fullmatch, labels)):
        dates = pd.Series(dates_of(name, column, study.date_order))
        codes, labels = _calendar(run, dates)
        periods = Periods(labels, codes, *_matured(run, dates))
    elif study.period or study.outcome_window_days():
        raise InputError(
            f"--monitor-by: '{name}' holds periods, not dates, so it can neither be cut by --period nor tell whose "
            "outcome is known yet. Give a column of dates; or, if every outcome is complete, only --outcome-window 0."
        )
    else:
        periods = Periods(labels, codes, np.ones(cohort.rows, bool), None)
    if len(labels) > MOST_PERIODS:
        raise InputError(
            f"--monitor-by: '{name}' gives {len(labels):,} periods, and at most {MOST_PERIODS} can be shown. Choose a "
            "column of dates and a longer --period."
        )
    return periods


def _calendar(run: Run, dates: pd.Series) -> tuple[Ints, list[str]]:
    """Unless one was chosen, the shortest period that gives enough events in each on average."""
    events = int((run.outcome.state_at(run.horizons[0]) == CASE).sum())
    most = min(24, events / EVENTS_PER_PERIOD)
    short = (length for length in ("month", "quarter") if dates.dt.to_period(_FREQUENCIES[length]).nunique() <= most)
    length = run.study.period or next(short, "year")
    codes, found = pd.factorize(dates.dt.to_period(_FREQUENCIES[length]), sort=True)
    return codes.astype(np.int64), [period.strftime(_LABELS[length]) for period in found]


def _matured(run: Run, dates: pd.Series) -> tuple[Flags, str | None]:
    """Chosen by date alone. Keeping recent patients because their event has already come would inflate the risk."""
    study, cohort, start = run.study, run.preparation.cohort, days_of(dates)
    horizon = run.horizons[0]
    window = (study.outcome_window_days() or 0.0) if horizon is None else study.duration(horizon).to("days")
    if closing := study.closing_day():
        end = days_of(pd.Series([closing_date(closing, study.date_order)]))
    elif study.extract_date:
        end = days_of(cohort.column(study.extract_date))
    else:
        followed = numbers_of(cohort.column(study.time)) * DAYS[study.time_unit or "days"] if study.time else 0.0
        # A mistyped date in the future must not make every outcome look mature.
        reached, today = np.append(start, start + followed), days_of(pd.Series([pd.Timestamp.now()]))[0]
        end = np.max(reached, where=reached <= today, initial=np.nanmin(start))
    matured = start + window <= end + 1e-6
    # A month, since the last day in the data is one patient's.
    last = pd.Timestamp(0) + pd.Timedelta(days=float(np.nanmax(end)) - window)
    return matured, f"{last:%B %Y}" if (~matured & np.isfinite(start)).any() else None
