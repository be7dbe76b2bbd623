"""Step 1: bring a cohort and confirm the roles of its columns."""

from typing import Any

import streamlit as st

from ..core.intake.first_look import roles_still_needed, settings_from_study
from ..core.intake.outcomes import with_outcome
from ..core.sources.cohorts import open_cohort
from ..core.store.cohorts import save_cohort
from ..core.store.uploads import Upload
from ..data.cohort import Cohort
from ..data.errors import quoted
from ..data.reading import SUFFIXES
from .shell.navigation import PagePlan, go_to, next_step, shown_refusal
from .widgets import draft
from .widgets.cohorts import ask_stored_cohort
from .widgets.current import data_settings, step_after_mapping, step_after_model
from .widgets.reading import read_upload, show_first_rows
from .widgets.roles import ask_rarer_roles, ask_roles
from .widgets.text import literal
from .widgets.uploads import ask_file

MOST_NOTES = 8
_ON_THIS_PAGE = ("_purpose", "_recipe", "_box", "_picked")


def cohort_page() -> None:
    st.title("Your cohort")
    cohort, upload = _chosen_cohort()
    _offer_return()
    if cohort is None:
        if upload is None:
            st.write(
                "It needs a column for what happened to each patient, or the dates of it, and either the model's risk "
                "or score, or its inputs. Title lines and repeated admissions can stay in."
            )
        return
    st.subheader(literal(f"{cohort.name}: {cohort.rows:,} rows, {len(cohort.kinds):,} columns. Check their roles"))
    ask_roles(cohort)
    _first_rows(cohort)
    ask_rarer_roles(cohort)
    _reuse_study(cohort)
    needed = [*roles_still_needed(draft.settings()), *(["which rows to keep"] if draft.get("_repeats_open") else [])]
    developing = draft.get("_purpose") == "develop"
    onwards = (
        "develop a model" if developing else step_after_mapping()[1] if draft.get("models") else "choose the model"
    )
    if next_step(f"Confirm and {onwards}", waiting_for=f"Still to choose: {', '.join(needed)}." if needed else ""):
        with_outcome(data_settings(cohort=cohort.name), cohort)  # Refuses dates and codes that cannot be used.
        draft.update(cohort=save_cohort(cohort) if upload else draft.get("cohort") or draft.get("_picked"))
        go_to("develop" if developing else step_after_model() if draft.get("models") else "model")


def _chosen_cohort() -> tuple[Cohort | None, Upload | None]:
    # A study that begins elsewhere, as an example does, gets a box without the last study's file in it.
    key = f"cohort:{draft.token('_box')}"
    left, right = st.columns([2, 1])
    with left:
        kinds = [suffix[1:] for suffix in SUFFIXES]
        upload = ask_file("A file with one row per patient or admission", key, type=kinds)
    if upload:
        draft.update(_picked=None)
        cohort, reading = read_upload(upload, "cohort")
        if cohort:
            _take_up(cohort, [upload.file_id, *cohort.kinds])
            draft.update(**reading.model_dump())
        return cohort, upload
    with right:
        source = ask_stored_cohort("_picked") or draft.get("cohort")
    if not source:
        return None, None
    cohort = draft.remembered("cohort", source, lambda: open_cohort(source))
    if source == draft.get("cohort"):
        draft.update(_digest=cohort.digest)
    _take_up(cohort, [source])
    return cohort, None


def _take_up(cohort: Cohort, origin: list[str]) -> None:
    """Nothing that was said of another cohort holds for this one, unless it is the same file read in another way."""
    if cohort.digest == draft.get("_digest"):
        return
    if origin == draft.get("_origin"):
        draft.update(cohort=None, _digest=cohort.digest)
        return
    waiting = [] if draft.get("cohort") else [m for m in draft.get("models", []) if m["kind"] == "model"]
    _start_over({"models": waiting, "_digest": cohort.digest, "_origin": origin})


def _start_over(settings: dict[str, Any]) -> None:
    draft.start_over({key: draft.get(key) for key in _ON_THIS_PAGE} | settings)
    st.rerun()


def _offer_return() -> None:
    before = draft.get("_replaced")
    if before and before["cohort"] != draft.get("cohort") and st.button("Return to the study that I had before"):
        draft.start_over(before | {"_box": None, "_picked": None})
        st.rerun()


def _first_rows(cohort: Cohort) -> None:
    show_first_rows(cohort, "cohort")
    notes = [*map(str, cohort.notes[:MOST_NOTES])]
    if len(cohort.notes) > MOST_NOTES:
        notes.append(f"And {len(cohort.notes) - MOST_NOTES:,} more, shown with the checks.")
    if notes:
        st.caption(literal(" ".join(notes)))


def _reuse_study(cohort: Cohort) -> None:
    with st.expander("Use the roles and mappings of an earlier study"), shown_refusal():
        if upload := ask_file("Its study.yaml", "earlier study", type=["yaml", "yml"]):
            settings, absent = settings_from_study(upload, cohort)
            upload.discard()
            same = {key: draft.get(key) for key in ("cohort", "_digest", "_origin")}
            _start_over(settings | same | {"models": draft.get("models", []), "_reused": [upload.name, absent]})
    if reused := draft.get("_reused"):
        name, absent = reused
        lacking = f" It names {quoted(absent)}, which this file lacks: choose what takes its place." if absent else ""
        (st.warning if absent else st.success)(literal(f"The roles and rules of {name} are filled in.{lacking}"))


PAGE = PagePlan("cohort", "1. Cohort", "Validate a model", 10, cohort_page)
