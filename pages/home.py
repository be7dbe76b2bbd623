"""Where a visit starts: the committee's dashboard, and the ways into a validation."""

import copy
from datetime import date

import streamlit as st

from ..core.examples import EXAMPLES
from ..core.governance.dashboard import latest_evidence, tallies
from ..core.governance.inventory import Standing, standings
from ..core.metrics import METRICS
from ..core.sharing.access import current_person
from .shell.navigation import PagePlan, go_to
from .widgets import draft
from .widgets.jobs import validate_and_show
from .widgets.standing import status_badge
from .widgets.text import literal

SHOWN_AT_ONCE = 8
EXAMPLES_IN_A_ROW = 3


def home() -> None:
    models, analyst = standings(), current_person().may("analyst")
    st.title("Does this prediction model work on our patients?")
    if analyst:
        if not models:
            st.write(
                "Bring a cohort and a model, or only its scores. CohortLens checks the data, judges the model and "
                "writes a report for your committee. No patient row leaves this computer."
            )
        with st.container(horizontal=True):
            if st.button("Use my cohort", type="primary"):
                draft.update(_purpose=None)
                go_to("cohort")
            if st.button("Develop a model"):
                go_to("develop")
    if models:
        _dashboard(models)
    elif not analyst:
        st.info("No model has been validated yet. Once an analyst has run a study, it is listed here.")
    if analyst:
        _examples()


def _dashboard(models: list[Standing]) -> None:
    st.subheader("Our models")
    today = date.today()
    counts = tallies(models, today)
    for column, (label, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(label, count)
    shown = models if draft.get("_all_models") else models[:SHOWN_AT_ONCE]
    for model in shown:
        with st.container(border=True):
            _card(model, today)
    if len(models) > len(shown) and st.button(f"Show {len(models) - len(shown)} more"):
        draft.update(_all_models=True)
        st.rerun()
    headlines = " ".join(model.evidence.headline for model in shown if model.evidence)
    if measures := [METRICS[name] for name in ("auc", "oe_ratio") if METRICS[name].label in headlines]:
        lines = [f"{measure.label}: {measure.meaning}" for measure in measures]
        st.caption(literal(" ".join([*lines, "The 95% limits are in brackets."])))


def _card(model: Standing, today: date) -> None:
    listing = model.listing
    about, evidence, action = st.columns([4, 5, 1.2])
    review = f" Review by {model.review_date:%d %b %Y}" if model.review_date else ""
    about.markdown(f"**{literal(model.title)}**  \n{status_badge(model)}{review}")
    about.caption(
        literal(f"Owner: {listing.owner or 'not stated'}\nIntended use: {listing.intended_use[:200] or 'not stated'}")
    )
    evidence.markdown(literal(latest_evidence(model)))
    if action.button("Open", key=f"open:{listing.key}", width="stretch"):
        draft.update(_standing=listing.key, _reviewed=None)
        go_to("review")
    if concerns := model.concerns(today):
        st.warning(literal("\n".join(concerns)))


def _examples() -> None:
    st.subheader("Try an example")
    examples = list(EXAMPLES.items())
    across = 2 if len(examples) in (2, 4) else EXAMPLES_IN_A_ROW
    for start in range(0, len(examples), across):
        row = examples[start : start + across]
        for column, (name, example) in zip(st.columns(across), row, strict=False):
            card = column.container(border=True, height="stretch")
            card.markdown(f"**{example.settings['title']}**\n\n{example.summary}")
            card.caption(example.credit)
            card.space("stretch")
            if card.button("Run this example", key=f"example:{name}"):
                draft.start_over(copy.deepcopy(example.settings))
                validate_and_show({"study": example.settings})


PAGE = PagePlan("home", "Home", "", 0, home, "viewer")
