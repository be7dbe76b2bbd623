"""Says a study back in words, before any result is shown."""

from collections.abc import Iterable

import numpy as np

from ...data.cohort import Cohort
from ...data.columns import numbers_of
from ...data.durations import Duration
from ...data.roles import Roles, code_outcome
from ...validation.outcome import CASE, COMPETING, LOST, Outcome
from ..metrics import METRICS
from ..study.criteria import Criterion

_FROM_A_RANKING = ("n", "events", "observed_risk", "auc", "auc_mean", "c_harrell", "c_uno")


def needing_risks(criteria: Iterable[Criterion]) -> str:
    """The measures among the criteria that a score cannot give, in words; empty if there are none."""
    return ", ".join(dict.fromkeys(METRICS[c.metric].label for c in criteria if c.metric not in _FROM_A_RANKING))


def read_back(cohort: Cohort, roles: Roles, horizon: Duration | None) -> str:
    """Such as '3,108 patients; 347 had the event within 5 years; 119 were followed for less.'"""
    status = code_outcome(cohort.column(roles.event), roles).status
    time = numbers_of(cohort.column(roles.time)) if roles.time and horizon else None
    known = (status >= 0) & (True if time is None else time >= 0)
    outcome = Outcome.of(status[known], None if time is None else time[known])
    end = horizon.to(roles.time_unit) if horizon and roles.time_unit else None
    counts = np.bincount(outcome.state_at(end), minlength=4)
    parts = [f"{cohort.rows:,} patients", f"{counts[CASE]:,} had the event{f' within {horizon}' if horizon else ''}"]
    for count, words in (
        (counts[COMPETING], "had a competing event first"),
        (counts[LOST], "were followed for less"),
        (cohort.rows - len(outcome), "have no usable outcome"),
    ):
        parts += [f"{count:,} {words}"] if count else []
    return "; ".join(parts) + "."
