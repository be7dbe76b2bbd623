"""Which sets of patients are compared with each other."""

from typing import Any

import streamlit as st

from ...core.intake.offered import published_levels
from ...data.cohort import Cohort
from ...models.model import Model
from ..widgets import draft
from ..widgets.cohorts import second_cohort
from ..widgets.current import other_columns
from ..widgets.text import literal
from .panel import Panel

_SOURCES = ("Nothing", "Their data", "A published table")


def _case_mix(cohort: Cohort, models: list[Model]) -> None:
    names = [name for name, kind in cohort.kinds.items() if kind != "date" and name != draft.get("id")]
    draft.widget(
        st.multiselect, "Compare characteristics by", "compare_by", [], options=names, placeholder="For example outcome"
    )
    draft.widget(st.checkbox, "Add a heat map of correlations", "correlations", False)
    given = _SOURCES[1 if draft.get("development_cohort") else 2 if draft.get("development_summaries") else 0]
    question = "What do you have on the patients that the model was developed on?"
    source = draft.widget(st.radio, question, "_development", given, options=_SOURCES, horizontal=True)
    asked = "The development cohort, in the model's names and units"
    draft.update(
        development_cohort=second_cohort(asked, "development_cohort") if source == _SOURCES[1] else None,
        development_summaries=_published(cohort, models[0]) if source == _SOURCES[2] else None,
    )


def _published(cohort: Cohort, model: Model) -> dict[str, Any] | None:
    before = draft.get("development_summaries") or {"columns": {}}
    patients = draft.widget(
        st.number_input, "Number of patients", "_patients", before.get("patients"), min_value=2, value=None
    )
    label = "Characteristics in the table"
    chosen = draft.widget(st.multiselect, label, "_published", [*before["columns"]], options=other_columns(cohort))
    columns = {name: _summary(cohort, model, name, before["columns"].get(name, {})) for name in chosen}
    columns = {name: summary for name, summary in columns.items() if any(summary.values())}
    return {"patients": patients, "columns": columns} if columns else None


def _summary(cohort: Cohort, model: Model, name: str, before: dict[str, Any]) -> dict[str, Any]:
    coded = name in draft.get("categorical", [])
    levels = draft.remembered(
        f"published:{name}", (cohort, coded), lambda: published_levels(cohort, model, name, coded=coded)
    )
    places = st.columns(4)

    def ask(place: int, what: str, default: float | None, **limits: Any) -> float | None:
        make, label = places[place % 4].number_input, literal(f"{name}: {what}")
        return draft.widget(make, label, f"_published:{name}:{what}", default, value=None, format="%g", **limits)

    if not levels:
        return before | {
            "mean": ask(0, "mean", before.get("mean")),
            "sd": ask(1, "SD", before.get("sd"), min_value=0.0),
        }
    known = {level: 100 * float(share) for level, share in before.get("shares", {}).items()}
    typed = {
        level: ask(place, f"{level} (%)", known.get(level), min_value=0.0, max_value=100.0)
        for place, level in enumerate(levels)
    }
    return {"shares": {level: share / 100 for level, share in typed.items() if share is not None}}


PANEL = Panel(40, "Compare groups, or the development patients", _case_mix, "More analyses")
