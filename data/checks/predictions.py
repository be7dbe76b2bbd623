"""Do the model's inputs fit it, and are its predictions usable?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..columns import levels_of, numbers_of
from ..errors import quoted
from ..mapping.applying import beyond_limit
from ..mapping.proposals import propose_levels
from ..mapping.rules import ColumnRule
from ..variables import Variable
from .check import Check, Inspection, NotApplicable, Problem, Remedy, Skipped

_MOST_LEVELS_SHOWN = 20


def _misfits(study: Inspection, *, categories: bool) -> Iterator[tuple[str, Variable, pd.Series]]:
    """Each input's recorded values that the model cannot read, apart from those that another check explains."""
    inputs = [(name, variable) for name, variable in study.inputs() if (variable.type == "category") == categories]
    if not inputs:
        raise NotApplicable
    ambiguous = {note.column for note in study.cohort.notes if note.kind == "ambiguous"}
    for name, variable in inputs:
        if categories or (study.cohort.kinds[name] != "number" and name not in ambiguous):
            column = study.cohort.column(name)
            recorded = column.notna() & ~column.isin([] if categories else beyond_limit(column))
            if study.expect.missing((read := variable.read(column))[recorded]):
                yield name, variable, column[recorded & read.isna()]


def _not_numbers(study: Inspection) -> Iterator[Problem]:
    for name, _, values in _misfits(study, categories=False):
        texts = levels_of(values)[1]
        # Stray words among numbers can be shown. A column of text may be one of names.
        count = study.cohort.column(name).count()
        mostly = len(texts) <= (_MOST_LEVELS_SHOWN if 2 * len(values) < count else 1 if len(values) < count else 0)
        yield Problem(
            f"'{name}' holds values that are not numbers{f', such as {quoted(texts[:3])}' if mostly else ''}.",
            "The model cannot use them.",
            "Correct them, or say what they mean with --recode or --missing-code.",
            name,
            len(values),
            remedies=(Remedy("Take them as missing", ColumnRule(missing_codes=tuple(texts))),) if mostly else (),
        )


def _unknown_levels(study: Inspection) -> Iterator[Problem]:
    for name, variable, values in _misfits(study, categories=True):
        unknown = levels_of(values)[1]
        few = len(unknown) <= _MOST_LEVELS_SHOWN
        proposed = propose_levels(unknown, variable.levels) if few else {}
        pairs = ",".join(f"{old}={new}" for old, new in proposed.items())
        yield Problem(
            f"'{name}' has levels that the model does not know{f': {quoted(unknown)}' if few else ''}.",
            "It has no coefficient for them.",
            f'Recode them as {quoted(variable.levels)}, as in --recode "{name}:{pairs or "OLD=NEW"}", or take them as '
            "missing with --missing-code.",
            name,
            len(values),
            remedies=(Remedy(f"Recode {pairs}", ColumnRule(levels=proposed)),) if proposed else (),
        )


def _risk_range(study: Inspection) -> Iterator[Problem]:
    names = [name for name, variable in study.inputs() if variable.type == "probability"]
    if not names:
        raise NotApplicable
    for name in names:
        values = numbers_of(study.cohort.column(name))
        if not (count := study.expect.outside(values, 0, 1)):
            continue
        message, consequence = f"Risks in '{name}' lie outside 0 to 1", "They are not probabilities."
        if np.nanmin(values) >= 0 and np.nanmax(values) <= 100 and count > np.isfinite(values).sum() / 50:
            fix = f'If they are percentages, give --convert "{name}=0.01"; give points with --score.'
            remedy = Remedy("They are percentages: divide by 100", ColumnRule(factor=0.01))
            yield Problem(f"{message}, as percentages do.", consequence, fix, name, count, remedies=(remedy,))
        else:
            fix = "Correct them, or give points or any other ranking with --score."
            yield Problem(f"{message}.", consequence, fix, name, count)


def _undefined_predictions(study: Inspection) -> Iterator[Problem]:
    for model in study.models:
        if model.predictions is None:
            raise Skipped
        failed = np.isnan(model.predictions)
        for name, variable in model.inputs.items() if failed.any() else ():
            failed &= variable.read(study.cohort.column(name)).notna().to_numpy()
        if failed.any():
            yield Problem(
                f"The model '{model.name}' gives no prediction for some patients whose inputs are complete.",
                "A value is impossible in its formula, such as the logarithm of zero.",
                "Correct those values, or leave them blank if unknown.",
                count=int(failed.sum()),
            )


def _certain_risks(study: Inspection) -> Iterator[Problem]:
    risks = [(m.name, m.predictions) for m in study.models if m.is_risk and m.predictions is not None]
    if not risks:
        raise NotApplicable
    for name, values in risks:
        if count := study.expect.outside(values[(values >= 0) & (values <= 1)], 0, 1, strict=True):
            yield Problem(
                f"'{name}' gives risks of exactly 0 or 1.",
                "For the calibration slope, intercept and curve they are moved halfway to the nearest other risk.",
                "Export the risks with more decimal places.",
                count=count,
            )


def _no_baseline(study: Inspection) -> Iterator[Problem]:
    if not study.horizons:
        raise NotApplicable
    for model in study.models:
        for horizon in model.without_baseline:
            consequence = "Only its ranking of patients is judged at that horizon."
            yield Problem(
                f"The model '{model.name}' gives no risk at {horizon}.", consequence, "Add its baseline there."
            )


def _ignored_competing_events(study: Inspection) -> Iterator[Problem]:
    if not study.roles.competing_values:
        raise NotApplicable
    for model in study.models:
        if model.ignores_competing_events:
            yield Problem(
                f"The model '{model.name}' does not allow for competing events.",
                "Its risks will tend to be higher than those observed.",
                "Read the calibration with that in mind, or use a model of cumulative incidence.",
            )


CHECKS = (
    Check("no_baseline", "warning", "Each model gives a risk at each horizon", _no_baseline),
    Check("competing_ignored", "warning", "The models allow for competing events", _ignored_competing_events),
    Check("not_a_number", "stop", "Numeric inputs hold numbers", _not_numbers, final=True),
    Check("unknown_level", "stop", "The model knows every category", _unknown_levels, final=True),
    Check("risk_range", "stop", "Risks lie between 0 and 1", _risk_range, final=True),
    Check("undefined_prediction", "stop", "Complete inputs give a prediction", _undefined_predictions),
    Check("certain_risk", "warning", "No risk is exactly 0 or 1", _certain_risks),
)
