import pandas as pd
from streamlit.testing.v1 import AppTest

from cohortlens.core.store.cohorts import save_cohort
from cohortlens.data.reading import cohort_from_frame


def one_page(name):
    import importlib

    import streamlit as st

    from cohortlens.pages.widgets import draft

    module = importlib.import_module(f"cohortlens.pages.{name}")
    original, module.go_to = module.go_to, lambda path: st.session_state.update(went_to=path)
    draft.attach()
    try:
        module.PAGE.draw()
    finally:
        module.go_to = original


def visit(name, **draft):
    page = AppTest.from_function(one_page, args=(name,), default_timeout=120)
    for key, value in {"draft": draft, "draft_id": "0" * 32, "draft_epoch": 0}.items():
        page.session_state[key] = value
    return rerun(page)


def rerun(widget):
    page = widget.run()
    assert not page.exception
    return page


def labelled(widgets, words):
    return next(widget for widget in widgets if words in widget.label.replace("\\", ""))


def test_the_cohort_page_asks_about_dates_and_repeated_rows():
    frame = pd.DataFrame(
        {
            "id": [1, 1, 2],
            "index_date": "01/02/2020",
            "death_date": [None, None, "03/04/2020"],
            "last_seen": "05/06/2020",
        }
    )
    page = visit("cohort")
    rerun(page.file_uploader[0].set_value(("a.csv", frame.to_csv(index=False).encode(), "text/csv")))
    assert "day or the month" in page.warning[0].value
    rerun(labelled(page.selectbox, "Dates").set_value("day-first"))
    assert labelled(page.button, "Confirm").disabled
    rerun(labelled(page.radio, "several rows").set_value("first"))
    rerun(labelled(page.button, "Confirm").click())
    draft = page.session_state["draft"]
    assert page.session_state["went_to"] == "model" and draft["cohort"].startswith("store:")
    assert [draft[key] for key in ("date_order", "event_date", "last_contact")] == [
        "day-first",
        "death_date",
        "last_seen",
    ]


def test_the_mapping_page_proposes_and_keeps_only_what_is_confirmed(simulate, formula_file):
    frame = simulate().assign(sex=lambda d: d.sex.map({"F": "Fem", "M": "1"})).rename(columns={"sex": "Gender"})
    models = [{"kind": "model", "source": str(formula_file)}]
    page = visit("mapping", cohort=save_cohort(cohort_from_frame(frame)), event="died_5y", models=models)
    assert [box.value for box in page.selectbox] == ["Gender", None, "F"] and "mapping" not in page.session_state[
        "draft"
    ]
    labelled(page.text_area, "must meet").set_value("agee > 60")
    assert "Did you mean" in rerun(labelled(page.button, "Apply").click()).error[0].value
    labelled(page.text_area, "must meet").set_value("age > 60 # Young")
    labelled(page.text_area, "into bands").set_value("age group = age: 65, 80")
    labelled(page.selectbox, "'1' means").set_value("M")
    draft = rerun(labelled(page.button, "Confirm").click()).session_state["draft"]
    assert draft["mapping"] == {"sex": {"source": "Gender", "levels": {"1": "M", "Fem": "F"}}}
    assert draft["eligibility"] == [{"rule": "age > 60", "label": "Young"}] and page.session_state["went_to"] == "study"


def test_the_checks_page_settles_stops_by_a_remedy_or_a_reason(simulate):
    cohort = save_cohort(cohort_from_frame(simulate().assign(risk=lambda d: 100 * d.risk)))
    page = visit(
        "checks", cohort=cohort, event="died_5y", models=[{"kind": "risk", "source": "risk"}], data_rules=["age < 80"]
    )
    assert len(page.error) == 2 and labelled(page.button, "Run the").disabled
    rerun(labelled(page.button, "divide by 100").click())
    labelled(page.text_input, "Why?").set_value("Agreed")
    rerun(labelled(page.button, "Override").click())
    assert not page.error and not labelled(page.button, "Run the").disabled
    assert page.session_state["draft"]["overrides"] == {"own_rule": "Agreed"}
