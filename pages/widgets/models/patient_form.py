"""One patient's values, asked for as the model's inputs suggest. They stay in the session and are never stored."""

from itertools import count

import streamlit as st

from ....core.prediction.horizons import asked_times, time_name, usual_times
from ....core.prediction.patient import input_label, range_in_words
from ....data.durations import Duration
from ....models.model import Model
from ..text import literal


def ask_patient(model: Model, key: str, columns: int = 4) -> dict[str, object]:
    """Every field starts empty, so that no value is taken for the patient's that nobody entered."""
    values: dict[str, object] = {}
    cells = (cell for _ in count() for cell in st.columns(columns, vertical_alignment="bottom"))
    for (name, variable), cell in zip(model.inputs.items(), cells, strict=False):
        label = literal(input_label(name, variable))
        hint = "Optional" if variable.missing != "exclude" else range_in_words(variable) or None
        if variable.levels:
            values[name] = cell.selectbox(
                label, variable.levels, None, lambda level: level.replace("_", " "), f"{key}:{name}", placeholder=hint
            )
        else:
            values[name] = cell.number_input(label, value=None, format="%g", key=f"{key}:{name}", placeholder=hint)
    return values


def ask_horizon(model: Model, key: str) -> Duration | None:
    """None for a model whose risk names no time."""
    times = usual_times(model)
    if len(times) < 2 and not model.continuous:
        return next(iter(times), None)
    offered = {time_name(model, time).removeprefix("time "): time for time in times}
    label = "Risk by (on the model's own time scale)" if model.lacks_time_unit else "Risk by"
    chosen = st.selectbox(label, offered, len(offered) - 1, key=key, accept_new_options=model.continuous, width=320)
    return offered.get(str(chosen)) or asked_times(model, [str(chosen)])[0]
