"""Finds the pages, runs the current one, and moves between them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

import streamlit as st

from ...core.access import Role, current_person, require
from ...core.failures import explain_failure
from ...core.report.render.html_blocks import STYLE
from ...data.discovery import discover
from ...data.errors import InputError
from ..widgets import draft
from ..widgets.text import literal
from .sign_in import admit

_LAYOUT = ".stMainBlockContainer {max-width: 72rem; padding-top: 3.5rem}"


@dataclass(frozen=True)
class PagePlan:
    """`path` is its address, `group` its heading in the menu, and `role` who may open it."""

    path: str
    title: str
    group: str
    order: int
    draw: Callable[[], None]
    role: Role = "analyst"


@cache
def _plans() -> list[PagePlan]:
    return sorted(discover("cohortlens.pages", "PAGE"), key=lambda plan: plan.order)


def _page(plan: PagePlan) -> Any:
    def draw() -> None:
        require(plan.role, "open this page")
        plan.draw()

    shown = "visible" if current_person().may(plan.role) else "hidden"
    return st.Page(draw, title=plan.title, url_path=plan.path, default=plan is _plans()[0], visibility=shown)


def run_current_page() -> None:
    menu: dict[str, list[Any]] = {}
    for plan in _plans():
        menu.setdefault(plan.group, []).append(_page(plan))
    page = st.navigation(menu, position="sidebar" if current_person().may("viewer") else "hidden", expanded=True)
    st.html(f"<style>{_LAYOUT}{STYLE}</style>")
    try:
        admit()
        draft.attach()
        page.run()
    except Exception as error:
        # Caught here because Streamlit would log the error's text, which may quote a patient.
        show_failure(error)


def show_failure(error: Exception) -> bool:
    st.error(literal(explain_failure(error)))
    return True


@contextmanager
def shown_refusal() -> Iterator[None]:
    """Says why an action was refused where it was asked for, and lets the rest of the page be drawn."""
    try:
        yield
    except InputError as error:
        show_failure(error)


def go_to(path: str) -> NoReturn:
    st.switch_page(_page(next(plan for plan in _plans() if plan.path == path)))


def send_back(message: str, button: str, path: str) -> NoReturn:
    """End a page that cannot be used yet, saying what to do first."""
    st.info(message)
    if st.button(button, type="primary"):
        go_to(path)
    st.stop()
