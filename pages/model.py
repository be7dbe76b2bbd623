"""Step 2: say which models are to be judged."""

from functools import partial

import streamlit as st

from ..core.intake.typed_rules import without_conversion
from ..core.study.handover import handed_over, number_units
from ..core.study.models import ModelChoice
from ..data.cohort import Cohort
from ..data.errors import quoted
from .shell.navigation import PagePlan, go_to, next_step
from .widgets import draft
from .widgets.current import (
    chosen_inputs,
    chosen_models,
    current_cohort,
    data_settings,
    other_columns,
    step_after_mapping,
    step_after_model,
)
from .widgets.models.coefficient_form import coefficient_form
from .widgets.models.sources import about_model, pick_model, upload_model
from .widgets.text import literal
from .widgets.typed_numbers import forget_numbers

_KINDS = {
    "risk": ("A column of risks", "Probabilities or percentages, already in the cohort"),
    "score": ("A column of scores", "Points or percentiles that only rank, such as 0 to 100"),
    "file": ("A formula file, or a fitted model", "YAML, JSON, CohortLens, skops, XGBoost or LightGBM"),
    "table": ("A table of coefficients", "Pasted from a paper, R or lifelines"),
    "library": ("A published or saved model", "From the library, or one added before"),
}
_SCALES = {
    "risk": {"probability": "From 0 to 1", "percent": "Percent, from 0 to 100"},
    "score": {"points": "Points", "percentile": "Percentiles"},
}
_WHICH_WAY = "Which scores mean more at risk?"
_DIRECTIONS = {"higher": "Higher", "lower": "Lower"}


def model_page() -> None:
    st.title("The model")
    cohort = current_cohort()
    with st.container():
        _chosen()
    following = step_after_model()
    label = "Match its inputs to columns" if following == "mapping" else step_after_mapping()[1].capitalize()
    if next_step(label, waiting_for="" if draft.get("models") else "First say which model is judged."):
        go_to(following)
    with st.expander("Add a comparator") if draft.get("models") else st.container():
        _add(cohort)


def _chosen() -> None:
    for place, model in enumerate(chosen_models()):
        with st.container(border=True):
            words, action = st.columns([6, 1], vertical_alignment="center")
            words.markdown(f"**{literal(model.title or model.name)}** · {'comparator' if place else 'under review'}")
            inputs = [variable.label or name for name, variable in model.inputs.items()]
            words.caption(literal(f"Uses {quoted(inputs, 30)}." if model.recomputable else model.method))
            if draft.get("models")[place]["kind"] == "score":
                _direction(place)
            if model.description:
                about_model(model, f"about:{place}")
        if action.button("Remove", key=f"remove:{place}", width="stretch"):
            _remove(place)
            st.rerun()


def _direction(place: int) -> None:
    """It can still be changed here, since it is often the checks that show it to be wrong."""
    choices = [dict(choice) for choice in draft.get("models")]
    before = choices[place].pop("direction", "higher")
    key = f"_direction:{choices[place]['source']}"
    if (chosen := draft.choice(st.radio, _WHICH_WAY, key, _DIRECTIONS, before, horizontal=True)) != before:
        choices[place] |= {"direction": chosen} if chosen == "lower" else {}
        draft.update(models=choices)
        if not place:
            _forget_cutoffs()
        st.rerun()


def _forget_cutoffs() -> None:
    for key in ("tier_cutoffs", "alert_thresholds"):
        forget_numbers(key)


def _remove(place: int) -> None:
    """What was said of this model alone goes with it."""
    choices = list(draft.get("models"))
    removed, inputs = choices.pop(place), chosen_models()[place].inputs
    draft.update(models=choices, _removed_units=draft.get("_removed_units", {}) | number_units(inputs))
    draft.reset("_direction:")
    if removed["kind"] != "model":
        draft.update(mapping=without_conversion(data_settings(), removed["source"]))
    if not place:
        draft.update(model_name="", model_version="")
        _forget_cutoffs()


def _add(cohort: Cohort) -> None:
    names, captions = {kind: name for kind, (name, _) in _KINDS.items()}, [about for _, about in _KINDS.values()]
    left, right = st.columns([2, 3])
    kind = draft.choice(left.radio, "What do you have?", "_adding:kind", names, captions=captions)
    # The forms keep what they were given, also from an earlier study, so each model needs them under new keys.
    key = f"source:{kind}:{draft.token('_adding:turn')}"
    with st.container() if kind == "table" else right:
        if kind in ("risk", "score"):
            choice = _column(cohort, kind)
        else:
            ask = {"file": upload_model, "table": partial(coefficient_form, cohort=cohort), "library": pick_model}[kind]
            choice = (source := ask(key)) and ModelChoice(kind="model", source=source)
    if choice:
        _append(choice)
        draft.reset("_adding:")
        st.rerun()


def _append(choice: ModelChoice) -> None:
    """An input that a remaining model uses stays as it is mapped."""
    in_use, earlier = chosen_inputs(), draft.get("_removed_units", {})
    draft.update(models=[*draft.get("models", []), choice.model_dump(exclude_none=True)])
    new = {name: variable for name, variable in chosen_inputs().items() if name not in in_use}
    if earlier:
        unclaimed = {name: unit for name, unit in earlier.items() if name not in new}
        draft.update(mapping=handed_over(data_settings(), earlier, new), _removed_units=unclaimed)


def _column(cohort: Cohort, kind: str) -> ModelChoice | None:
    def ask(question: str, key: str, answers: dict[str, str]) -> str | None:
        """The first answer is what a study assumes, and so is not stated."""
        chosen = draft.choice(st.radio, question, f"_adding:{kind}:{key}", answers, horizontal=True)
        return None if chosen == next(iter(answers)) else chosen

    declared = {"kind": kind, "scale": ask("Its values are", "scale", _SCALES[kind])}
    if kind == "score":
        declared["direction"] = ask(_WHICH_WAY, "direction", _DIRECTIONS)
    taken = [choice["source"] for choice in draft.get("models", [])]
    offered = [name for name in other_columns(cohort) if name not in taken]
    column = draft.widget(
        st.selectbox, "Column", "_adding:column", options=offered, index=None, placeholder="Choose a column"
    )
    return ModelChoice.model_validate(declared | {"source": column}) if column else None


PAGE = PagePlan("model", "2. Model", "Validate a model", 20, model_page)
