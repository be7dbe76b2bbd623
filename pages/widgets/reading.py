"""Brings in an uploaded cohort, asking about whatever the file leaves in doubt."""

from typing import Any

import streamlit as st

from ...core.intake.first_look import doubt_in_words, preview
from ...core.store.uploads import Upload
from ...data.cohort import Cohort
from ...data.errors import InputError
from ...data.reading.options import SEPARATORS, Reading
from ...data.reading.workbooks import SheetNeeded
from ...data.specifications import specify
from . import draft
from .controls import advice
from .text import literal

_ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gbk", "big5", "shift-jis", "euc-kr"]
_CHOICES = {
    "date_order": ("Dates", ["day-first", "month-first"]),
    "decimal": ("Decimal mark", ["point", "comma"]),
    "encoding": ("Encoding", _ENCODINGS),
    "separator": ("Separator", list(SEPARATORS)),
}
_WORDS = {
    ("date_order", "day-first"): "Day first: 31/01/2024",
    ("date_order", "month-first"): "Month first: 01/31/2024",
    ("decimal", "point"): "Point: 1,234.5",
    ("decimal", "comma"): "Comma: 1.234,5",
}


def read_upload(upload: Upload, key: str, usual: Reading | None = None) -> tuple[Cohort | None, Reading]:
    """No cohort while the file is unreadable or in doubt; the page then says why. The options start from `usual`."""
    messages, state, start = st.container(), f"reading:{upload.file_id}", usual or Reading()
    # Opened by what the last reading found, since the options must be drawn before this one.
    sheets, troubled = draft.desk().values.get(state, ([], False))
    with st.expander("How the file is written", troubled):
        chosen = _options(state, start, sheets)
    reading = specify(Reading, chosen, "The file cannot be read like this")
    found = draft.remembered(f"{key}:read", (upload, reading), lambda: _read(upload, reading))
    problem = doubt_in_words(found) if isinstance(found, Cohort) else str(found)
    seen = (found.sheets if isinstance(found, SheetNeeded) else sheets, troubled or bool(problem))
    if seen != (sheets, troubled):
        draft.desk().values[state] = seen
        st.rerun()
    if isinstance(found, SheetNeeded):
        messages.info("This workbook has several sheets. Choose the one that holds the patients.")
    elif isinstance(found, InputError):
        messages.error(advice(problem))
    elif problem:
        messages.warning(literal(problem))
        show_first_rows(found, key)
    else:
        return found, reading
    return None, reading


def show_first_rows(cohort: Cohort, key: str) -> None:
    st.dataframe(draft.remembered(f"{key}:first rows", cohort, lambda: preview(cohort)), hide_index=True)


def _read(upload: Upload, reading: Reading) -> Cohort | InputError:
    """A refusal is kept too, so that the file is not read again at every click."""
    try:
        with st.spinner("Reading the file"):
            return upload.read_cohort(reading)
    except InputError as error:
        return error


def _options(state: str, start: Reading, sheets: list[str]) -> dict[str, Any]:
    cells, chosen = iter(2 * [*st.columns(3)]), {}

    def ask(kind: str, label: str, name: str, **box: Any) -> None:
        make, default = getattr(next(cells), kind), getattr(start, name)
        given = draft.widget(
            make, label, f"{state}:{name}:{kind}", default, private=True, placeholder="From the file", **box
        )
        chosen[name] = given or None

    if sheets:
        start = start.model_copy(update={"sheet": start.sheet if start.sheet in sheets else None})
        ask("selectbox", "Sheet", "sheet", options=sheets, index=None)
    else:
        ask("text_input", "Sheet", "sheet", value=None)
    for name, (label, offered) in _CHOICES.items():
        shown = {value: _WORDS.get((name, value), value) for value in filter(None, [*offered, getattr(start, name)])}
        ask("selectbox", label, name, options=list(shown), format_func=shown.get, index=None)
    ask("number_input", "Row of the column names", "header_row", min_value=1, max_value=200, value=None)
    return chosen
