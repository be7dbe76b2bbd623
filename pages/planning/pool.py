"""Pool the results of hospitals that cannot share patient rows."""

from pathlib import PurePath

import streamlit as st

from ...core.comparisons.result_files import pool_files, read_site_file
from ...core.report.pooled_report import pooled_document
from ...core.store.uploads import Upload
from ..shell.navigation import PagePlan
from ..widgets import draft
from ..widgets.document import show_sections
from ..widgets.downloads import logged_download, pdf_download
from ..widgets.text import literal
from ..widgets.uploads import ask_files


def pool_page() -> None:
    st.title("Pool hospitals")
    st.write("Each hospital runs the same study and sends its results.json, which holds no patient rows.")
    if len(uploads := ask_files("Results files", "pool", type="json")) < 2:
        st.info("Add the files of two or more hospitals. With three, the report also says what a new one can expect.")
        return
    with st.expander("Site names"):
        sites = [(_site_name(upload, number), upload) for number, upload in enumerate(uploads, start=1)]
        label = "The files judged one model, though it has different names in them"
        same_model = draft.widget(st.checkbox, label, "_pool_same_model", False)

    files = (read_site_file(name, upload.path.read_bytes()) for name, upload in sites)
    pooled = draft.remembered("pooled", (sites, same_model), lambda: pool_files([*files], same_model=same_model))
    document = draft.remembered("pooled document", (sites, same_model), lambda: pooled_document(pooled))
    with st.container(horizontal=True):
        pdf_download("Download the PDF", "pooled.pdf", lambda: document, about=document.title, type="primary")
        logged_download("Results (JSON)", "pooled.json", lambda: pooled.to_json().encode(), about=document.title)
    show_sections(document.sections, "pooled")


def _site_name(upload: Upload, number: int) -> str:
    stem, label = PurePath(upload.name).stem, literal(f"File {number}: {upload.name}")
    default = f"Site {number}" if stem.startswith("results") else stem[:60]
    return draft.widget(st.text_input, label, f"pool:{upload.file_id}", default, private=True, max_chars=60)


PAGE = PagePlan("pool", "Pool hospitals", "Plan and pool", 20, pool_page)
