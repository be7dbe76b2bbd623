"""Do the predictions point the right way, and is none of it hindsight?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...validation.arrays import Flags, Floats
from ..columns import levels_of, numbers_of
from ..mapping.rules import ColumnRule
from .check import Check, Inspection, NotApplicable, Problem, Remedy, Skipped
from .evidence import FEWEST, MOST_CASES, separation

BY_VALUE, BY_MISSINGNESS = 0.98, 0.9
SURE = 3.0
_HINDSIGHT = "If it is recorded after the outcome, the model looks better than it could be in use."


def _backwards(study: Inspection) -> Iterator[Problem]:
    if not any(model.name for model in study.models):
        raise NotApplicable
    for model in study.models:
        if model.predictions is None:
            raise Skipped
        sample = study.sample(model.horizon)
        auc, distance = separation(model.predictions[sample.rows], sample.case)
        if distance < -2 and auc < 0.45:
            name = next(iter(model.inputs))
            reverse = f'derive its reverse, as in --derive "reversed=1 - `{name}`"'
            fix = f"If higher means healthier, {reverse if model.is_risk else 'say so with --lower-is-worse'}."
            yield Problem(
                f"'{model.name}' runs backwards: patients with the event get lower values.",
                "It may predict survival, or the wrong code may be named as the event. Nothing is flipped for you.",
                f"Check --event-value. {fix if model.is_column else 'Check the signs and the coding of its inputs.'}",
                name if model.is_column else None,
                mild=distance > -SURE,
            )


def _percent_under_one(study: Inspection) -> Iterator[Problem]:
    """With a rare outcome, percentages can all lie under 1 and pass for probabilities."""
    columns = [model for model in study.models if model.is_column and model.is_risk]
    if not columns:
        raise NotApplicable
    for model in columns:
        sample, name = study.sample(model.horizon), next(iter(model.inputs))
        risks = None if model.predictions is None else model.predictions[sample.rows]
        if risks is not None and sample.enough() and ((risks >= 0) & (risks <= 1)).all():
            ratio = np.average(risks, weights=sample.weight) / sample.observed
            for factor in (0.01, 100):
                if 1 / 3 < ratio * factor < 3 and (risks * factor <= 1).all():
                    yield Problem(
                        f"Risks in '{name}' are about 100 times {'higher' if factor < 1 else 'lower'} than observed.",
                        "They may be percentages." if factor < 1 else "They may have been divided by 100 twice.",
                        f'If so, give --convert "{name}={factor}".',
                        name,
                        remedies=(Remedy(f"Multiply by {factor}", ColumnRule(factor=factor)),),
                    )


def _outcomes(study: Inspection) -> list[tuple[np.ndarray, Flags]]:
    """Rows with who had the event: ever, among all with a known outcome, and by the first horizon."""
    if study.coding is None or study.coding.event_value is None:
        raise Skipped
    random, status = np.random.default_rng(0), study.coding.status
    groups = [np.flatnonzero(status == 1), np.flatnonzero(status == 0)]
    rows = np.concatenate([random.choice(group, min(len(group), MOST_CASES), replace=False) for group in groups])
    found = [(rows, status[rows] == 1)]
    if study.horizons and study.analysed:
        sample = study.sample(study.horizons[0])
        found.append((sample.rows, sample.case))
    return found


def _as_ranking(column: pd.Series, is_category: bool, case: Flags) -> Floats:
    """A category ranks by each level's share of events, if it has few enough levels for that to mean anything."""
    if not is_category:
        return numbers_of(column)
    codes, levels = levels_of(column)
    if len(levels) * FEWEST > min(case.sum(), (~case).sum()) * 2:
        return np.full(len(codes), np.nan)
    shares = np.bincount(codes + 1, case) / np.maximum(np.bincount(codes + 1), 1)
    return np.where(codes < 0, np.nan, shares[codes + 1])


def _separates(values: Floats, case: Flags, bound: float) -> bool:
    auc, distance = separation(values, case)
    return max(auc, 1 - auc) >= bound and abs(distance) > 5


def _other_outcomes(study: Inspection) -> dict[str, str]:
    """Inputs that hold a second follow-up time, as that to recurrence beside that to death, or the event at its end."""
    if (name := study.roles.time) not in study.cohort.kinds or name is None:
        return {}
    rows = np.arange(0, study.cohort.rows, study.cohort.rows // MOST_CASES + 1)
    time, found = numbers_of(study.cohort.column(name).take(rows)), {}
    parts = {other: study.cohort.column(other).take(rows) for other, _ in study.inputs() if other != name}
    flags = {other: levels_of(part)[0] for other, part in parts.items() if part.nunique() == 2}
    for other, part in parts.items():
        if _is_follow_up(values := numbers_of(part), time):
            found[other] = f"'{other}' runs with the follow-up in '{name}', so it seems to be a follow-up time too."
            for flag, codes in flags.items():
                if _separates(np.where(codes < 0, np.nan, codes), values < time, BY_MISSINGNESS):
                    found[flag] = f"'{flag}' seems to be the event that ends the follow-up in '{other}'."
    return found


def _is_follow_up(values: Floats, time: Floats) -> bool:
    """It is the same time in any unit, or ends with it for many patients and otherwise always on one side of it."""
    known = np.isfinite(values) & np.isfinite(time)
    values, time = values[known], time[known]
    if min(len(np.unique(values)), len(np.unique(time))) < 2 * FEWEST:
        return False
    one_side = max((values <= time).mean(), (values >= time).mean())
    return bool(np.corrcoef(values, time)[0, 1] > 0.999 or ((values == time).mean() > 0.2 and one_side > 0.98))


def _leaks(study: Inspection) -> Iterator[Problem]:
    if not (inputs := study.inputs()):
        raise NotApplicable
    outcomes, others = _outcomes(study), _other_outcomes(study)
    predictions = {name for model in study.models if model.is_column for name in model.inputs}
    for name, variable in inputs:
        column, fix = study.cohort.column(name), "Use only what was known when the prediction was due."
        parts = [(column.take(rows), case) for rows, case in outcomes]
        if name in (study.roles.event, study.roles.time):
            yield Problem(f"'{name}' is both the outcome and a predictor.", _HINDSIGHT, fix, name)
        elif name in others:
            yield Problem(others[name], _HINDSIGHT, fix, name)
        elif any(_separates(_as_ranking(part, bool(variable.levels), case), case, BY_VALUE) for part, case in parts):
            message = f"'{name}' alone tells almost perfectly who has the event."
            yield Problem(message, _HINDSIGHT, fix, name, mild=name in predictions)
        elif column.hasnans and any(
            _separates(1.0 * part.isna().to_numpy(), case, BY_MISSINGNESS) for part, case in parts
        ):
            yield Problem(f"Whether '{name}' is missing all but gives away the outcome.", _HINDSIGHT, fix, name)


CHECKS = (
    Check("backwards", "stop", "Higher predictions go with more events", _backwards),
    Check("percent_as_probability", "stop", "Risks are not off by a factor of 100", _percent_under_one),
    Check("leakage", "stop", "No predictor gives the outcome away", _leaks),
)
