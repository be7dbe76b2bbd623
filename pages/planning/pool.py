"""Pool the results of hospitals that cannot share patient rows."""

from pathlib import PurePath

import streamlit as st

from ...core.comparisons.result_files import pool_files, read_site_file
from ...core.report.pooled_report import pooled_document
from ..shell.navigation import PagePlan
from ..widgets import draft
from ..widgets.document import show_sections
from ..widgets.downloads import logged_download, pdf_download
from ..widgets.text import literal


def pool_page() -> None:
    st.title("Pool hospitals")
    st.write("Each hospital runs the same study and sends its results.json, which holds no patient rows.")
    uploads = st.file_uploader("Results files", type="json", accept_multiple_files=True)
    if len(uploads) < 2:
        st.info("Add the files of two or more hospitals. With three, the report also says what a new one can expect.")
        return
    with st.expander("Site names"):
        names = []
        for number, upload in enumerate(uploads, start=1):
            stem = PurePath(upload.name).stem
            default = f"Site {number}" if stem.startswith("results") else stem
            names.append(
                st.text_input(literal(f"File {number}: {upload.name}"), default, 60, f"{upload.file_id}:{number}")
            )
        same_model = st.checkbox("The files judged one model, though it has different names in them")
    pooled = draft.remembered(
        "pooled",
        ([upload.file_id for upload in uploads], names, same_model),
        lambda: pool_files(
            [read_site_file(name, upload.getvalue()) for name, upload in zip(names, uploads, strict=True)],
            same_model=same_model,
        ),
    )
    document = pooled_document(pooled)
    with st.container(horizontal=True):
        pdf_download("Download the PDF", "pooled.pdf", lambda: document, about=document.title, type="primary")
        logged_download("Results (JSON)", "pooled.json", lambda: pooled.to_json().encode(), about=document.title)
    show_sections(document.sections, "pooled")


PAGE = PagePlan("pool", "Pool hospitals", "Plan and pool", 20, pool_page)
