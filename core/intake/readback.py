"""Says a study back in words, before any result is shown."""

from collections.abc import Iterable

import numpy as np

from ...data.cohort import Cohort
from ...data.columns import numbers_of
from ...data.durations import Duration
from ...data.roles import Roles, code_outcome
from ...validation.outcome import CASE, COMPETING, LOST, Outcome
from ..metrics import METRICS
from ..study.criteria import Criterion, metric_of

_FROM_A_RANKING = ("n", "events", "observed_risk", "auc", "auc_mean", "c_harrell", "c_uno")
_FROM_A_CUTOFF = ("flag_rate", "sensitivity", "specificity", "ppv", "npv")


def measures_for(gives_risk: bool) -> list[str]:
    """The metrics on which a model can be judged."""
    return [name for name in METRICS if gives_risk or name in (*_FROM_A_RANKING, *_FROM_A_CUTOFF)]


def unanswerable(criteria: Iterable[Criterion], has_cutoff: bool) -> str:
    """Which criteria a score would always leave inconclusive, and what to do; empty if there are none."""
    risks, cutoff = {}, {}
    for criterion in criteria:
        measure = criterion.metric.removesuffix("_gap")
        if measure not in measures_for(gives_risk=False):
            risks[metric_of(criterion.metric).label] = None
        elif measure in _FROM_A_CUTOFF and not has_cutoff:
            cutoff[metric_of(criterion.metric).label] = None
    advice = {
        "A score only ranks, so these would always be inconclusive: {}. Remove them.": risks,
        "These need the score at which you would act: {}.": cutoff,
    }
    return " ".join(words.format(", ".join(labels)) for words, labels in advice.items() if labels)


def read_back(cohort: Cohort, roles: Roles, horizon: Duration | None, *, repeated: bool = False) -> str:
    """Such as '3,108 patients; 347 had the event within 5 years; 119 were followed for less.'

    Where a patient may be `repeated`, it is rows that are counted.
    """
    status = code_outcome(cohort.column(roles.event), roles).status
    time = numbers_of(cohort.column(roles.time)) if roles.time and horizon else None
    known = (status >= 0) & (True if time is None else time >= 0)
    outcome = Outcome.of(status[known], None if time is None else time[known])
    end = horizon.to(roles.time_unit) if horizon and roles.time_unit else None
    counts = np.bincount(outcome.state_at(end), minlength=4)
    parts = [
        f"{cohort.rows:,} {'rows' if repeated else 'patients'}",
        f"{counts[CASE]:,} had the event{f' within {horizon}' if horizon else ''}",
    ]
    for count, words in (
        (counts[COMPETING], "had a competing event first"),
        (counts[LOST], "were followed for less"),
        (cohort.rows - len(outcome), "have no usable outcome"),
    ):
        parts += [f"{count:,} {words}"] if count else []
    return "; ".join(parts) + "."
