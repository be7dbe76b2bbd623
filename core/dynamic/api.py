"""`cohortlens.dynamic`."""

from typing import Any, cast

from ..api import validate
from ..prediction.given import GivenCohort
from .report import DynamicReport


def dynamic(cohort: GivenCohort, *, measured_at: str, **settings: Any) -> DynamicReport:
    """Follow patients through a long table, in which `measured_at` says when each row was measured.

    Other keywords are those of `validate`, and each of the `horizons` is a window from a landmark. The report's
    `predictions` has a row for each patient and landmark. Raises `InputError` for input that cannot be used.
    """
    return cast(DynamicReport, validate(cohort, measured_at=measured_at, **settings))
