"""Finds the pages, runs the current one, and moves between them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NoReturn, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core.failures import explain_failure
from ...core.report.render.html_blocks import STYLE
from ...core.sharing.access import Role, current_person, require
from ...data.discovery import discover
from ...data.errors import InputError
from ..widgets import draft
from ..widgets.controls import advice
from .layout import LAYOUT
from .sign_in import admit

Group = Literal[
    "", "Validate a model", "Committee", "Look closer", "Build or use a model", "Plan and pool", "Administration"
]
_ALWAYS_OPEN = ("", "Validate a model", "Committee")


@dataclass(frozen=True)
class PagePlan:
    """`path` is its address, `group` its heading in the menu, `order` its place there, and `role` who may open it."""

    path: str
    title: str
    group: Group
    order: int
    draw: Callable[[], None]
    role: Role = "analyst"


@cache
def _plans() -> list[PagePlan]:
    return sorted(
        discover("cohortlens.pages", "PAGE", nested=True),
        key=lambda plan: (get_args(Group).index(plan.group), plan.order),
    )


def _page(plan: PagePlan) -> Any:
    def draw() -> None:
        require(plan.role, "open this page")
        plan.draw()

    return st.Page(draw, title=plan.title, url_path=plan.path, default=plan is _plans()[0])


def run_current_page() -> None:
    pages = {plan: _page(plan) for plan in _plans()}
    page = st.navigation(list(pages.values()), position="hidden")
    st.html(f"<style>{LAYOUT}{STYLE}</style>")
    menu = st.sidebar.container(key="menu")
    st.session_state.update({"pressed next step": False, "open page": page.url_path})
    try:
        admit()
        draft.attach()
        with menu:
            _menu({plan: own for plan, own in pages.items() if current_person().may(plan.role)}, page.title)
        page.run()
    except Exception as error:
        # Caught here because Streamlit would log the error's text, which may quote a patient.
        with st.bottom if st.session_state.get("pressed next step") else st.container():
            show_failure(error)


def _menu(pages: dict[PagePlan, Any], current: str) -> None:
    """Streamlit's own menu cannot start with a group folded, and its links drop the draft from the address."""
    st.html('<p class="cl-menu-name">CohortLens</p>')
    for group in dict.fromkeys(plan.group for plan in pages):
        members = [page for plan, page in pages.items() if plan.group == group]
        if group in _ALWAYS_OPEN:
            place = st.container()
            if group:
                place.html(f'<p class="cl-menu-group">{group}</p>')
        else:
            place = st.expander(group, any(page.title == current for page in members), type="compact")
        for page in members:
            place.page_link(page, query_params=draft.address(), width="stretch")


def show_failure(error: Exception) -> bool:
    st.error(advice(explain_failure(error)))
    return True


@contextmanager
def shown_refusal() -> Iterator[None]:
    """Says why an action was refused where it was asked for, and lets the rest of the page be drawn."""
    try:
        yield
    except InputError as error:
        show_failure(error)


def go_to(path: str) -> NoReturn:
    st.switch_page(_page(next(plan for plan in _plans() if plan.path == path)), query_params=draft.address())


def beside_title(title: str) -> DeltaGenerator:
    """Draws a page's title, and gives the place beside it for choosing what the page is about."""
    row = st.container(horizontal=True, vertical_alignment="center", gap="medium", key="titled")
    row.title(title, width="content")
    return row


def next_step(label: str, *, waiting_for: str = "", note: str = "") -> bool:
    """A page's main button, which stays in view at the foot of the window. `waiting_for` disables it, and says why.

    A refusal that follows a press is shown beside it, since the end of the page may be out of sight.
    """
    with st.bottom, st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.session_state["pressed next step"] = st.button(label, type="primary", disabled=bool(waiting_for))
        if waiting_for or note:
            st.caption(waiting_for or note)
    return pressed


def send_back(message: str, button: str, path: str) -> NoReturn:
    """End a page that cannot be used yet, saying what to do first."""
    st.info(message)
    if st.button(button, type="primary"):
        go_to(path)
    st.stop()
