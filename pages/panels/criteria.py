"""Acceptance criteria, one by one or from a policy."""

from typing import Any

import streamlit as st

from ...core.governance.policies import Policy, list_policies, save_policy
from ...core.intake.readback import measures_for, unanswerable
from ...core.metrics import METRICS
from ...core.report.sections.committee.acceptance import in_words
from ...core.study.criteria import Criterion, metric_of
from ...data.cohort import Cohort
from ...data.specifications import specify
from ...models.model import Model
from ..shell.navigation import shown_refusal
from ..widgets import draft
from ..widgets.text import literal
from .panel import Panel

_SCOPES = {"overall": "All patients", "subgroups": "Every subgroup"}


def _criteria(cohort: Cohort, models: list[Model]) -> None:
    st.caption(
        "What the model must achieve. Each criterion is judged by its 95% limits as met, not met or inconclusive. They "
        "are locked when the study first runs. Without any, the report gives evidence but no verdict."
    )
    chosen = draft.get("criteria", [])
    _listed(chosen)
    has_cutoff = bool(draft.get("tier_cutoffs") or draft.get("tier_search"))
    if not models[0].gives_risk and (moot := unanswerable(map(Criterion.model_validate, chosen), has_cutoff)):
        st.warning(literal(moot))
    _add(chosen, measures_for(models[0].gives_risk))
    _policies(chosen)


def _listed(chosen: list[dict[str, Any]]) -> None:
    rows = st.container(gap="xxsmall")
    for place, criterion in enumerate(map(Criterion.model_validate, chosen)):
        words, meaning, action = rows.columns([3, 4, 1], vertical_alignment="center")
        words.markdown(f"**{literal(in_words(criterion))}**")
        meaning.caption(literal(metric_of(criterion.metric).meaning))
        if action.button("Remove", key=f"criterion:{place}", width="stretch"):
            _edit(chosen[:place] + chosen[place + 1 :])


def _edit(criteria: list[dict[str, Any]]) -> None:
    policy = draft.get("policy")
    draft.update(
        criteria=criteria, policy=f"{policy.removesuffix(', edited')}, edited" if policy and criteria else None
    )
    st.rerun()


def _add(chosen: list[dict[str, Any]], measures: list[str]) -> None:
    measure, low, high, where, action = st.columns([2, 1, 1, 1.5, 1.3], vertical_alignment="bottom")
    labels, bound = {name: METRICS[name].label for name in measures}, {"value": None, "format": "%g"}
    metric = draft.choice(measure.selectbox, "Measure", "_criterion:metric", labels, "auc")
    least = draft.widget(low.number_input, "At least", "_criterion:minimum", **bound)
    most = draft.widget(high.number_input, "At most", "_criterion:maximum", **bound)
    scope = draft.choice(where.selectbox, "In", "_criterion:scope", _SCOPES)
    about = METRICS[metric]
    st.caption(literal(f"{about.label}: {about.meaning}{' Write 80% as 0.8.' if about.style == 'percent' else ''}"))
    typed = least is not None or most is not None
    draft.leave_unfinished("criterion", "An acceptance criterion is typed but not added." if typed else "")
    if action.button("Add criterion", width="stretch"):
        with shown_refusal():
            given = {"metric": metric, "minimum": least, "maximum": most, "scope": scope}
            added = specify(Criterion, given, "This cannot be added")
            draft.reset("_criterion:")
            _edit([*chosen, added.model_dump()])


def _policies(chosen: list[dict[str, Any]]) -> None:
    policies = list_policies()
    names = {key: policy.name for key, policy in policies.items()}
    choice, using, field, saving = st.columns([2.6, 1.3, 2.1, 1.4], vertical_alignment="bottom")
    key = draft.choice(choice.selectbox, "Or take them from a policy", "_policy", names)
    if using.button("Use this policy", width="stretch"):
        draft.update(policy=names[key], criteria=[criterion.model_dump() for criterion in policies[key].criteria])
        st.rerun()
    if not chosen:
        return
    name = draft.widget(field.text_input, "Name them for other studies", "_policy_name", "", max_chars=120).strip()
    if saving.button("Save as a policy", width="stretch"):
        with shown_refusal():
            save_policy(specify(Policy, {"name": name, "criteria": chosen}, "The policy cannot be saved"))
            draft.update(policy=name)
            st.success("Saved.")


PANEL = Panel(10, "Acceptance criteria", _criteria)
