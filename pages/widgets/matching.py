"""Asks which column serves each of a model's inputs, what its spellings mean, and whether to convert its unit."""

from collections.abc import Collection, Mapping

import streamlit as st

from ...core.intake.matching import NOT_KNOWN, Fit, expected, fit_of, likely_columns
from ...data.cohort import Cohort
from ...data.mapping.rules import ColumnRule
from ...data.variables import Variable
from . import draft
from .text import literal

MOST_QUESTIONS = 25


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
        return _translate(fit, variable, f"{key}:{cohort.digest}:{source}")


def _translate(fit: Fit, variable: Variable, key: str) -> ColumnRule | None:
    if fit.too_many_levels:
        st.warning("This column has too many different values for a category. Choose another, or cut it into bands.")
        return None
    convert = bool(fit.conversion) and draft.widget(
        st.checkbox, literal(f"Convert by {fit.conversion}"), f"{key}:convert", True, private=True
    )
    offered = {"options": [*fit.offered, NOT_KNOWN], "index": None, "placeholder": "Choose", "width": 180}
    offered |= {"accept_new_options": not variable.levels}
    with st.container(horizontal=True):
        meanings = {
            text: draft.widget(
                st.selectbox, literal(f"'{text}' means"), f"{key}:level:{text}", proposed, private=True, **offered
            )
            for text, proposed in fit.spellings.items()
        }
    return fit.rule(meanings, convert=convert)
