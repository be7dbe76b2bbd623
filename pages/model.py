"""Step 2: say which models are to be judged."""

import streamlit as st

from ..core.study.models import ModelChoice
from ..data.cohort import Cohort
from ..data.columns import match_names
from ..data.errors import quoted
from .shell.navigation import PagePlan, go_to, next_step
from .widgets import draft
from .widgets.current import chosen_models, current_cohort, step_after_model
from .widgets.models.coefficient_form import coefficient_form
from .widgets.models.sources import about_model, pick_model, upload_model
from .widgets.text import literal

_KINDS = {
    "A column of risks": "Probabilities or percentages, already in the cohort",
    "A column of scores": "Points or percentiles, which only rank",
    "A formula file, or a fitted model": "YAML or JSON, a CohortLens archive, skops, XGBoost or LightGBM",
    "A table of coefficients": "Pasted from a paper, R or lifelines",
    "A published or saved model": "From the library, or one added before",
}
_RISK_SCALES = {"From 0 to 1": None, "Percent, from 0 to 100": "percent"}
_SCORE_SCALES = {"Points": None, "Percentiles": "percentile"}
_DIRECTIONS = {"Higher": None, "Lower": "lower"}


def model_page() -> None:
    st.title("The model")
    cohort = current_cohort()
    _chosen(cohort)
    if draft.get("models") and next_step("Design the study"):
        go_to(step_after_model())
    with st.expander("Add a comparator") if draft.get("models") else st.container():
        _add(cohort)


def _chosen(cohort: Cohort) -> None:
    choices = draft.get("models", [])
    for place, model in enumerate(chosen_models()):
        with st.container(border=True):
            words, action = st.columns([6, 1], vertical_alignment="center")
            words.markdown(f"**{literal(model.title or model.name)}** · {'comparator' if place else 'under review'}")
            words.caption(literal(f"Uses {quoted(model.inputs, 30)}." if model.recomputable else model.method))
            found = match_names(model.inputs, cohort.kinds)
            if absent := [name for name in model.inputs if name not in found]:
                st.warning(literal(f"The cohort has no column {quoted(absent)}. You will match columns next."))
            if model.description:
                about_model(model, f"about:{place}")
        if action.button("Remove", key=f"remove:{place}"):
            draft.update(models=choices[:place] + choices[place + 1 :], _model_turn=draft.get("_model_turn", 0) + 1)
            if not place:
                draft.update(tier_cutoffs=[])
            st.rerun()


def _add(cohort: Cohort) -> None:
    turn = f"{len(draft.get('models', []))}:{draft.get('_model_turn', 0)}"
    offered = {"options": _KINDS, "captions": list(_KINDS.values())}
    kind = list(_KINDS).index(
        draft.widget(st.radio, "What do you have?", f"_kind:{turn}", next(iter(_KINDS)), **offered)
    )
    if kind < 2:
        choice = _column(cohort, turn, is_risk=kind == 0)
    else:
        ask = (upload_model, lambda key: coefficient_form(key, cohort), pick_model)[kind - 2]
        choice = (source := ask(f"source:{kind}:{turn}")) and ModelChoice(kind="model", source=source)
    if choice:
        draft.update(models=[*draft.get("models", []), choice.model_dump(exclude_none=True)])
        st.rerun()


def _column(cohort: Cohort, turn: str, *, is_risk: bool) -> ModelChoice | None:
    left, right = st.columns(2)
    scales = _RISK_SCALES if is_risk else _SCORE_SCALES
    declared = {"scale": scales[left.radio("Its values are", scales, horizontal=True, key=f"scale:{is_risk}:{turn}")]}
    if not is_risk:
        direction = right.radio("Which scores mean more at risk?", _DIRECTIONS, horizontal=True, key=f"worse:{turn}")
        declared["direction"] = _DIRECTIONS[direction]
    taken = {draft.get("id"), draft.get("event"), draft.get("time"), *(m["source"] for m in draft.get("models", []))}
    offered = [name for name in cohort.kinds if name not in taken]
    column = st.selectbox("Column", offered, index=None, key=f"column:{turn}")
    kind = "risk" if is_risk else "score"
    return ModelChoice.model_validate({"kind": kind, "source": column, **declared}) if column else None


PAGE = PagePlan("model", "2. Model", "Validate a model", 20, model_page)
