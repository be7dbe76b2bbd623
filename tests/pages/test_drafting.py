"""What is typed is kept, and what is computed is computed once."""

from collections import Counter
from functools import partial

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from cohortlens.core.report.chapters import chapters
from cohortlens.core.report.document import Section
from cohortlens.core.store.cohorts import save_cohort
from cohortlens.data.reading import cohort_from_frame
from cohortlens.pages import checks, cohort
from cohortlens.pages.closer import explain
from cohortlens.pages.widgets import current


def any_page():
    import importlib

    import streamlit as st

    from cohortlens.pages.widgets import draft

    draft.attach()
    importlib.import_module(f"cohortlens.pages.{st.session_state['page']}").PAGE.draw()


def opened(name, **draft):
    app = AppTest.from_function(any_page, default_timeout=120)
    for key, value in {"draft": draft, "draft_id": "0" * 32, "draft_epoch": 0}.items():
        app.session_state[key] = value
    return turn_to(app, name)


def turn_to(app, name):
    app.session_state["page"] = name
    assert not app.run().exception
    return app


def labelled(widgets, words):
    return next(widget for widget in widgets if words in widget.label.replace("\\", ""))


@pytest.fixture
def stay(monkeypatch):
    monkeypatch.setattr(cohort, "go_to", lambda path: None)


def test_going_round_the_pages_again_reads_and_computes_nothing(simulate, formula_file, monkeypatch):
    calls = Counter()
    watched = [(current, name) for name in ("open_cohort", "open_choice", "eligible_cohort", "prepare")]
    watched += [(cohort, "open_cohort"), (checks, "missingness"), (explain, "explain_run")]

    def counted(name, work, *arguments):
        calls[name] += 1
        return work(*arguments)

    for module, name in watched:
        monkeypatch.setattr(module, name, partial(counted, name, getattr(module, name)))
    roles = {"id": "id", "event": "death", "time": "years", "time_unit": "years"}
    models = [{"kind": "model", "source": str(formula_file)}]
    app = opened("cohort", cohort=save_cohort(cohort_from_frame(simulate(150))), models=models, **roles)
    for name in 2 * ("model", "study", "checks", "closer.explain", "mapping", "cohort"):
        turn_to(app, name)
    assert calls == dict.fromkeys({name for _, name in watched}, 1)


def test_a_code_taken_as_unknown_can_become_a_competing_event(stay):
    frame = pd.DataFrame({"years": range(1, 10), "status": ["alive", "relapse", "died"] * 3})
    roles = {"event": "status", "event_value": "relapse", "time": "years", "time_unit": "years"}
    app = opened("cohort", cohort=save_cohort(cohort_from_frame(frame)), **roles)
    labelled(app.multiselect, "not known").set_value(["died"]).run()
    labelled(app.button, "Confirm").click().run()
    assert app.session_state["draft"]["mapping"] == {"status": {"missing_codes": ["died"]}}
    labelled(app.multiselect, "Codes for competing").set_value(["died"]).run()
    labelled(app.button, "Confirm").click().run()
    assert app.session_state["draft"]["mapping"] == {}


def test_a_proposed_role_can_be_cleared_and_stays_so(simulate):
    app = opened("cohort", cohort=save_cohort(cohort_from_frame(simulate(60))))
    assert app.session_state["draft"]["time"] == "years"
    labelled(app.selectbox, "Follow-up time").set_value(None).run()
    assert opened("cohort", **app.session_state["draft"]).session_state["draft"]["time"] is None


def test_an_earlier_study_gives_its_roles_and_rules_but_no_file(simulate, stay):
    source = save_cohort(cohort_from_frame(simulate(60)))
    app = opened("cohort", cohort=source)
    earlier = b"cohort: elsewhere.csv\nevent: Died_5y\neligibility: [age > 60]\nmodels: [{kind: model, source: m.yaml}]"
    labelled(app.file_uploader, "study.yaml").set_value(("study.yaml", earlier, "text/yaml")).run()
    labelled(app.button, "Confirm").click().run()
    draft = app.session_state["draft"]
    assert (draft["cohort"], draft["event"], draft["eligibility"]) == (source, "died_5y", [{"rule": "age > 60"}])
    assert not draft.get("models") and not draft["time"]


def test_a_score_is_asked_for_its_cut_off_and_warned_of_criteria_that_need_risks(simulate):
    models = [{"kind": "score", "source": "age"}]
    app = opened("study", cohort=save_cohort(cohort_from_frame(simulate(60))), event="died_5y", models=models)
    labelled(app.text_input, "At what score").set_value("75").run()
    labelled(app.button, "Use this policy").click().run()
    assert (app.session_state["draft"]["tier_cutoffs"], app.session_state["draft"]["thresholds"]) == ([75], [])
    assert "Calibration slope" in app.warning[0].value and "AUC" not in app.warning[0].value


def test_a_planned_sample_size_outlives_a_reload():
    app = opened("planning.plan")
    labelled(app.number_input, "Patients you expect").set_value(900).run()
    assert (
        labelled(opened("planning.plan", **app.session_state["draft"]).number_input, "Patients you expect").value == 900
    )


def test_a_new_section_joins_the_chapter_before_it():
    names = ["summary", "cohort", "discrimination", "new", "updating", "methods", "checklist"]
    found = chapters([Section(id=name, title=name, blocks=[]) for name in names])
    assert [(chapter, [section.id for section in held]) for chapter, held in found.items()] == [
        ("Summary", ["summary"]),
        ("Performance", ["discrimination", "new", "updating"]),
        ("Patients and data", ["cohort"]),
        ("Methods and checklists", ["methods", "checklist"]),
    ]
