import pytest
from streamlit.testing.v1 import AppTest

from cohortlens.core.report.report import Report
from cohortlens.core.store.cohorts import list_cohorts
from cohortlens.core.store.decisions import list_decisions
from cohortlens.core.store.runs import save_run
from cohortlens.core.study.study import make_study
from cohortlens.core.workflow import run_study


def one_page(module, roles):
    import importlib

    from cohortlens.core.access import Person, acting_as
    from cohortlens.pages.widgets import draft

    with acting_as(Person("rui", roles)):
        draft.attach()
        importlib.import_module(f"cohortlens.pages.{module}").PAGE.draw()


def visit(module, *roles):
    page = AppTest.from_function(one_page, args=(module, roles), default_timeout=120).run()
    assert not page.exception
    return page


def labelled(elements, label):
    return next(element for element in elements if element.label == label)


def test_an_empty_home_offers_the_ways_in_to_analysts_only():
    page = visit("home", "analyst")
    assert "Use my cohort" in [button.label for button in page.button] and page.subheader[0].value == "Try an example"
    assert not visit("home", "viewer").button


@pytest.fixture
def run(cohort_file, monkeypatch):
    monkeypatch.setattr(Report, "files", {"report.pdf": b"%PDF", "results.json": b"{}"})
    study = {"cohort": str(cohort_file), "event": "died_5y", "models": [{"kind": "risk", "source": "risk"}]}
    return save_run(run_study(make_study(study | {"bootstrap": 0, "model_name": "[Ward](http://x)"})))


def test_a_reviewer_signs_the_dashboard_follows_and_an_administrator_deletes(run):
    assert not any(button.label == "Sign the decision" for button in visit("review", "analyst").button)
    page = visit("review", "reviewer")
    page.radio[0].set_value("approved with conditions")
    labelled(page.text_area, "Reasons").set_value("Calibrated.")
    labelled(page.button, "Sign the decision").click().run()
    assert "Conditions belong" in page.error[0].value and list_decisions() == []
    labelled(page.text_area, "Conditions, if any").set_value("Adults only.")
    labelled(page.button, "Sign the decision").click().run()
    assert [(decision.run, decision.conditions) for decision in list_decisions()] == [(run, "Adults only.")]

    home = visit("home", "analyst")
    assert [subheader.value for subheader in home.subheader] == ["Our models", "Try an example"]
    card = home.markdown[0].value
    assert "Approved with conditions" in card and r"\[Ward\]" in card and labelled(home.metric, "Approved").value == "1"
    assert "Nothing to compare yet" in visit("monitor", "viewer").info[0].value

    storage = visit("storage", "administrator")
    storage.selectbox[0].select_index(0).run()
    storage.checkbox[0].check().run()
    labelled(storage.button, "Delete its rows").click().run()
    assert list_cohorts() == [] and not visit("results", "viewer").error
    assert "intact" in labelled(visit("audit", "viewer").button, "Verify").click().run().success[0].value


def titled_draft(name):
    import streamlit as st

    from cohortlens.core.access import Person, acting_as
    from cohortlens.pages.widgets import draft

    with acting_as(Person(name, ("analyst",))):
        draft.attach()
        draft.widget(st.text_input, "Title", "title", "")


def test_eight_sessions_keep_their_own_drafts_and_an_address_opens_no_one_elses():
    def session(name, like=None):
        page = AppTest.from_function(titled_draft, args=(name,), default_timeout=120)
        page.query_params.update(like.query_params if like else {})
        return page.run()

    pages = {f"user{number}": session(f"user{number}") for number in range(8)}
    for name, page in pages.items():
        page.text_input[0].set_value(f"{name}'s study").run()
    for name, page in pages.items():
        assert session("colleague", like=page).text_input[0].value == ""
        assert session(name, like=page).text_input[0].value == f"{name}'s study"
