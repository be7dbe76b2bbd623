import pytest
from streamlit.testing.v1 import AppTest

from cohortlens.core.governance.policies import open_policy
from cohortlens.core.report.report import Report
from cohortlens.core.store.cohorts import list_cohorts
from cohortlens.core.store.decisions import list_decisions
from cohortlens.core.store.runs import save_run
from cohortlens.core.study.study import make_study
from cohortlens.core.workflow import run_study


def one_page(module, roles):
    import importlib

    from cohortlens.core.sharing.access import Person, acting_as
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
    assert not any(button.label == "Sign the decision" for button in visit("committee.review", "analyst").button)
    page = visit("committee.review", "reviewer")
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
    assert "Nothing to compare yet" in visit("committee.monitor", "viewer").info[0].value

    storage = visit("administration.storage", "administrator")
    storage.selectbox[0].select_index(0).run()
    storage.checkbox[0].check().run()
    labelled(storage.button, "Delete its rows").click().run()
    assert list_cohorts() == [] and not visit("results", "viewer").error
    assert "intact" in labelled(visit("administration.audit", "viewer").button, "Verify").click().run().success[0].value


def titled_draft(name):
    import streamlit as st

    from cohortlens.core.sharing.access import Person, acting_as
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


def panels(path):
    from cohortlens.data.reading import read_cohort
    from cohortlens.models.column import ColumnModel
    from cohortlens.pages.panels import criteria, monitoring
    from cohortlens.pages.widgets import draft

    draft.attach()
    for module in (criteria, monitoring):
        module.PANEL.draw(read_cohort(path), [ColumnModel("risk", is_risk=True)])


def test_the_study_page_takes_a_policy_edits_it_and_keeps_it(cohort_file):
    page = AppTest.from_function(panels, args=(cohort_file,), default_timeout=120).run()
    labelled(page.button, "Use this policy").click().run()
    labelled(page.button, "Remove").click().run()
    assert page.session_state["draft"]["policy"] == "Example policy (not a standard), edited"
    labelled(page.number_input, "At least").set_value(70)
    assert "write 80" in labelled(page.button, "Add criterion").click().run().error[0].value
    labelled(page.text_input, "Keep these for other studies, under the name").set_value("Ours")
    labelled(page.button, "Save as a policy").click().run()
    assert open_policy("Ours").criteria == open_policy("example").criteria[1:]
    labelled(page.selectbox, "Split by date").set_value("years").run()
    labelled(page.text_input, "Time until the outcome is known").set_value("30d").run()
    assert not page.exception and page.session_state["draft"]["outcome_window"] == "30d"
