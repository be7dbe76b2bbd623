"""The hospital's name and logo."""

import streamlit as st

from ...core.report.letterhead import LONGEST_NAME, read_letterhead, read_logo, set_letterhead
from ..shell.navigation import PagePlan


def letterhead_page() -> None:
    st.title("Letterhead")
    st.write("Your hospital's name and logo head every report made from now on.")
    current = read_letterhead()
    with st.form("letterhead"):
        name = st.text_input("Hospital or organisation", current.name, max_chars=LONGEST_NAME)
        upload = st.file_uploader("Logo", type=["png", "jpg", "jpeg"], max_upload_size=10)
        if current.logo:
            st.image(current.logo_png(), width=180)
        keep = bool(current.logo) and st.checkbox("Keep this logo", value=True)
        if st.form_submit_button("Save", type="primary"):
            set_letterhead(name, read_logo(upload) if upload else current.logo if keep else "")
            st.success("Saved.")


PAGE = PagePlan("letterhead", "Letterhead", "Administration", 20, letterhead_page, "administrator")
