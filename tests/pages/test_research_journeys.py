"""A researcher's and a modeller's work in a real browser, and a tour of the pages that they pass by."""

import json

import docx
import numpy as np
import pandas as pd

import cohortlens
from cohortlens.core.store.models import find_model, list_models
from cohortlens.core.store.runs import list_runs
from cohortlens.models.examples import one_patient
from cohortlens.models.loading import load_model

TABLE = "Term\tHazard ratio (95% CI)\nAge, per 10 years\t1.65 (1.41-1.93)\nSex\n  Female\tReference\n  Male\t1.50"
RECIPE = "name: own\noutcome: binary\nlearners: [regression, forest]\nselections: {LASSO: [{step: lasso}]}\n"


def registry(path):
    """Relapse follows the published ratios at twice the published rate. Some die first, and some ages are missing."""
    random, patients = np.random.default_rng(3), 700
    age, male = random.normal(65, 9, patients).round(), random.random(patients) < 0.5
    hazard = 0.1 * 1.65 ** ((age - 65) / 10) * 1.5**male
    ends = random.exponential([np.full(patients, 14.0), 1 / hazard, np.full(patients, 30.0)])
    frame = pd.DataFrame(
        {
            "id": np.arange(patients),
            "age": np.where(random.random(patients) < 0.1, np.nan, age),
            "sex": pd.Categorical.from_codes(male.astype(int), ["Female", "Male"]),
            "years": ends.min(axis=0),
            "status": pd.Categorical.from_codes(ends.argmin(axis=0), ["Alive", "Relapse", "Died"]),
        }
    )
    frame.to_stata(path, write_index=False, variable_labels={"age": "Age at diagnosis"})
    return frame


def test_a_researcher_types_in_a_cox_model_recalibrates_it_and_exports_word(visitor, app_url, tmp_path):
    cohort = registry(tmp_path / "registry.dta")
    visitor.page.goto(f"{app_url}/cohort")
    visitor.sees("Your cohort")
    visitor.upload(tmp_path / "registry.dta")
    visitor.choose("Code for the event", "Relapse")
    visitor.sees("can mean 'no event'")
    visitor.choose("Codes for competing events", "Died")
    visitor.press("Confirm and choose the model")
    visitor.click("A table of coefficients")
    visitor.type("Paste the table", TABLE)
    visitor.click("Cox")
    visitor.type("Baseline survival", "5y=0.78")
    visitor.click("Yes")
    visitor.type("The average patient", "3.46", "spinbutton")
    visitor.sees("Prove it on one patient")
    visitor.reload()
    visitor.sees("Prove it on one patient")
    visitor.type("Age", "70", "spinbutton", exact=True)
    visitor.choose("Sex", "Male")
    visitor.type("The source's risk", f"{1 - 0.78 ** np.exp(7 * np.log(1.65) + np.log(1.5) - 3.46):.1%}")
    visitor.press("Save the model")
    visitor.press("Design the study")
    ended = cohort.status[cohort.years <= 5].value_counts()
    visitor.sees(f"{ended['Relapse']} had the event within 5 years; {ended['Died']} had a competing event first")
    visitor.type("At what risk", "30")
    visitor.click("Missing values and lost patients")
    visitor.type("Imputations", "5", "spinbutton")
    visitor.with_few_resamples()
    visitor.click("TRIPOD+AI checklist")
    visitor.click("Answer the checklist")
    visitor.page.get_by_role("tab", name="Methods").click()
    visitor.type("17:", "The regional ethics board agreed.")
    visitor.sees("1 answered")
    visitor.press("Check the data")
    visitor.sees("They are filled in by multiple imputation")
    visitor.press("Run the validation")
    visitor.sees("Per 1,000 patients, flagging at a risk of 30% or more")
    visitor.view("Patients and data", "Missing inputs")
    visitor.sees("This section answers TRIPOD+AI items 11")
    visitor.reload()
    visitor.sees("This section answers TRIPOD+AI items 11")
    visitor.look("missing")
    visitor.press("Recalibrate")
    visitor.press("Update the model")
    visitor.sees("The model fits better with a new baseline, which moves")
    visitor.look("update")
    visitor.press("More formats")
    word = docx.Document(visitor.download("Word")).element.xml
    assert all(part in word for part in ("TRIPOD+AI checklist", "The regional ethics board agreed.", "Model updating"))
    visitor.page.keyboard.press("Escape")
    visitor.press("Save as a new version")
    visitor.sees("Saved as published_model, version 2")
    visitor.look("saved")
    saved = find_model("published_model:2")
    assert saved.parent == find_model("published_model:1").digest
    assert load_model(visitor.download("Download the model")).digest == saved.digest


