"""From the rows of a printed table to a formula model that is proved on one worked patient."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...data.cohort import Cohort
from ...data.columns import level_key, levels_of
from ...data.durations import Duration
from ...data.errors import InputError
from ...data.variables import Variable
from ..examples import half_last_place, run_examples
from .building import formula_from_coefficients
from .coefficient_table import Row
from .expression import PLAIN_SIGNS
from .model import FormulaModel
from .printed_terms import INTERCEPT, Known

# Printed coefficients are rounded, so a right transcription may miss the printed risk by this share of it.
ROUNDING_ALLOWED = 0.02
_MOST_LEVELS = 30
_TEXT = r'"(?:[^"\\]|\\.)*"'
_WORD = r"(?<![\w.])(?!(?:and|or|not|if|else)\b)([^\W\d]\w*)\b(?!\s*\()"
_INPUT = re.compile(rf"{_TEXT}|(?:`([^`]+)`|{_WORD})(?:\s*==\s*({_TEXT}))?")


def known_columns(cohort: Cohort) -> Known:
    """What lets R's 'sexM' be read as the level M of the column sex."""
    columns = ((name, cohort.column(name)) for name in cohort.kinds)
    return {
        name: levels_of(column)[1] if column.head(10_000).nunique() <= _MOST_LEVELS else [] for name, column in columns
    }


def printed_levels(rows: Sequence[Row]) -> dict[str, list[str]]:
    """The inputs that the terms use, each with the levels that they name; none for a number."""
    inputs: dict[str, list[str]] = {}
    for row in rows:
        for in_backticks, word, level in _INPUT.findall(row.term):
            levels = inputs.setdefault(name, []) if (name := in_backticks or word) else []
            if level and json.loads(level) not in levels:
                levels.append(json.loads(level))
    return inputs


def without_reference(rows: Sequence[Row]) -> list[str]:
    """The categories whose reference level the table leaves out, as R and lifelines do."""
    referenced = printed_levels([row for row in rows if row.coefficient == 0])
    return [name for name, levels in printed_levels(rows).items() if levels and name not in referenced]


def table_inputs(rows: Sequence[Row], references: Mapping[str, Sequence[str]]) -> dict[str, Variable]:
    """`references` are the further levels of each category, which have no coefficient."""
    for name in without_reference(rows):
        if not references.get(name):
            raise InputError(f"The table does not show the reference level of '{name}'. Name it.")
    inputs = {}
    for name, levels in printed_levels(rows).items():
        every = {level_key(level): level for level in (*references.get(name, ()), *levels)}
        inputs[name] = Variable(type="category", levels=tuple(every.values())) if levels else Variable()
    return inputs


def read_baseline(entries: Sequence[str]) -> dict[str, Any]:
    """The keys of a formula file for entries such as '5y=0.804'."""
    curve: dict[Duration, float] = {}
    for entry in entries:
        if not (found := re.fullmatch(r"\s*([^=:]+?)\s*[=:]\s*(\d*[.,]?\d+)\s*(%?)\s*", entry)):
            raise InputError(f"The baseline '{entry[:40]}' cannot be read. Write it like 5y=0.804.")
        if (time := Duration.parse(found[1], None)) in curve:
            raise InputError(f"The baseline at {time} is given twice. Give it once.")
        curve[time] = float(found[2].replace(",", ".")) / (100 if found[3] else 1)
    if not curve:
        return {}
    unit = next(iter(curve)).unit
    return {"time_unit": unit, "baseline_survival": {time.to(unit): value for time, value in curve.items()}}


def mean_predictor(means: Mapping[Row, float | None]) -> float | None:
    """The average patient's linear predictor from each term's mean, or None while one is not known."""
    known = [row.coefficient * mean for row, mean in means.items() if mean is not None]
    return sum(known) if len(known) == len(means) else None


def transcribed_model(
    name: str,
    link: str,
    rows: Sequence[Row],
    inputs: Mapping[str, Variable],
    *,
    baseline: Sequence[str] = (),
    centre: float | None = None,
    **keys: Any,
) -> FormulaModel:
    """`centre` is the linear predictor of the patient whom the baseline describes: 0 if it is not centred."""
    coefficients = {row.term: row.coefficient for row in rows}
    if len(coefficients) < len(rows):
        raise InputError("Two rows of the table have the same term. Correct or remove one.")
    intercept = coefficients.pop(INTERCEPT, None)
    if (intercept is None) == (link == "logistic"):
        raise InputError(
            "A logistic model needs its intercept. Add a row 'Intercept'."
            if intercept is None
            else "The table has an intercept, which a Cox or Fine-Gray model has not. Is it a logistic model?"
        )
    if baseline and centre is None:
        raise InputError(
            "Say whether the baseline is centred: give the mean linear predictor if it describes the average patient, "
            "or 0 if it describes one whose terms are all zero."
        )
    start = (intercept or 0) - (centre or 0)
    return formula_from_coefficients(
        name, link, inputs, coefficients, intercept=start, **read_baseline(baseline), **keys
    )


def proved(model: FormulaModel, patient: Mapping[str, object], answer: str, horizon: str | None = None) -> FormulaModel:
    """The model with this worked example, which it must pass. `answer` is the printed risk, as 0.105 or 10.5%, or the
    linear predictor of a model that has no baseline."""
    if not (found := re.fullmatch(r"\s*(-?\d*[.,]?\d+)\s*(%?)\s*", answer.translate(PLAIN_SIGNS))):
        raise InputError(f"The worked patient's answer '{answer[:40]}' is not a number. Write a risk like 10.5%.")
    number, factor = found[1].replace(",", "."), 0.01 if found[2] else 1.0
    value = round(float(number) * factor, 12)
    if model.gives_risk and not 0 < value < 1:
        raise InputError(
            "The worked patient's risk is not between 0 and 1. Write a percentage with its sign, as 10.5%."
        )
    tolerance = max(min(half_last_place(number) * factor, 0.005), ROUNDING_ALLOWED * abs(value))
    example = {
        "inputs": {name: None if given is None else str(given) for name, given in patient.items()},
        "risk" if model.gives_risk else "score": value,
        "horizon": horizon,
        "tolerance": float(f"{tolerance:.3g}"),
    }
    run_examples(model := model.described(examples=[example]), "The model")
    return model
