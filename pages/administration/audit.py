"""The audit log, and checks of the store and of a report against it."""

import streamlit as st

from ...core.governance.verification import verify_report, verify_store
from ...core.report.document import Table
from ...core.store.audit import entries
from ..shell.navigation import PagePlan
from ..widgets import draft
from ..widgets.document import show_blocks
from ..widgets.text import literal
from ..widgets.uploads import ask_file

LATEST = 100


def audit_page() -> None:
    st.title("Audit log")
    st.write(
        "Check that no entry, report or decision was edited or removed. A report that you kept can be checked too."
    )
    left, right = st.columns([3, 2])
    with left:
        upload = ask_file("A report or decision record (optional)", "verified", type=["pdf"], max_upload_size=100)
    about = "From page one of an earlier report, even on paper."
    head = draft.widget(right.text_input, "Audit log head (optional)", "_audit_head", "", help=about)
    if st.button("Verify", type="primary"):
        found = verify_store(head or None)
        run, foreign = verify_report(upload.path.read_bytes()) if upload else (None, [])
        if problems := [*foreign, *found.problems]:
            st.error(literal("\n".join(["Verification failed.", *problems[:50]])))
        else:
            report = f" The file is unchanged, and belongs to run {run.id[:8]}: {run.title}." if run else ""
            st.success(literal(f"The log is intact: {found.entries:,} entries, head {found.head[:16]}.{report}"))
    rows = [
        [str(entry.sequence), entry.time[:19].replace("T", " "), entry.actor, entry.action.capitalize(), entry.brief()]
        for entry in reversed(entries(LATEST))
    ]
    if rows:
        columns = ["Entry", "Time (UTC)", "Who", "Did", "What"]
        show_blocks([Table(caption="Latest entries", columns=columns, rows=rows, prose=[1, 2, 3, 4])], "audit")


PAGE = PagePlan("audit", "Audit log", "Administration", 10, audit_page, "viewer")
