"""The work of this browser tab. Its identifier is in the address, so a reload, Back and a change of page all keep it.

The draft is saved in the store. Its keys are the settings of a study, and the app's own notes under names that begin
with an underscore. Whatever may describe patients is on the draft's desk instead, which is never saved and expires.
"""

import json
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from typing import Any, TypeVar

import streamlit as st

from ...core.store.database import refuse_newer_store
from ...core.store.desks import Desk, has_desk, open_desk
from ...core.store.drafts import load_draft, save_draft

Value = TypeVar("Value")
_postponed = ContextVar("postponed", default=False)


def attach() -> None:
    if "draft" not in st.session_state:
        refuse_newer_store()
        found = load_draft(wanted := st.query_params.get("draft", ""))
        identifier = wanted if found or has_desk(wanted) else secrets.token_hex(16)
        st.session_state.update(draft=found, draft_id=identifier, draft_epoch=0, tab=secrets.token_hex(8))
    else:
        _follow_other_tabs()
    if st.session_state.pop("changed elsewhere", False):
        st.bottom.warning("The study was changed in another tab, and is now shown as it is. Check it, and try again.")
    st.session_state["desk"] = open_desk(st.session_state["draft_id"])
    if st.query_params.get("draft") != st.session_state["draft_id"]:
        st.query_params["draft"] = st.session_state["draft_id"]


def _follow_other_tabs() -> None:
    """Tabs with one address share a draft. A click that was made while looking at other settings is dropped."""
    stored, shown = load_draft(st.session_state["draft_id"]), json.loads(json.dumps(settings()))
    if stored.get("_saved_by") != st.session_state["tab"]:
        st.session_state["draft"] = stored
        if settings() != shown:
            st.session_state.update({"draft_epoch": st.session_state["draft_epoch"] + 1, "changed elsewhere": True})
            st.rerun()


def address() -> dict[str, str]:
    """What a link must carry, so that the browser's Back button and a new tab both find the draft."""
    return {"draft": st.session_state["draft_id"]}


def desk() -> Desk:
    return st.session_state["desk"]


def get(key: str, default: Any = None) -> Any:
    return st.session_state["draft"].get(key, default)


def update(**changes: Any) -> None:
    """A widget that shows one of these keys takes up its new value."""
    for key in _change(changes):
        st.session_state.pop(_widget_key(key), None)


def _change(changes: dict[str, Any]) -> list[str]:
    draft = st.session_state["draft"]
    if changed := [key for key, value in changes.items() if key not in draft or draft[key] != value]:
        _save(draft | changes)
    return changed


def _save(changed: dict[str, Any]) -> None:
    """Streamlit may interrupt a page at any use of its state, so none comes between holding and saving the change."""
    draft, identifier, tab = (st.session_state[name] for name in ("draft", "draft_id", "tab"))
    draft.update(changed)
    for key in draft.keys() - changed.keys():
        del draft[key]
    if not _postponed.get():
        save_draft(identifier, changed | {"_saved_by": tab})


@contextmanager
def saved_once() -> Iterator[None]:
    """For a long form, which at first sight would write the draft once for each of its defaults."""
    draft, identifier, tab = (st.session_state[name] for name in ("draft", "draft_id", "tab"))
    before, earlier = dict(draft), _postponed.set(True)
    try:
        yield
    finally:
        _postponed.reset(earlier)
        if draft != before:
            save_draft(identifier, draft | {"_saved_by": tab})


def _widget_key(key: str) -> str:
    return f"{st.session_state['draft_epoch']}:{key}"


def start_over(settings: dict[str, Any]) -> None:
    """Begin another study. The last one that had a cohort and a model is kept in `_replaced`, to return to."""
    before = {key: value for key, value in st.session_state["draft"].items() if key != "_replaced"}
    replaced = before if get("cohort") and get("models") else get("_replaced")
    _replace(settings | {"_replaced": replaced})


def token(key: str) -> str:
    """Part of a widget's key that stays the same until `key` is reset or another study begins."""
    update(**{key: get(key) or secrets.token_hex(4)})
    return get(key)


def reset(prefix: str) -> None:
    """Return the widgets whose keys begin so to their defaults. Rerun afterwards."""
    for key in [key for key in desk().values if key.startswith(prefix)]:
        del desk().values[key]
    _replace({key: value for key, value in st.session_state["draft"].items() if not key.startswith(prefix)})


def forget(digest: str) -> None:
    """Drop what this tab's draft holds of a deleted cohort."""
    if digest in str(get("_replaced")):
        update(_replaced=None)
    if digest in str(st.session_state["draft"]):
        _replace({})


def _replace(draft: dict[str, Any]) -> None:
    """A new epoch has every widget read its value afresh."""
    st.session_state["draft_epoch"] += 1
    _save(draft)


def leave_unfinished(name: str, what: str) -> None:
    """Kept text looks as if it were in use, so the Checks page repeats this until it is set to nothing."""
    update(_unfinished=get("_unfinished", {}) | {name: what})


def unfinished() -> list[str]:
    return [what for what in get("_unfinished", {}).values() if what]


def settings() -> dict[str, Any]:
    return {key: value for key, value in st.session_state["draft"].items() if key[0] != "_" and value not in (None, "")}


def widget(
    make: Callable[..., Value], label: str, key: str, default: Any = None, *, private: bool = False, **options: Any
) -> Value:
    """A widget whose value lives under `key` in the draft or, if it is `private`, on the desk.

    A kept choice that is no longer offered is dropped. A form holds values back in the browser, so use none.
    """
    state = _widget_key(key)
    value = st.session_state.get(state, desk().values.get(key, default) if private else get(key, default))
    if "options" in options and not options.get("accept_new_options"):
        offered = [*options["options"], *([None] if options.get("index", 0) is None else [])]
        if isinstance(value, list):
            value = [item for item in value if item in offered]
        elif value not in offered:
            value = default
    if make.__name__ == "date_input" and isinstance(value, str):
        value = date.fromisoformat(value)
    st.session_state[state] = value
    chosen = make(label, key=state, **options)
    if private:
        desk().values[key] = chosen
    elif chosen in (None, "") and key not in st.session_state["draft"]:
        st.session_state["draft"][key] = chosen  # An empty box is not worth a write.
    else:
        _change({key: chosen.isoformat() if isinstance(chosen, date) else chosen})
    return chosen


def choice(
    make: Callable[..., Any], label: str, key: str, labels: Mapping[str, str], default: str = "", **options: Any
) -> str:
    """A widget in which one of the keys of `labels` is always chosen: at first `default`, or else the first."""
    return widget(make, label, key, default or next(iter(labels)), options=labels, format_func=labels.get, **options)


def remembered(name: str, key: object, compute: Callable[[], Value]) -> Value:
    """Compute once per key, for this desk alone: a cache shared by the process would mix users' cohorts."""
    held = desk().computed.get(name)
    if held is None or held[0] != key:
        held = desk().computed[name] = (key, compute())
    return held[1]
