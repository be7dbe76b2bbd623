"""Between model and study: match the cohort's columns to the model's inputs, add columns, and say who is eligible."""

from typing import Any

import streamlit as st

from ..core.intake.mapping import mapped_cohort
from ..core.intake.typed_rules import apply_lines, rules_as_lines
from ..core.study.data import DataSettings
from ..data.cohort import Cohort
from ..data.errors import InputError
from ..data.mapping import proposals
from ..data.mapping.rules import ColumnRule
from ..data.variables import Variable
from .shell.navigation import PagePlan, go_to, next_step
from .widgets import draft
from .widgets.current import chosen_inputs, data_settings, supplied_cohort
from .widgets.text import literal

MOST_QUESTIONS = 25
_MISSING = "(not known)"
_RULES = {
    "eligibility": ("Who is eligible, in order", "age >= 18 # Children"),
    "derived": ("New columns", "bmi = weight / height ** 2"),
    "bands": ("Bands", "age group = age: 65, 80"),
    "data_rules": ("Checks of your own", "systolic > diastolic"),
    "conversions": ("Convert a unit", "creatinine = 1/88.4"),
    "valid_ranges": ("Set values outside a range to missing", "age = 18, 110"),
}


def mapping_page() -> None:
    st.title("Mapping and eligibility")
    supplied, settings, inputs = supplied_cohort(), data_settings(), chosen_inputs()
    changes, answered, asked = {}, False, []
    try:
        cohort, asked = draft.remembered(
            "questions", (settings, inputs), lambda: _questions(supplied, settings, inputs)
        )
    except InputError as error:
        st.error(literal(error))
    else:
        if asked:
            st.write(
                "These inputs do not fit the cohort as it is. Check each proposal: none is used until you confirm."
            )
        elif inputs:
            st.success("Every input of the model has a column that fits it.")
        taken = {*inputs, settings.id, settings.event, settings.time}
        found = {name: _question(name, inputs[name], cohort, taken) for name in asked[:MOST_QUESTIONS]}
        changes = {name: rule for name, rule in found.items() if rule}
        answered = len(changes) == len(asked)
    _confirmed(settings)
    typed, applying = _own_columns_and_rows(settings, expanded=not asked)
    confirming = next_step("Confirm and design the study")
    if applying or confirming:
        try:
            kept, effect = apply_lines(typed, changes if confirming else {}, supplied, settings, inputs)
        except InputError as error:
            st.bottom.error(literal(error))
        else:
            draft.update(**kept, _rules_effect=effect, _rules_applied=draft.get("_rules_applied", 0) + 1)
            go_to("study") if confirming and answered else st.rerun()


def _questions(supplied: Cohort, settings: DataSettings, inputs: dict[str, Variable]) -> tuple[Cohort, list[str]]:
    cohort = mapped_cohort(supplied, settings, inputs)
    return cohort, proposals.open_questions(cohort, inputs)


def _question(name: str, variable: Variable, cohort: Cohort, taken: set[Any]) -> ColumnRule | None:
    """The user's answer for one input, or None while part of it is open."""
    box, source = st.container(border=True), name
    box.markdown(f"**{literal(variable.label or name)}**" + (literal(f" in {variable.unit}") if variable.unit else ""))
    if name not in cohort.kinds:
        names = list(cohort.kinds)
        likely = draft.remembered(
            f"column:{name}", names, lambda: proposals.propose_column(name, variable, cohort, taken)
        )
        source = box.selectbox("Its column", names, index=names.index(likely) if likely else None, key=f"source:{name}")
        if source is None:
            return None
    column, rule = cohort.column(source), ColumnRule(source=None if source == name else source)
    if not variable.levels:
        found = proposals.propose_conversion(name, variable, column, cohort.labels.get(source, source))
        if found and box.checkbox(literal(f"Convert by {found}"), value=True, key=f"convert:{name}:{source}"):
            return rule.model_copy(update={"factor": found.factor, "offset": found.offset})
        return rule
    unknown = proposals.unknown_levels(column, variable)
    if len(unknown) > proposals.MOST_LEVELS:
        box.warning(literal(f"'{source}' has too many different values for a category. Cut it into bands below."))
        return None
    proposed, offered, cells = (
        proposals.propose_levels(unknown, variable.levels),
        [*variable.levels, _MISSING],
        box.columns(3),
    )
    answers = {
        text: cells[place % 3].selectbox(
            literal(f"'{text}' means"),
            offered,
            index=offered.index(proposed[text]) if text in proposed else None,
            key=f"level:{name}:{source}:{text}",
        )
        for place, text in enumerate(unknown)
    }
    levels = {text: level for text, level in answers.items() if level != _MISSING}
    codes = tuple(text for text in answers if text not in levels)
    return None if None in answers.values() else rule.model_copy(update={"levels": levels, "missing_codes": codes})


def _confirmed(settings: DataSettings) -> None:
    for name, rule in settings.mapping.items():
        words, action = st.columns([6, 1], vertical_alignment="center")
        words.markdown(f"**{literal(name)}**: {literal(rule)}")
        if action.button("Undo", key=f"undo:{name}"):
            draft.update(mapping={other: kept for other, kept in draft.get("mapping").items() if other != name})
            st.rerun()


def _own_columns_and_rows(settings: DataSettings, *, expanded: bool) -> tuple[dict[str, list[str]], bool]:
    """The lines typed in each box, and whether the user asked to see their effect."""
    lines, title = rules_as_lines(settings), "Eligibility, new columns and your own rules"
    with st.expander(title, expanded or any(lines.values())):
        st.caption("One on each line. Put a level in quotes, and a column name that has spaces between backticks.")
        cells, typed, turn = st.columns(3), {}, draft.get("_rules_applied", 0)
        for place, (key, (label, example)) in enumerate(_RULES.items()):
            text = cells[place % 3].text_area(
                label, "\n".join(lines[key]), height=100, placeholder=example, key=f"{key}:{turn}"
            )
            typed[key] = [line for line in text.splitlines() if line.strip()]
        applying = st.button("Apply")
        for line in draft.get("_rules_effect", []) if settings.eligibility else []:
            st.caption(literal(line))
    return typed, applying


PAGE = PagePlan("mapping", "Mapping and eligibility", "Validate a model", 25, mapping_page)
