"""Asks which column serves each of a model's inputs, what its spellings mean, and whether to convert its unit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import streamlit as st

from ...core.intake.first_look import likely_event_code, outcome_codes
from ...core.intake.matching import NOT_KNOWN, Fit, expected, fit_of, likely_columns
from ...data.cohort import Cohort
from ...data.mapping.rules import ColumnRule
from ...data.variables import Variable
from . import draft
from .text import literal

MOST_QUESTIONS, MOST_WORDS = 25, 6


def match_inputs(
    cohort: Cohort, inputs: Mapping[str, Variable], key: str, taken: Collection[str] = ()
) -> dict[str, ColumnRule | None]:
    """A rule for each input that does not fit the cohort as it is, or None while its answer is incomplete.

    `cohort` is a remembered result of `mapped_cohort`. No column in `taken` is proposed.
    """

    likely = draft.remembered(
        f"{key}:questions", (cohort, inputs, taken), lambda: likely_columns(cohort, inputs, taken)
    )
    rules: dict[str, ColumnRule | None] = dict.fromkeys(likely)
    rows = st.container(gap="xsmall")
    for name in list(likely)[:MOST_QUESTIONS]:
        with rows.container(border=True):
            rules[name] = _match(cohort, name, inputs[name], likely[name], f"{key}:{name}")
    return rules


def _match(cohort: Cohort, name: str, variable: Variable, likely: str | None, key: str) -> ColumnRule | None:
    wanted, found, rest = st.columns([3, 3, 4], gap="medium", vertical_alignment="center")
    title, source = literal(variable.label or name), name
    wanted.markdown(f"**{title}**  \n:small[{literal(f'The model takes {expected(variable)}.')}]")
    if name in cohort.kinds:
        found.markdown(literal(name))
    else:
        offered = {"options": list(cohort.kinds), "index": None, "placeholder": "Choose its column"}
        shown = {"private": True, "label_visibility": "collapsed"} | offered
        source = draft.widget(found.selectbox, f"Column for {title}", f"{key}:{cohort.digest}", likely, **shown)
        if source is None:
            return None
    fit = draft.remembered(key, (cohort, source, variable), lambda: fit_of(name, variable, cohort, source))
    with rest, st.container(gap="xxsmall"):
        st.caption(literal(f"It holds {fit.holds}."))
        key = f"{key}:{cohort.digest}:{source}"
        if not variable.levels and (words := _words_to_number(cohort, source, key)):
            numbers = sorted({"0", "1", *cohort.codes.get(source, {}).values()})
            return _translate(replace(fit, spellings=dict.fromkeys(words)), numbers, key, accept_new_options=True)
        return _translate(fit, variable.levels, key)


def _words_to_number(cohort: Cohort, source: str, key: str) -> list[str]:
    """The few words of a column that is to serve as a number. The codes behind a labelled column's words need not be
    the model's, so only yes and no go without asking."""
    if cohort.kinds[source] != "category":
        return []
    words = draft.remembered(f"{key}:words", cohort, lambda: outcome_codes(cohort, source))
    return words if len(words) <= MOST_WORDS and not likely_event_code(words) else []


def _translate(fit: Fit, levels: Sequence[str], key: str, **box: bool) -> ColumnRule | None:
    if fit.too_many_levels:
        st.warning("This column has too many different values for a category. Choose another, or cut it into bands.")
        return None
    convert = bool(fit.conversion) and draft.widget(
        st.checkbox, literal(f"Convert by {fit.conversion}"), f"{key}:convert", True, private=True
    )
    offered = {"options": [*levels, NOT_KNOWN], "index": None, "placeholder": "Choose", "width": 180} | box
    with st.container(horizontal=True):
        meanings = {
            text: draft.widget(
                st.selectbox, literal(f"'{text}' means"), f"{key}:level:{text}", proposed, private=True, **offered
            )
            for text, proposed in fit.spellings.items()
        }
    return fit.rule(meanings, convert=convert)
