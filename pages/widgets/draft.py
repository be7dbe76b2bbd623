"""The study that this browser tab is putting together. Its identifier is in the address, so a reload keeps it.

Keys are the settings of a study, and the app's own notes under names that begin with an underscore.
"""

import secrets
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from ...core.store.database import refuse_newer_store
from ...core.store.drafts import load_draft, save_draft

Value = TypeVar("Value")


def attach() -> None:
    if "draft" not in st.session_state:
        refuse_newer_store()
        found = load_draft(wanted := st.query_params.get("draft", ""))
        st.session_state.update(draft=found, draft_id=wanted if found else secrets.token_hex(16), draft_epoch=0)
    if st.query_params.get("draft") != st.session_state["draft_id"]:
        st.query_params["draft"] = st.session_state["draft_id"]


def address() -> dict[str, str]:
    """What a link must carry, so that the browser's Back button and a new tab both find the draft."""
    return {"draft": st.session_state["draft_id"]}


def get(key: str, default: Any = None) -> Any:
    return st.session_state["draft"].get(key, default)


def update(**changes: Any) -> None:
    if any(key not in st.session_state["draft"] or get(key) != value for key, value in changes.items()):
        st.session_state["draft"].update(changes)
        save_draft(st.session_state["draft_id"], st.session_state["draft"])


def start_over(settings: dict[str, Any]) -> None:
    """Replace the draft, and have every widget read its value afresh."""
    st.session_state.update(draft={}, draft_epoch=st.session_state["draft_epoch"] + 1)
    update(**settings)


def forget(digest: str) -> None:
    """Drop what this session holds of a deleted cohort."""
    for key in [key for key in st.session_state if str(key).startswith("remembered:")]:
        del st.session_state[key]
    if digest in str(st.session_state["draft"]):
        start_over({})


def settings() -> dict[str, Any]:
    return {key: value for key, value in st.session_state["draft"].items() if key[0] != "_" and value not in (None, "")}


def widget(make: Callable[..., Value], label: str, key: str, default: Any = None, **options: Any) -> Value:
    """A widget whose value lives in the draft under `key`. A remembered choice that is no longer offered is dropped."""
    state = f"{st.session_state['draft_epoch']}:{key}"
    value = st.session_state.get(state, get(key, default))
    if "options" in options and not options.get("accept_new_options"):
        offered = [*options["options"], *([None] if options.get("index", 0) is None else [])]
        value = (
            [v for v in value if v in offered] if isinstance(value, list) else value if value in offered else default
        )
    st.session_state[state] = value
    chosen = make(label, key=state, **options)
    update(**{key: chosen})
    return chosen


def remembered(name: str, key: object, compute: Callable[[], Value]) -> Value:
    """Compute once per key for this session alone: a cache shared by the process would mix users' cohorts."""
    held = st.session_state.get(f"remembered:{name}")
    if held is None or held[0] != key:
        held = st.session_state[f"remembered:{name}"] = (key, compute())
    return held[1]
