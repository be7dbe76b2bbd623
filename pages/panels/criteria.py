"""Acceptance criteria, one by one or from a policy."""

import streamlit as st

from ...core.governance.policies import Policy, list_policies, save_policy
from ...core.intake.readback import needing_risks
from ...core.metrics import METRICS
from ...core.report.sections.committee.acceptance import in_words
from ...core.study.criteria import Criterion
from ...data.cohort import Cohort
from ...data.specifications import specify
from ...models.model import Model
from ..shell.navigation import shown_refusal
from ..widgets import draft
from ..widgets.text import literal
from .panel import Panel


def _criteria(cohort: Cohort, models: list[Model]) -> None:
    st.caption(
        "Each is judged by its 95% limits as met, not met or inconclusive. They are locked when the study first runs, "
        "and a later report says if they were changed. Without any, the report gives no verdict."
    )
    _from_policy()
    chosen = draft.get("criteria", [])
    rows = st.container(gap="xxsmall")
    for place, criterion in enumerate(Criterion.model_validate(item) for item in chosen):
        words, action = rows.columns([6, 1], vertical_alignment="center")
        words.write(literal(in_words(criterion)))
        if action.button("Remove", key=f"criterion:{place}"):
            _edit(chosen[:place] + chosen[place + 1 :])
    if not models[0].gives_risk and (moot := needing_risks(map(Criterion.model_validate, chosen))):
        st.warning(literal(f"A score only ranks, so these would always be inconclusive: {moot}. Remove them."))
    _add(chosen)
    if chosen:
        _save(chosen)


def _edit(criteria: list) -> None:
    policy = draft.get("policy")
    draft.update(
        criteria=criteria, policy=f"{policy.removesuffix(', edited')}, edited" if policy and criteria else None
    )
    st.rerun()


def _from_policy() -> None:
    policies = draft.remembered("policies", draft.get("policy"), list_policies)
    choice, action = st.columns([5, 2], vertical_alignment="bottom")
    key = choice.selectbox("Start from a policy", policies, format_func=lambda key: policies[key].name)
    if action.button("Use this policy"):
        policy = list_policies()[key]
        draft.update(policy=policy.name, criteria=[criterion.model_dump() for criterion in policy.criteria])


def _add(chosen: list) -> None:
    scopes = {"overall": "All patients", "subgroups": "Every subgroup"}
    with st.form("criterion", clear_on_submit=True, border=False):
        measure, low, high, where = st.columns([2, 1, 1, 1.5])
        start = list(METRICS).index("auc")
        given = {
            "metric": measure.selectbox("Measure", METRICS, index=start, format_func=lambda name: METRICS[name].label),
            "minimum": low.number_input("At least", value=None, format="%g", help="Write 80% as 0.8."),
            "maximum": high.number_input("At most", value=None, format="%g"),
            "scope": where.selectbox("In", scopes, format_func=scopes.__getitem__),
        }
        if st.form_submit_button("Add criterion"):
            with shown_refusal():
                _edit([*chosen, specify(Criterion, given, "This cannot be added").model_dump()])


def _save(chosen: list) -> None:
    with st.form("policy", border=False):
        field, action = st.columns([5, 2], vertical_alignment="bottom")
        name = field.text_input("Keep these for other studies, under the name", max_chars=120).strip()
        if action.form_submit_button("Save as a policy"):
            with shown_refusal():
                save_policy(specify(Policy, {"name": name, "criteria": chosen}, "The policy cannot be saved"))
                draft.update(policy=name)
                st.success("Saved.")


PANEL = Panel(10, "Acceptance criteria", _criteria)
