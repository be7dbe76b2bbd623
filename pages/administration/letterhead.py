"""The hospital's name and logo."""

import io

import streamlit as st

from ...core.report.letterhead import LONGEST_NAME, read_letterhead, read_logo, set_letterhead
from ..shell.navigation import PagePlan
from ..widgets import draft
from ..widgets.uploads import ask_file


def letterhead_page() -> None:
    st.title("Letterhead")
    st.write("Your hospital's name and logo head every report made from now on.")
    current = read_letterhead()
    label, key = "Hospital or organisation", f"_letterhead:{current.name}"
    name = draft.widget(st.text_input, label, key, current.name, max_chars=LONGEST_NAME)
    upload = ask_file("Logo", "logo", type=["png", "jpg", "jpeg"], max_upload_size=10)
    logo = ""
    if current.logo and not upload:
        st.image(current.logo_png(), width=180)
        logo = current.logo if draft.widget(st.checkbox, "Keep this logo", "_letterhead:logo", True) else ""
    if st.button("Save", type="primary"):
        set_letterhead(name, read_logo(io.BytesIO(upload.path.read_bytes())) if upload else logo)
        draft.desk().discard_uploads("logo")
        draft.reset("_letterhead:")
        st.toast("Saved.")
        st.rerun()


PAGE = PagePlan("letterhead", "Letterhead", "Administration", 20, letterhead_page, "administrator")