def test_a_modeller_develops_a_model_validates_it_elsewhere_and_explains_a_patient(
    visitor, app_url, simulate, tmp_path
):
    for seed, name in enumerate(("north.csv", "south.csv")):
        simulate(seed=seed)[["id", "age", "sex", "risk", "died_5y"]].to_csv(tmp_path / name, index=False)
    visitor.page.goto(app_url)
    visitor.press("Develop a model")
    visitor.press("Choose a cohort")
    visitor.sees("Your cohort")
    visitor.upload(tmp_path / "north.csv")
    visitor.press("Confirm and develop a model")
    visitor.choose("Columns that would not be known", "risk")
    visitor.choose("Effort", "Quick")
    visitor.look("develop")
    visitor.click("Edit the recipe")
    visitor.type("Its steps", RECIPE)
    visitor.press("Develop the model")
    visitor.page.get_by_text("The model is registered").wait_for(timeout=240_000)
    visitor.view("Development", "Choice of learner")
    visitor.sees("The test rows played no part")
    visitor.look("developed")
    model = load_model(visitor.download("Download the model"))
    assert "age" in model.inputs and "risk" not in model.inputs
    assert [stored.digest for stored in list_models()] == [model.digest]
    visitor.press("Validate it on another cohort")
    visitor.sees("Your cohort")
    visitor.upload(tmp_path / "south.csv")
    visitor.press("Confirm and design the study")
    visitor.with_few_resamples()
    visitor.press("Check the data")
    visitor.press("Run the validation")
    visitor.press("Explain the predictions")
    visitor.view("One patient")
    visitor.choose("Patient", "P000007")
    risk = model.risk(one_patient(model, simulate(seed=1).loc[7, list(model.inputs)].to_dict()), [None])[0, 0]
    visitor.sees(f"The risk is {risk:.1%}, against")
    visitor.look("patient")
    assert list_runs()[0].cohort_name == "south.csv" and list_runs()[0].model == model.digest


def test_a_tour_of_the_other_pages(visitor, app_url, simulate, cohort_file, formula_file, tmp_path):
    visitor.page.goto(f"{app_url}/cohort")
    visitor.sees("Your cohort")
    simulate().drop(columns="died_5y").to_csv(cohort_file, index=False)
    visitor.upload(cohort_file)
    visitor.press("Confirm and choose the model")
    visitor.click("A formula file, or a fitted model")
    visitor.sees("Model file")
    visitor.upload(formula_file)
    visitor.press("Design the study")
    visitor.press("Check the data")
    visitor.sees("With 600 patients, expect wider limits")

    visitor.settle()
    visitor.page.get_by_role("link", name="Monitoring").focus()
    for key in ("Tab", "Tab", "Tab", "Enter", "Tab", "Enter"):
        visitor.page.keyboard.press(key, delay=200)
    visitor.sees("3,469")
    visitor.look("plan")

    files = [tmp_path / f"{name}.json" for name in ("North", "South", "results")]
    for seed, path in enumerate(files):
        report = cohortlens.validate(
            simulate(seed=seed), event="died_5y", risks=["risk"], thresholds=[0.3], bootstrap=20
        )
        path.write_text(report.results.to_json(), encoding="utf-8")
    visitor.follow("Pool hospitals")
    visitor.sees("two or more hospitals")
    visitor.upload(files)
    visitor.sees("Over 3 sites, the AUC averages")
    visitor.look("pool")
    values = json.loads(visitor.download("Results (JSON)").read_text())["values"]
    assert {row["group"] for row in values} == {"site=North", "site=South", "site=Site 3", "pooled"}

    visitor.page.goto(f"{app_url}/dynamic")
    visitor.press("Try the example of liver patients")
    visitor.sees("Contributions at each landmark")
    visitor.sees("sample of all predictions")
    visitor.look("trajectory")
    visitor.press("Validate and write the report")
    visitor.sees("Alerting at a risk of 30%")
