"""Do the model's inputs fit it, and are its predictions usable?"""

from collections.abc import Iterator

import numpy as np

from ..columns import levels_of, numbers_of
from ..errors import quoted
from .check import Check, Inspection, NotApplicable, Problem, Skipped
from .expectations import count_missing, count_outside

_MOST_LEVELS_SHOWN = 20


def _misfits(study: Inspection, *, categories: bool) -> Iterator[tuple[str, tuple[str, ...], int]]:
    inputs = [(name, variable) for name, variable in study.inputs() if (variable.type == "category") == categories]
    if not inputs:
        raise NotApplicable
    for name, variable in inputs:
        column = study.cohort.column(name)
        if count := count_missing(variable.read(column)[column.notna()]):
            yield name, variable.levels, count


def _not_numbers(study: Inspection) -> Iterator[Problem]:
    for name, _, count in _misfits(study, categories=False):
        message = f"'{name}' holds values that are not numbers."
        yield Problem(
            message, "The model cannot use them.", "Correct them, or leave them blank if unknown.", name, count
        )


def _unknown_levels(study: Inspection) -> Iterator[Problem]:
    for name, levels, count in _misfits(study, categories=True):
        column = study.cohort.column(name)
        variable = next(variable for other, variable in study.inputs() if other == name and variable.levels == levels)
        unknown = levels_of(column[variable.read(column).isna()])[1]
        shown = f": {quoted(unknown)}" if len(unknown) <= _MOST_LEVELS_SHOWN else ""
        message = f"'{name}' has levels that the model does not know{shown}."
        yield Problem(message, "It has no coefficient for them.", f"Recode them as {quoted(levels)}.", name, count)


def _risk_range(study: Inspection) -> Iterator[Problem]:
    names = [name for name, variable in study.inputs() if variable.type == "probability"]
    if not names:
        raise NotApplicable
    for name in names:
        if count := count_outside(numbers_of(study.cohort.column(name)), 0, 1):
            fix = "Divide percentages by 100; give points or any other ranking with --score."
            yield Problem(f"Risks in '{name}' lie outside 0 to 1.", "They are not probabilities.", fix, name, count)


def _undefined_predictions(study: Inspection) -> Iterator[Problem]:
    for model in study.models:
        if model.predictions is None:
            raise Skipped
        failed = np.isnan(model.predictions)
        for name, variable in model.inputs.items():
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
        if count := count_outside(values[(values >= 0) & (values <= 1)], 0, 1, strict=True):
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
    Check("not_a_number", "stop", "Numeric inputs hold numbers", _not_numbers),
    Check("unknown_level", "stop", "The model knows every category", _unknown_levels),
    Check("risk_range", "stop", "Risks lie between 0 and 1", _risk_range),
    Check("undefined_prediction", "stop", "Complete inputs give a prediction", _undefined_predictions),
    Check("certain_risk", "warning", "No risk is exactly 0 or 1", _certain_risks),
)
