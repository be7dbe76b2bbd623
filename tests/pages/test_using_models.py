import pytest

from cohortlens.core.sources.models import open_model
from cohortlens.core.store.cohorts import list_cohorts, save_cohort
from cohortlens.core.store.models import list_models, save_model
from cohortlens.data.reading import cohort_from_frame
from cohortlens.models.composed import ComposedModel
from cohortlens.models.description import Description
from cohortlens.models.formula.model import formula_model
from cohortlens.models.loading import write_model
from cohortlens.models.parts.estimators import Hazards, Linear


def fill(page, **values):
    """Sets the widget whose label holds each keyword, one after another."""
    for words, value in values.items():
        page.set(words.replace("_", " "), value)
    return page


def test_the_calculator_keeps_a_patient_over_a_reload_saves_nothing_and_clears(screen, store):
    page = screen("modelling.calculator", role="viewer").set("Model", "framingham_2008")
    fill(page, Sex="female", Age=61, Total=180.125, HDL=47, Systolic=124)
    assert "Enter Treated" in page.info[0].value and "%" not in page.html
    page = fill(page, Treated="no", smoker="yes", Diabetes="no", higher_tier="10, 20").reloaded()
    assert "10.5% within 10 years" in page.html and "10% to 20%" in page.html and not page.warning
    assert "30 to 74" in page.set("Age", 80).warning[0].value
    assert not [path for path in store.rglob("*") if path.is_file() and b"180.125" in path.read_bytes()]
    assert "Enter Sex" in page.press("Clear").reloaded().info[0].value


def test_a_pasted_table_is_proved_before_it_is_saved_and_its_patient_is_the_one_to_compare_with(screen):
    page = screen("modelling.library").set("View", "Add a table of coefficients")
    fill(page, Paste="Term  coef\nage  0.08\nSex\n  F  Ref\n  M  0.4", Kind="cox", Baseline="5y=0.6703")
    fill(page, centred="No", Age=70, Sex="M").set("source's", "45%")
    assert "centred" in page.warning[0].value and not page.button
    page = fill(page, centred="Yes", average=5.6).reloaded().press("Save the model")
    assert "is saved" in page.success[0].value and open_model("published_model").description.examples[0].risk == 0.45
    fill(page.turn_to("modelling.calculator"), Model=list_models()[0].source, Age=80, Sex="F")
    assert "against 44.9% for the comparison patient" in page.html


def test_a_bare_regression_is_compared_with_first_levels_until_more_is_entered(screen, formula_file):
    source = save_model(open_model(str(formula_file)))
    page = fill(screen("modelling.calculator"), Model=source, Age=80.0, Sex="M")
    assert "Sex counts most" in page.html and "the model has none: Age" in page.html
    page.number_input[-1].set_value(70.0)
    assert "against 33.0% for the comparison patient" in page.run().html and "Not compared" not in page.html


def test_an_uploaded_model_is_asked_for_what_it_lacks(screen, tmp_path):
    hazards = Hazards(inner=Linear(coefficients=[0.1]), times=[30, 900], cumulative_hazard=[0.1, 0.2])
    model = ComposedModel(Description(name="vendor", inputs={"age": {}}), [], hazards, "a Cox model")
    page = screen("modelling.library").set("View", "Add a file").upload("model.pkl", b"\x80\x04.")
    assert "is a pickle" in page.error[0].value
    page = page.press("Remove the file").upload("m.clmodel", write_model(model, tmp_path).read_bytes()).reloaded()
    assert not list_models()
    assert "is saved" in page.set("their unit", "months").success[0].value
    assert str(open_model("vendor").times[0]) == "30 months"


def test_a_vendors_score_is_declared_on_the_model_page(screen, simulate):
    page = screen("model", cohort=save_cohort(cohort_from_frame(simulate(60))), event="died_5y")
    fill(page, What_do="score", values_are="percentile", more_at_risk="lower", Column="age")
    assert page.draft["models"] == [{"kind": "score", "source": "age", "scale": "percentile", "direction": "lower"}]


def test_predicting_for_an_upload_outlives_a_reload_and_stores_no_cohort(screen, simulate, formula_file):
    cohort, source = simulate(80), save_model(open_model(str(formula_file)))
    content = cohort[["id", "age", "sex"]].rename(columns={"age": "how old"}).to_csv(index=False).encode()
    page = screen("modelling.predict").set("Model", source).upload("ward.csv", content)
    assert "which column" in page.info[0].value
    page.set("Column for age", "how old").set("matches are right", True).set("How many", 5)
    listed = page.reloaded().dataframe[0].value
    assert listed["risk"][:5].tolist() == pytest.approx(cohort.risk.nlargest(5).tolist()) and not list_cohorts()


def test_a_stop_on_the_predict_page_can_be_settled_there_and_undone(screen):
    formula = {"format": 1, "name": "kidney", "link": "logistic", "inputs": {"creatinine": {"default": 1}}}
    source = save_model(formula_model(formula | {"linear_predictor": "-4 + 0.4*log(creatinine)"}))
    content = "\n".join(["creatinine", *map(str, range(60, 120))]).encode()
    page = screen("modelling.predict").set("Model", source).upload("ward.csv", content)
    assert "another unit" in page.error[0].value and not page.dataframe
    assert page.press("Convert by").reloaded().dataframe[0].value["risk"].max() == pytest.approx(0.0202, abs=1e-4)
    assert not page.press("Undo").dataframe
