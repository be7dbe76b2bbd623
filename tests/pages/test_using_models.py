import pytest
from streamlit.testing.v1 import AppTest

from cohortlens.core.sources.models import open_model
from cohortlens.core.store.cohorts import list_cohorts, save_cohort
from cohortlens.core.store.models import list_models, save_model
from cohortlens.data.reading import cohort_from_frame
from cohortlens.models.composed import ComposedModel
from cohortlens.models.description import Description
from cohortlens.models.loading import write_model
from cohortlens.models.parts.estimators import Hazards, Linear


def one_page(module):
    import importlib

    from cohortlens.pages.widgets import draft

    draft.attach()
    importlib.import_module(f"cohortlens.pages.{module}").PAGE.draw()


def visit(module):
    return AppTest.from_function(one_page, args=(module,), default_timeout=120).run()


def fill(page, **values):
    """Sets the widget whose label holds each keyword, one after another."""
    for words, value in values.items():
        widgets = [*page.selectbox, *page.number_input, *page.text_input, *page.text_area, *page.radio]
        next(widget for widget in widgets if words.replace("_", " ") in widget.label).set_value(value).run()
        assert not page.exception
    return page


def shown(page):
    return " ".join(element.proto.body for element in page.get("html"))


def test_the_calculator_flags_a_value_and_stores_nothing(store):
    page = fill(
        visit("modelling.calculator"), Model="framingham_2008", Sex="female", Age=61, Total=180, HDL=47, Systolic=124
    )
    assert "Enter Treated" in page.info[0].value and "%" not in shown(page)
    fill(page, Treated="no", smoker="yes", Diabetes="no", higher_tier="10, 20")
    assert "10.5% within 10 years" in shown(page) and "10% to 20%" in shown(page) and not page.warning
    assert "30 to 74" in fill(page, Age=80).warning[0].value
    assert not [path for path in store.rglob("*") if path.is_file()]


def test_a_pasted_table_is_proved_before_it_is_saved():
    page = fill(
        visit("modelling.library"),
        Paste="Term\tcoef\nage\t0.08\nSex\n F\tRef\n M\t0.4",
        Kind="cox",
        Baseline="5y=0.6703",
    )
    fill(page, centred="No", Age=70, Sex="M", **{"source's": "45%"})
    assert "centred" in page.warning[0].value and not page.button
    fill(page, centred="Yes", average=5.6, Age=70, Sex="M", **{"source's": "45%"})
    page.button[0].click().run()
    assert open_model("published_model").description.examples[0].risk == 0.45


def test_without_typical_values_the_calculator_compares_with_a_second_patient(formula_file):
    source = save_model(open_model(str(formula_file)))
    page = fill(visit("modelling.calculator"), Model=source, Age=80.0, Sex="M")
    page.number_input[-1].set_value(70.0)
    page.selectbox[-1].set_value("F").run()
    assert "against 33.0% for the second patient" in shown(page)


def test_an_uploaded_model_is_asked_for_what_it_lacks(tmp_path):
    hazards = Hazards(inner=Linear(coefficients=[0.1]), times=[30, 900], cumulative_hazard=[0.1, 0.2])
    model = ComposedModel(Description(name="vendor", inputs={"age": {}}), [], hazards, "a Cox model")
    page = visit("modelling.library")
    page.file_uploader[0].set_value(("model.pkl", b"\x80\x04.", "application/octet-stream")).run()
    assert "is a pickle" in page.error[0].value
    page.file_uploader[0].set_value(("m.clmodel", write_model(model, tmp_path).read_bytes(), "application/zip")).run()
    assert not list_models()
    assert "version 1" in fill(page, their_unit="months").success[0].value
    assert str(open_model("vendor").times[0]) == "30 months"


def test_a_vendors_score_is_declared_on_the_model_page(simulate):
    page = AppTest.from_function(one_page, args=("model",), default_timeout=120)
    settings = {"cohort": save_cohort(cohort_from_frame(simulate(60))), "event": "died_5y"}
    for key, value in {"draft": settings, "draft_id": "a" * 32, "draft_epoch": 0}.items():
        page.session_state[key] = value
    fill(page.run(), What_do="A column of scores", values_are="Percentiles", more_at_risk="Lower", Column="age")
    declared = {"kind": "score", "source": "age", "scale": "percentile", "direction": "lower"}
    assert page.session_state["draft"]["models"] == [declared]


def test_predicting_for_an_upload(simulate, formula_file):
    cohort, source = simulate(80), save_model(open_model(str(formula_file)))
    page = fill(visit("modelling.predict"), Model=source)
    content = cohort[["id", "age", "sex"]].rename(columns={"age": "how old"}).to_csv(index=False).encode()
    page.file_uploader[0].set_value(("ward.csv", content, "text/csv")).run()
    assert "Choose the column" in page.info[0].value
    listed = fill(page, Age="how old", How_many=5).dataframe[0].value
    assert listed["risk"][:5].tolist() == pytest.approx(cohort.risk.nlargest(5).tolist()) and not list_cohorts()
