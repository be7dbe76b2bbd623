"""Brings in an uploaded cohort, asking about whatever the file leaves in doubt."""

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ...core.store.uploads import Upload, upload_path
from ...data.cohort import Cohort
from ...data.errors import InputError, quoted
from ...data.reading import read_cohort
from ...data.reading.kinds import AMBIGUOUS_DATES
from ...data.reading.options import SEPARATORS, Reading
from ...data.reading.workbooks import SheetNeeded
from ...data.specifications import specify
from . import draft
from .text import literal

_ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gbk", "big5", "shift-jis", "euc-kr"]
_WORDS = {
    "day-first": "Day first: 31/01/2024",
    "month-first": "Month first: 01/31/2024",
    "point": "Point: 1,234.5",
    "comma": "Comma: 1.234,5",
}


def read_upload(upload: UploadedFile) -> tuple[Cohort | None, Reading]:
    """No cohort while the file cannot be read; the reason is then on the page."""
    chosen = {name: st.session_state.get(f"{upload.file_id}:{name}") or None for name in Reading.model_fields}
    reading = specify(Reading, chosen, "The file cannot be read like this")
    found = draft.remembered("upload", (upload.file_id, reading), lambda: _read(upload, reading))
    if isinstance(found, SheetNeeded):
        st.session_state[f"{upload.file_id}:sheets"] = found.sheets
    elif isinstance(found, InputError):
        st.error(literal(found))
    if sheets := st.session_state.get(f"{upload.file_id}:sheets"):
        st.selectbox("Which sheet holds the cohort?", sheets, index=None, key=f"{upload.file_id}:sheet")
    doubts = [note for note in found.notes if note.kind == "ambiguous"] if isinstance(found, Cohort) else []
    if doubts:
        what = "the day or the month comes first" if doubts[0].text == AMBIGUOUS_DATES else "1,234 is a decimal"
        names = quoted(note.column for note in doubts if note.text == doubts[0].text)
        st.warning(literal(f"The file does not show whether {what} in {names}. Say so below."))
    with st.expander("How the file is written", expanded=bool(doubts) or type(found) is InputError):
        _options(upload.file_id, ask_sheet=not sheets)
    return found if isinstance(found, Cohort) else None, reading


def read_file(upload: Upload | UploadedFile, reading: Reading | None = None) -> Cohort:
    if isinstance(upload, Upload):
        with st.spinner("Reading the file"):
            return upload.read_cohort(reading)
    with st.spinner("Reading the file"), upload_path(upload, upload.name) as path:
        return read_cohort(path, upload.name, reading)


def _read(upload: UploadedFile, reading: Reading) -> Cohort | InputError:
    try:
        return read_file(upload, reading)
    except InputError as error:
        return error


def _in_words(value: str) -> str:
    return _WORDS.get(value, value)


def _options(prefix: str, *, ask_sheet: bool) -> None:
    cells, unset = st.columns(3), "From the file"
    for place, (name, label, offered) in enumerate(
        (
            ("date_order", "Dates", ["day-first", "month-first"]),
            ("decimal", "Decimal mark", ["point", "comma"]),
            ("encoding", "Encoding", _ENCODINGS),
            ("separator", "Separator", list(SEPARATORS)),
        )
    ):
        cells[place % 3].selectbox(
            label,
            offered,
            index=None,
            format_func=str if name == "separator" else _in_words,
            placeholder=unset,
            key=f"{prefix}:{name}",
        )
    cells[1].number_input("Row of the column names", 1, 200, None, placeholder=unset, key=f"{prefix}:header_row")
    if ask_sheet:
        cells[2].text_input("Sheet", placeholder=unset, key=f"{prefix}:sheet")
