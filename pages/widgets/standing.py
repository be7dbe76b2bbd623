"""A model's status, and the choice of a model or a run, as the dashboard and the committee's pages show them."""

from collections import Counter
from typing import Any

import streamlit as st

from ...core.governance.inventory import Standing
from ...core.store.runs import StoredRun
from . import draft

_COLOURS = {"approved": "green", "approved with conditions": "green", "under review": "blue", "rejected": "red"}


def status_badge(model: Standing) -> str:
    return f":{_COLOURS.get(model.status, 'gray')}-badge[{model.status.capitalize()}]"


def choose_model(models: list[Standing]) -> Standing:
    """The choice is shared by the committee's pages. Part of the key tells apart two models of one name."""
    by_key = {model.listing.key: model for model in sorted(models, key=lambda model: model.title)}
    titles = Counter(model.title for model in models)
    labels = {key: f"{m.title} · {key[:8]}" if titles[m.title] > 1 else m.title for key, m in by_key.items()}
    first = models[0].listing.key
    return by_key[draft.choice(st.selectbox, "Model", "_standing", labels, first, label_visibility="collapsed")]


def choose_run(label: str, key: str, runs: list[StoredRun], **box: Any) -> StoredRun:
    """It starts at the latest, and stays there when a colleague adds a later one."""
    labels = {run.id: _run_label(run) for run in runs}
    chosen = draft.choice(st.selectbox, label, key, labels, **box)
    return next(run for run in runs if run.id == chosen)


def _run_label(run: StoredRun) -> str:
    title = run.title if run.cohort_name in run.title else f"{run.title}, on {run.cohort_name}"
    return f"{title} · {run.finished:%d %b %Y %H:%M} · {run.id[:8]}"
