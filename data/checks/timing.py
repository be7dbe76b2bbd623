"""Are the dates in order, and is follow-up in the unit declared?"""

from collections.abc import Iterator

import numpy as np

from ..durations import DAYS, Duration, TimeUnit
from ..roles import words_of
from .check import Check, Inspection, NotApplicable, Problem, Skipped

LONGEST_LIFE, LONG_STUDY = 120, 40
"""Years."""


def _date_order(study: Inspection) -> Iterator[Problem]:
    if (dates := study.calendar) is None:
        raise NotApplicable
    status = study.coding.status if study.coding and study.coding.event_value else np.full(study.cohort.rows, -1)
    dated, today = ~np.isnat(dates.event), np.datetime64("today") + np.timedelta64(2, "D")
    ends = np.fmin(np.fmax(dates.event, dates.last_contact), dates.extract)
    correct = "Correct the dates, check the order of day and month, or leave those rows out by an eligibility rule."
    for rows, message, consequence, mild in (
        (dates.event < dates.index, "Events are dated before the index date.", "They cannot test a prediction.", False),
        (
            dates.last_contact < dates.index,
            "The last contact is before the index date.",
            "One of them is wrong.",
            False,
        ),
        (dates.extract < dates.index, "The index date is after the extract date.", "There is no follow-up.", False),
        (ends > today, "Follow-up ends in the future.", "It may be a placeholder, such as 9999-12-31.", False),
        (
            dated & (status == 0) & ~(dates.event > dates.extract),
            "Rows without the event have an event date.",
            "Either the outcome or the date is wrong.",
            False,
        ),
        (
            (dates.event > dates.last_contact) & (status > 0),
            "Events are dated after the last contact.",
            "If events are heard of for longer than survival is, the observed risk is too high.",
            True,
        ),
        (
            (dates.event > dates.extract) | (dates.last_contact > dates.extract),
            "Some dates are after the extract date.",
            "Follow-up was cut there, and later events are not counted.",
            True,
        ),
    ):
        if count := int(rows.sum()):
            yield Problem(message, consequence, "Check the dates." if mild else correct, count=count, mild=mild)


def _time_unit(study: Inspection) -> Iterator[Problem]:
    name, unit = study.roles.time, study.roles.time_unit
    if name is None or unit is None or name not in study.named_columns:
        raise NotApplicable
    if not study.analysed:
        raise Skipped
    longest = float(np.quantile(study.analysed.time, 0.99))
    possible: list[TimeUnit] = [other for other in DAYS if longest * DAYS[other] <= LONGEST_LIFE * DAYS["years"]]
    years, words = longest * DAYS[unit] / DAYS["years"], words_of(name)
    named = None if any(map(str.isdigit, name)) else next((other for other in DAYS if other in words), None)
    misfit = _misfits(study, unit, possible)
    fitting = [other for other in possible if misfit.get(unit, 0) > np.log(3) and misfit.get(other, 9) < np.log(1.5)]
    if years > LONGEST_LIFE:
        evidence, likely, mild = (
            f"it would last about {float(f'{years:.2g}'):,g} years",
            named or next(iter(fitting), None),
            False,
        )
    elif named and named != unit and named in possible and misfit.get(named, 0) <= misfit.get(unit, 0):
        evidence, likely, mild = f"its name says {named}", named, False
    elif fitting and named != unit:
        evidence, likely, mild = (
            f"the observed risk fits the predictions only in {fitting[0]}",
            fitting[0],
            years < LONG_STUDY,
        )
    else:
        return
    fix = f"If it is in {likely}, give --time-unit {likely}." if likely and likely != unit else "Check --time-unit."
    message = f"Follow-up in '{name}' {'may not be' if mild else 'does not seem to be'} in {unit}: {evidence}."
    yield Problem(message, "The model would be judged at the wrong time.", fix, name, mild=mild)


def _misfits(study: Inspection, unit: TimeUnit, possible: list[TimeUnit]) -> dict[TimeUnit, float]:
    """For each unit, the absolute log of observed over predicted risk, were follow-up in that unit."""
    model = next((m for m in study.models if m.is_risk and m.predictions is not None and m.horizon), None)
    if model is None or model.predictions is None or model.horizon is None or study.analysed is None:
        return {}
    rows = slice(None, None, len(study.analysed) // 50_000 + 1)
    outcome, risks = study.analysed.take(np.arange(len(study.analysed))[rows]), model.predictions[study.kept][rows]
    known = (risks >= 0) & (risks <= 1)
    expected, found = np.average(risks[known], weights=outcome.weight[known]) if known.any() else 0, {}
    for other in DAYS:
        if expected <= 0 or other not in (unit, *possible):
            continue
        horizon = Duration(model.horizon, unit).to(other)
        observed = outcome.at(horizon).whole.observed[0] if horizon <= outcome.time.max() else 0
        found[other] = abs(np.log(observed / expected)) if observed > 0 else np.inf
    return found


CHECKS = (
    Check("date_order", "stop", "Dates are in order", _date_order),
    Check("time_unit", "stop", "Follow-up seems to be in the unit declared", _time_unit),
)
