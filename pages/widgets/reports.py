"""A stored run's report: its sections and its files."""

from functools import partial

import streamlit as st

from ...core.report.document import Document
from ...core.report.downloads import DOWNLOADS, zipped
from ...core.store.runs import run_contents, run_document, run_file, run_files
from . import draft
from .document import show_blocks
from .downloads import logged_download


def stored_document(run: str) -> Document:
    return draft.remembered("document", run, lambda: run_document(run))


def stored_files(run: str) -> dict[str, str]:
    return draft.remembered("files", run, lambda: run_files(run))


def show_section(run: str, wanted: str) -> None:
    show_blocks(next(section.blocks for section in stored_document(run).sections if section.id == wanted), wanted)


def report_downloads(run: str, more: dict[str, str] | None = None, *, primary: bool = True) -> None:
    """The PDF, with the other formats folded beside it. `more` gives the labels of further files, by name."""
    kept, about = stored_files(run), f"run {run}"
    (main, label), *others = [(name, label) for name, label in (DOWNLOADS | (more or {})).items() if name in kept]
    logged_download(label, main, partial(run_file, run, main), about=about, type="primary" if primary else "secondary")
    with st.popover("More formats"):
        for name, label in others:
            logged_download(label, name, partial(run_file, run, name), about=about, width="stretch")
        logged_download(
            "Tables and figures", "tables-and-figures.zip", partial(_parts, run), about=about, width="stretch"
        )


def _parts(run: str) -> bytes:
    return zipped(
        {name: content for name, content in run_contents(run).items() if name.startswith(("tables/", "figures/"))}
    )
