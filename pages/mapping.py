"""Between model and study: match the cohort's columns to the model's inputs, add columns, and say who is eligible."""

import streamlit as st

from ..core.intake.mapping import mapped_cohort
from ..core.intake.typed_rules import apply_lines, rules_as_lines
from ..core.study.data import DataSettings
from ..data.cohort import Cohort
from ..data.errors import quoted
from ..data.mapping.rules import ColumnRule
from .shell.navigation import PagePlan, go_to, next_step, shown_refusal
from .widgets import draft
from .widgets.current import chosen_inputs, data_settings, step_after_mapping, supplied_cohort
from .widgets.matching import match_inputs
from .widgets.text import literal

_ELIGIBILITY = ("Rules that a patient must meet, one on each line", "age >= 18 # Children")
_FURTHER_RULES = {
    "derived": ("New columns", "bmi = weight / height ** 2"),
    "bands": ("Cut a number into bands", "age group = age: 65, 80"),
    "data_rules": ("Checks of your own", "systolic > diastolic"),
    "conversions": ("Convert a unit, multiplying by", "creatinine = 1/88.4"),
    "valid_ranges": ("Set values outside a range to missing", "age = 18, 110"),
}


def mapping_page() -> None:
    st.title("Mapping and eligibility")
    supplied, settings = supplied_cohort(), data_settings()
    answers = {}
    with st.container(), shown_refusal():
        answers = _questions(supplied, settings)
    _confirmed(settings)
    typed, applying = _own_rules(settings)
    unanswered = [chosen_inputs()[name].label or name for name, rule in answers.items() if rule is None]
    # Never disabled: an input may be answered by a new column that is typed but not yet applied.
    note = literal(f"Still to match: {quoted(unanswered)}.") if unanswered else ""
    following, onwards = step_after_mapping()
    confirming = next_step(f"Confirm and {onwards}", note=note)
    if applying or confirming:
        with st.bottom, shown_refusal():
            rules = {name: rule for name, rule in answers.items() if rule and confirming}
            changes, effect = apply_lines(typed, rules, supplied, settings, chosen_inputs())
            draft.update(**changes)
            draft.update(_effect=[data_settings().model_dump_json(), effect])
            draft.leave_unfinished("mapping", "")
            draft.reset("_rules:")
            if confirming and not unanswered:
                go_to(following)
            st.rerun()


def _questions(supplied: Cohort, settings: DataSettings) -> dict[str, ColumnRule | None]:
    inputs, heading = chosen_inputs(), st.container()
    cohort = draft.remembered("mapped", (settings, inputs), lambda: mapped_cohort(supplied, settings, inputs))
    taken = [name for name in (settings.id, settings.event, settings.time) if name]
    if answers := match_inputs(cohort, inputs, "mapping", taken):
        heading.write(
            "These inputs do not fit the cohort as it is. Check each proposal: none is used until you confirm. If the "
            "file lacks an input, work it out under “New columns” below, or bring a file that has it."
        )
    else:
        heading.write("No columns need matching. Go on, unless some patients should be left out.")
    return answers


def _confirmed(settings: DataSettings) -> None:
    if settings.mapping:
        st.subheader("Already applied")
    for name, rule in settings.mapping.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{literal(name)}**: {literal(rule)}", width="content")
            if st.button("Undo", key=f"undo:{name}"):
                draft.update(mapping={other: kept for other, kept in draft.get("mapping").items() if other != name})
                st.rerun()


def _own_rules(settings: DataSettings) -> tuple[dict[str, list[str]], bool]:
    """The lines typed in each box, and whether the user asked to see their effect."""
    applied = rules_as_lines(settings)

    def ask(key: str, label: str, example: str) -> list[str]:
        start, hint = "\n".join(applied[key]), f"For example {example}"
        text = draft.widget(st.text_area, label, f"_rules:{key}", start, height=90, placeholder=hint)
        return [line for line in (text or "").splitlines() if line.strip()]

    st.subheader("Who is eligible?")
    box, advice = st.columns(2, vertical_alignment="center")
    with box:
        typed = {"eligibility": ask("eligibility", *_ELIGIBILITY)}
    advice.caption(
        'Without rules, everyone is. Put text in quotes, as in `ward != "ICU"`, and a column name that has spaces '
        "between backticks. Words after `#` name those who are left out, for the report."
    )
    with st.expander("New columns, bands, units and checks of your own", any(map(applied.get, _FURTHER_RULES))):
        cells = st.columns(3)
        for place, (key, wording) in enumerate(_FURTHER_RULES.items()):
            with cells[place % 3]:
                typed[key] = ask(key, *wording)
    draft.leave_unfinished("mapping", "" if typed == applied else "Rules on the Mapping page are not applied yet.")
    with st.container(horizontal=True, vertical_alignment="center"):
        applying = st.button("Apply and count")
        counted_for, effect = draft.get("_effect", ["", []])
        if typed != applied:
            st.markdown("**Not applied yet.**")
        elif counted_for == settings.model_dump_json():
            st.markdown(literal(" ".join(effect)))
    return typed, applying


PAGE = PagePlan("mapping", "Mapping and eligibility", "Validate a model", 25, mapping_page)
