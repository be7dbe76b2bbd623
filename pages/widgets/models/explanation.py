"""Shows why one patient's prediction is what it is."""

import pandas as pd

from ....core.explanations.patient_charts import patient_blocks
from ....core.explanations.sample import explained_times
from ....data.durations import Duration
from ....models.explanation.explain import explain
from ....models.model import Model
from ..document import show_blocks

# One patient is explained while someone waits.
_BUDGET = 200_000


def show_patient(
    model: Model, inputs: pd.DataFrame, time: Duration | None, background: pd.DataFrame, compared_with: str
) -> None:
    """`inputs` is one row as `read_inputs` gives it, and `compared_with` says in words who the background is."""
    grid, lead = explained_times(model, [time] if time else [])
    found = explain(model, inputs, background=background, times=grid, budget=_BUDGET)
    show_blocks(patient_blocks(model, found, inputs.iloc[0], lead=lead, compared_with=compared_with), "drivers")
