"""Shows why one patient's prediction is what it is."""

from collections.abc import Sequence

import pandas as pd

from ...core.explanations.patient_charts import patient_blocks
from ...core.explanations.sample import explained_times, typical_patient
from ...data.durations import Duration
from ...models.explanation.explain import explain
from ...models.model import Model
from .document import show_blocks

# One patient is explained while someone waits.
_BUDGET = 200_000


def show_patient(
    model: Model,
    inputs: pd.DataFrame,
    times: Sequence[Duration | None] = (),
    other: pd.DataFrame | None = None,
    *,
    key: str = "patient",
) -> None:
    """`inputs` is one row as `read_inputs` gives it, and the first of `times` is the horizon. Without an `other`
    patient, the comparison is with one who has the model's typical values."""
    compared_with = "a patient with typical values" if other is None else "the second patient"
    background = typical_patient(model) if other is None else other
    grid, lead = explained_times(model, [time for time in times if time])
    found = explain(model, inputs, background=background, times=grid, budget=_BUDGET)
    show_blocks(patient_blocks(model, found, inputs.iloc[0], lead=lead, compared_with=compared_with), key)
