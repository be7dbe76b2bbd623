"""The simple comparator, sites, intersections, reference groups and risk tiers."""

import streamlit as st

from ...core.intake.offered import group_names
from ...data.cohort import Cohort
from ...models.model import Model
from ..widgets import draft
from ..widgets.current import other_columns
from ..widgets.typed_numbers import ask_numbers
from .panel import Panel

_SEARCHES = {"logrank": "Two tiers (log-rank)", "chisquare": "Three tiers (chi-square)"}


def _comparisons(cohort: Cohort, models: list[Model]) -> None:
    columns = other_columns(cohort)
    draft.widget(
        st.multiselect,
        "Compare with a simple model built from",
        "comparator",
        [],
        options=columns,
        max_selections=10,
        placeholder="For example age and sex",
        help="It is fitted on this cohort, and judged on patients that the fit did not see.",
    )
    _sites_and_codes(cohort, columns)
    _groups(cohort, columns)
    _tiers(models[0])
    draft.widget(st.checkbox, "Add accuracy, F1 and other measures that papers report", "paper_measures", False)


def _sites_and_codes(cohort: Cohort, columns: list[str]) -> None:
    left, right = st.columns(2)
    draft.widget(left.selectbox, "Hospital or site column", "site", options=columns, index=None, placeholder="None")
    numbers = [name for name, kind in cohort.kinds.items() if kind == "number"]
    draft.widget(
        right.multiselect, "Numbers that are category codes", "categorical", [], options=numbers, placeholder="None"
    )


def _groups(cohort: Cohort, columns: list[str]) -> None:
    left, right = st.columns(2)
    first, *rest = draft.get("intersections") or [[]]
    crossed = draft.widget(
        left.multiselect,
        "Judge combinations of",
        "_crossed",
        list(first),
        options=columns,
        max_selections=3,
        placeholder="Two or three columns",
    )
    draft.update(intersections=[crossed, *rest] if crossed else rest)
    grouped = [name for name in dict.fromkeys([*draft.get("subgroups", []), *crossed]) if name in cohort.kinds]
    offered = draft.remembered("reference groups", (cohort, grouped), lambda: group_names(cohort, grouped))
    draft.widget(
        right.multiselect, "Measure gaps from", "reference_groups", [], options=offered, placeholder="The largest group"
    )


def _tiers(model: Model) -> None:
    left, right = st.columns(2)
    if model.gives_risk:
        with left:
            ask_numbers("Risk tiers begin at (%)", "tier_cutoffs", placeholder="For example 10, 30")
    draft.widget(
        (right if model.gives_risk else left).selectbox,
        "Learn risk tiers on the development cohort",
        "tier_search",
        options=list(_SEARCHES),
        format_func=_SEARCHES.__getitem__,
        index=None,
        placeholder="No",
        help="This needs the patients that the model was built on, given on this page as the development cohort.",
    )


PANEL = Panel(20, "Simple comparator, sites, combined groups and risk tiers", _comparisons, "More analyses")
