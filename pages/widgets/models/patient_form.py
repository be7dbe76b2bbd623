"""Asks for one patient: their values and the horizon, or their place in a cohort."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

import streamlit as st

from ....core.prediction.horizons import asked_times, time_name, usual_times
from ....core.prediction.labels import label_with_unit, range_in_words, value_in_words
from ....data.durations import Duration
from ....data.variables import Variable
from ....models.model import Model
from .. import draft
from ..text import literal

_COLUMNS = 4


def ask_patient(
    model: Model, key: str, *, private: bool = True, hints: Mapping[str, str] | None = None
) -> dict[str, object]:
    """Every field starts empty, so that no value is taken for the patient's that nobody entered."""
    values: dict[str, object] = {}
    cells = (cell for _ in count() for cell in st.columns(_COLUMNS, vertical_alignment="bottom"))
    for (name, variable), cell in zip(model.inputs.items(), cells, strict=False):
        if variable.levels:
            make, box = cell.selectbox, {"options": variable.levels, "index": None, "format_func": value_in_words}
        else:
            make, box = cell.number_input, {"value": None, "format": "%g"}
        label, hint = literal(label_with_unit(model, name)), hints[name] if hints else _hint(variable)
        values[name] = draft.widget(make, label, f"{key}:{name}", private=private, placeholder=hint, **box)
    return values


def _hint(variable: Variable) -> str:
    if variable.missing != "exclude":
        return "Optional"
    return "Choose" if variable.levels else range_in_words(variable)


def ask_horizon(model: Model, key: str) -> Duration | None:
    """None for a model whose risk names no time."""
    times = usual_times(model)
    if len(times) < 2 and not model.continuous:
        return next(iter(times), None)
    offered = {time_name(model, time).removeprefix("time "): time for time in times}
    label = "Risk by (on the model's own time scale)" if model.lacks_time_unit else "Risk by"
    box = {"options": list(offered), "accept_new_options": model.continuous, "width": 260}
    chosen = str(draft.widget(st.selectbox, label, key, list(offered)[-1], **box))
    return offered.get(chosen) or asked_times(model, [chosen])[0]


def choose_patient(label: str, key: str, listed: Mapping[int, str], find: Callable[[str], int] | None) -> int:
    """One of those listed or, where `find` can look up an identifier, anyone else."""
    left, right = st.columns([2, 1])
    typed = find and draft.widget(right.text_input, "Or type an identifier", f"{key}:typed", "", private=True).strip()
    box = {"options": listed, "format_func": listed.get, "disabled": bool(typed)}
    chosen: Any = draft.widget(left.selectbox, label, key, next(iter(listed)), private=True, **box)
    return draft.remembered(key, (find, typed), lambda: find(typed)) if find and typed else chosen
