"""A model's status and evidence, as the dashboard and the committee's pages show them."""

import streamlit as st

from ...core.governance.inventory import Standing
from ...core.report.sections.committee.acceptance import tally_in_words
from ...core.store.runs import StoredRun
from . import draft
from .text import literal

_COLOURS = {"approved": "green", "approved with conditions": "green", "under review": "blue", "rejected": "red"}


def status_badge(model: Standing) -> str:
    return f":{_COLOURS.get(model.status, 'gray')}-badge[{model.status.capitalize()}]"


def latest_evidence(model: Standing) -> str:
    """As Markdown."""
    if model.evidence is None:
        return "No evidence yet: it has not been validated here."
    run, evidence = model.runs[0], model.evidence
    criteria = f"Criteria: {tally_in_words(evidence.criteria)}." if evidence.criteria else "No criteria were set."
    lines = [evidence.headline, f"{criteria}{' They were changed afterwards.' * evidence.criteria_changed}"]
    return literal("\n".join([*filter(None, lines), f"{run.cohort_name}, {run.finished:%d %b %Y}"]))


def run_label(run: StoredRun) -> str:
    return f"{run.title} · {run.finished:%d %b %Y %H:%M} · {run.id[:8]}"


def choose_model(models: list[Standing]) -> Standing:
    """The choice is shared by the committee's pages."""
    by_key = {model.listing.key: model for model in sorted(models, key=lambda model: model.title)}
    keys, wanted = list(by_key), draft.get("_standing")
    start = wanted if wanted in by_key else models[0].listing.key
    chosen = st.selectbox(
        "Model", keys, index=keys.index(start), format_func=lambda key: f"{by_key[key].title} · {key[:8]}"
    )
    if chosen != start:
        draft.update(_standing=chosen)
        st.rerun()
    return by_key[start]
