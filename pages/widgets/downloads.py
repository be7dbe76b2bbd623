"""Download buttons. The file is made, and the export logged, only when the button is pressed."""

import hashlib
import mimetypes
from collections.abc import Callable
from typing import Any

import streamlit as st

from ...core.failures import explain_failure
from ...core.report.document import Document
from ...core.sharing.access import acting_as, current_person
from ...core.store import audit
from ..shell.gate import holder_mark


def logged_download(label: str, name: str, make: Callable[[], bytes], *, about: str = "", **button: Any) -> None:
    """For a file without patient rows. `make` runs outside the page, so it cannot use Streamlit or the draft."""

    def export() -> bytes:
        content = make()
        audit.record("export", name, about=about, sha256=hashlib.sha256(content).hexdigest())
        return content

    _button(label, name, export, "", button)


def pdf_download(label: str, name: str, document: Callable[[], Document], *, about: str = "", **button: Any) -> None:
    """Typeset when the button is pressed: the libraries for it would slow the first page."""

    def typeset() -> bytes:
        from ...core.report.render.pdf import render_pdf

        return render_pdf(document())

    logged_download(label, name, typeset, about=about, **button)


def patient_download(label: str, name: str, make: Callable[[], bytes], *, about: str = "", **button: Any) -> None:
    """For a file of patient rows: offered to analysts alone, at an address that works for no one else."""
    person = current_person()
    if person.may("analyst"):
        button = {"help": "This file holds patient rows. The download is logged.", **button}
        _button(
            label, name, lambda: audit.record_patient_export(name, make(), about=about), holder_mark(person), button
        )


def _button(label: str, name: str, export: Callable[[], bytes], mark: str, button: dict[str, Any]) -> None:
    person = current_person()

    def on_request() -> bytes:
        try:
            with acting_as(person):
                return export()
        except Exception as error:
            # Streamlit logs this error's text, so it must not be one that could quote a patient.
            raise RuntimeError(explain_failure(error)) from None

    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    st.download_button(label, on_request, name, kind + mark, on_click="ignore", **button)
