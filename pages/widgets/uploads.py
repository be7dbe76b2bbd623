"""A box for files that keeps them on the draft's desk. Streamlit's own empties at every reload and change of page."""

from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ...core.store.desks import KEPT_MINUTES
from ...core.store.uploads import Upload, save_upload
from . import draft
from .text import literal


def ask_file(label: str, key: str, **box: Any) -> Upload | None:
    """`box` goes to `st.file_uploader`. Once there is a file, its name takes the place of the box."""
    if not (held := _held(key)):
        _receive(label, key, box)
        return None
    _show(held[0], key, label)
    return held[0]


def ask_files(label: str, key: str, **box: Any) -> list[Upload]:
    _receive(label, key, box | {"accept_multiple_files": True})
    for upload in (held := _held(key)):
        _show(upload, key, "")
    return held


def _held(key: str) -> list[Upload]:
    return [upload for upload in draft.desk().uploads.get(key, []) if upload.path.exists()]


def _receive(label: str, key: str, box: dict[str, Any]) -> None:
    turn = st.session_state.get(f"files received:{key}", 0)
    if not (arrived := st.file_uploader(label, key=f"upload:{key}:{turn}", **box)):
        return
    st.session_state[f"files received:{key}"] = turn + 1
    for file in arrived if isinstance(arrived, list) else [arrived]:
        draft.desk().uploads.setdefault(key, []).append(save_upload(file, file.name))
        _release(file)
    st.rerun()


def _release(file: UploadedFile) -> None:
    """Streamlit would hold its own copy in memory for as long as the tab is open."""
    if (context := get_script_run_ctx()) and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def _show(upload: Upload, key: str, label: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{label}{': ' if label else ''}**{literal(upload.name)}**", width="content")
        about = f"Otherwise it is removed {KEPT_MINUTES} minutes after you last use this tab."
        if st.button("Remove the file", key=f"remove:{upload.file_id}", help=about):
            upload.discard()
            st.rerun()
