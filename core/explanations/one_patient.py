"""Why one patient's prediction is what it is. For the screen alone."""

from collections.abc import Iterable, Mapping

import pandas as pd

from ...data.columns import level_key
from ...data.durations import Duration
from ...models.examples import one_patient
from ...models.explanation.explain import explain
from ...models.model import Model
from ..prediction.labels import input_label
from ..prediction.patient import has_result
from ..prediction.typical import typical_values
from ..report.document import Block, Paragraph
from ..report.parts.wording import listed
from .patient_charts import contribution_blocks
from .sample import explained_times

# One patient is explained while someone waits.
_BUDGET = 200_000


def explain_patient(
    model: Model, row: pd.DataFrame, time: Duration | None, background: pd.DataFrame, compared_with: str
) -> list[Block]:
    """`row` is as `read_inputs` gives it, and `compared_with` says in words who the background is."""
    times, lead = explained_times(model, [time] if time else [])
    found = explain(model, row, background=background, times=times, budget=_BUDGET)
    return contribution_blocks(model, found, row.iloc[0], lead=lead, compared_with=compared_with)


def comparison_values(model: Model) -> dict[str, float | str]:
    """Whom to compare with, as far as the model tells: typical values, else a first level or the middle of a range."""
    values: dict[str, float | str] = {}
    for name, variable in model.inputs.items():
        if variable.levels:
            values[name] = variable.levels[0]
        elif variable.range and None not in variable.range:
            values[name] = sum(variable.limits) / 2
    return values | typical_values(model)


def compare_patients(
    model: Model, patient: Mapping[str, object], other: Mapping[str, object], time: Duration | None
) -> list[Block]:
    """An input that `other` leaves empty has its comparison value, or else the patient's own."""
    given = comparison_values(model) | {name: value for name, value in other.items() if value is not None}
    background = one_patient(model, {**patient, **given})
    shared = [input_label(model, name) for name in model.inputs if name not in given]
    hint = Paragraph(text=f"Not compared until you enter a value below, as the model has none: {listed(shared)}.")
    if not given:
        return [hint]
    if not has_result(model, background):
        return [Paragraph(text="The model gives no result for the comparison patient. Check those values below.")]
    blocks = explain_patient(model, one_patient(model, patient), time, background, "the comparison patient")
    return [hint, *blocks] if shared else blocks


def place_of_identifier(identifiers: Iterable[object], typed: str) -> int | None:
    """The first that differs from what was typed at most in case and spacing."""
    wanted = level_key(typed)
    return next((place for place, identifier in enumerate(identifiers) if level_key(identifier) == wanted), None)
