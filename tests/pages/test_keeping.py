"""What is typed or uploaded outlives a reload. Whatever may describe patients stays private, and not for long."""

import io
import time
import zipfile
from datetime import date

import pytest
import streamlit as st

from cohortlens.core.sharing.access import Person
from cohortlens.core.store.backup import back_up
from cohortlens.core.store.cohorts import delete_cohort, save_cohort
from cohortlens.core.store.desks import clear_desks, desks_expiring
from cohortlens.core.store.uploads import save_upload
from cohortlens.data.reading import cohort_from_frame
from cohortlens.pages.widgets import draft
from cohortlens.pages.widgets.uploads import ask_file, ask_files

ROWS = b"id,died\nMRN001,1\nMRN002,0\n"


def form():
    draft.widget(st.text_input, "Title", "title", "")
    draft.widget(st.date_input, "Review by", "_review", value=None)
    draft.widget(st.text_input, "Patient", "patient", "", private=True)
    if upload := ask_file("Cohort", "cohort"):
        st.success(f"{upload.read_cohort().rows} rows")
    ask_files("Results", "results")
    if st.button("Clear"):
        draft.reset("patient")
        st.rerun()


def holding(store, text):
    return [path for path in store.rglob("*") if path.is_file() and text in path.read_bytes()]


@pytest.fixture
def filled(screen):
    page = screen(form).set("Title", "Sepsis").set("Review by", date(2030, 1, 2)).set("Patient", "Aged 93")
    return page.upload("a.csv", ROWS, "Cohort")


def test_values_and_files_outlive_a_reload_and_a_change_of_page(filled):
    filled.upload("north.json", b"{}", "Results").upload("south.json", b"{}", "Results")
    for page in (filled.reloaded(), filled.turn_to("home").turn_to(form)):
        values = [page.find(label).value for label in ("Title", "Review by", "Patient")]
        assert values == ["Sepsis", date(2030, 1, 2), "Aged 93"] and page.success[0].value == "2 rows"
        assert [button.label for button in page.button].count("Remove the file") == 3
    page = filled.press("Clear").press("Remove the file").reloaded()
    assert (page.find("Title").value, page.find("Patient").value, len(page.success)) == ("Sepsis", "", 0)


def test_the_address_gives_someone_else_nothing(filled):
    theirs = filled.reloaded(Person("colleague", ("administrator",)))
    assert (theirs.find("Title").value, theirs.find("Patient").value, len(theirs.success)) == ("", "", 0)
    assert list(filled.query_params) == ["draft"] and theirs.query_params != filled.query_params


def test_patients_reach_neither_the_draft_nor_a_backup_and_expire(filled, store, tmp_path, simulate):
    save_cohort(cohort_from_frame(simulate(10)))
    back_up(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        assert not any(b"MRN001" in backup.read(name) for name in backup.namelist())
    clear_desks(time.time() - 60)
    assert not holding(store, b"Aged 93") and len(holding(store, b"MRN001")) == 1
    clear_desks(time.time())
    page = filled.reloaded()
    assert (page.find("Title").value, page.find("Patient").value, holding(store, b"MRN001")) == ("Sepsis", "", [])


def test_a_cohort_deleted_elsewhere_leaves_the_memory_of_an_open_tab(screen, simulate):
    page = screen("cohort", cohort=save_cohort(cohort_from_frame(simulate(20), "ours")))
    assert page.dataframe
    delete_cohort("ours")
    assert not page.run().dataframe and not page.session_state["desk"].computed


def test_a_server_removes_the_uploads_of_a_killed_one_and_leaves_none(screen, store):
    save_upload(io.BytesIO(ROWS), "left.csv")
    with desks_expiring():
        assert not holding(store, b"MRN001")
        screen(form).upload("a.csv", ROWS, "Cohort")
        assert holding(store, b"MRN001")
    assert not holding(store, b"MRN001")


def test_a_click_on_settings_that_another_tab_has_changed_is_dropped(filled):
    filled.reloaded().set("Title", "Falls")
    filled.press("Clear")
    assert "another tab" in filled.warning[0].value and filled.values("Title", "Patient") == ["Falls", "Aged 93"]
    assert not filled.press("Clear").warning and filled.reloaded().values("Title", "Patient") == ["Falls", ""]


def test_a_draft_deleted_with_its_cohort_is_not_written_back_by_an_open_tab(screen, simulate, store):
    source = save_cohort(cohort_from_frame(simulate(20), "ours"))
    page = screen(form, cohort=source)
    delete_cohort("ours")
    page.set("Title", "Sepsis")
    assert not holding(store / "drafts", source.encode())
