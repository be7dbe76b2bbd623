"""Backing up the store, and deleting a cohort's rows."""

from datetime import date

import streamlit as st

from ...core.store.backup import backup_content
from ...core.store.cohorts import delete_cohort, list_cohorts
from ..shell.navigation import PagePlan, shown_refusal
from ..widgets import draft
from ..widgets.cohorts import cohort_label
from ..widgets.downloads import patient_download
from ..widgets.text import literal

# A download passes through memory.
MOST_ROWS_IN_A_DOWNLOAD = 2_000_000


def storage_page() -> None:
    st.title("Backup and deletion")
    cohorts = {cohort.digest: cohort for cohort in list_cohorts()}
    st.subheader("Backup")
    st.write(
        "A backup holds every cohort, model, report and decision, and the audit log. Keep it as safe as the store."
    )
    if sum(cohort.rows for cohort in cohorts.values()) > MOST_ROWS_IN_A_DOWNLOAD:
        st.info("This store is too large to download. On the server, run `cohortlens store backup FILE.zip`.")
    else:
        patient_download("Download a backup", f"cohortlens-{date.today()}.zip", backup_content, about="backup")
    st.caption("To restore one, stop the app and run `cohortlens store restore FILE.zip`.")
    st.subheader("Delete a cohort")
    if deleted := st.session_state.pop("deleted_cohort", None):
        st.success(literal(f"The rows of {deleted} are deleted. Earlier backups still hold them."))
    if not cohorts:
        st.write("The store holds no patient rows.")
        return
    st.write("Its patient rows are removed for good. Reports and decisions that rest on it stay.")
    labels = {key: cohort_label(cohort) for key, cohort in cohorts.items()}
    chosen = st.selectbox("Cohort", labels, index=None, format_func=labels.__getitem__)
    sure = st.checkbox("I understand that this cannot be undone", key=f"sure:{chosen}")
    if st.button("Delete its rows", disabled=not (chosen and sure)) and chosen:
        with shown_refusal():
            st.session_state["deleted_cohort"] = delete_cohort(chosen).name
            draft.forget(chosen)
            st.rerun()


PAGE = PagePlan("storage", "Backup and deletion", "Administration", 30, storage_page, "administrator")
