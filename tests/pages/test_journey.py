"""A committee analyst's work from start to finish, in a real browser."""

import json
import re

import numpy as np
import pandas as pd
import pypdf
import pytest
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

from cohortlens.core.store.decisions import list_decisions
from cohortlens.core.store.runs import list_runs

WARD = "![x](http://localhost:1/a.png) <b>ward</b>"


def admissions(path, seed, first_day):
    """Writes a title above the header, days first, 'N/A' and readmissions. Gives each patient's first admission."""
    random, patients = np.random.default_rng(seed), 500
    frailty = random.normal(size=patients)
    admitted = pd.Timestamp(first_day) + pd.to_timedelta(random.integers(0, 90, patients), "D")
    days = np.ceil(random.exponential(150 * np.exp(-1.1 * frailty)))
    first = pd.DataFrame(
        {
            "MRN": [f"MRN{seed}{number:05d}" for number in range(patients)],
            "Admission date": admitted,
            "Date of death": (admitted + pd.to_timedelta(days, "D")).where(days <= 120),
            "Last contact": admitted + pd.to_timedelta(np.minimum(days, 120), "D"),
            "Sex": random.choice(["F", "M"], patients),
            WARD: random.choice(["A", "B", None], patients),
            "Vendor score": (50 + 15 * frailty).clip(0, 100).round(),
            "died": days <= 30,
        }
    )
    first.loc[:19, "Vendor score"] = np.nan
    again = first[days > 40][:60].assign(
        **{"Admission date": lambda rows: rows["Admission date"] + pd.Timedelta(days=20)}
    )
    export = pd.concat([again, first]).drop(columns="died")
    for column in ("Admission date", "Date of death", "Last contact"):
        export[column] = export[column].dt.strftime("%d/%m/%Y")
    export["Vendor score"] = export["Vendor score"].astype(object).where(export["Vendor score"].notna(), "N/A")
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Deterioration index export", "Confidential"]).to_excel(book, header=False, index=False)
        export.to_excel(book, startrow=3, index=False)
    return first


def test_an_analyst_audits_a_vendors_score_decides_and_reruns_it_next_quarter(visitor, start_app, store, tmp_path):
    first = admissions(tmp_path / "q1.xlsx", 1, "2024-01-01")
    admissions(tmp_path / "q2.xlsx", 2, "2024-04-01")
    with start_app(store) as url:
        visitor.page.goto(url)
        visitor.look("home")
        visitor.press("Use my cohort")
        visitor.sees("Your cohort")
        visitor.upload(tmp_path / "q1.xlsx")
        visitor.sees("Still to choose: which rows to keep")
        visitor.click("The first")
        visitor.reload()
        visitor.look("cohort")
        visitor.press("Confirm and choose the model")
        visitor.click("A column of scores")
        visitor.sees("Which scores mean more at risk?")
        visitor.look("model")
        visitor.choose("Column", "Vendor score")
        visitor.look("model-chosen")
        visitor.press("Design the study")
        visitor.type("Risk by when?", "30d")
        visitor.sees(f"500 patients; {first.died.sum()} had the event within 30 days")
        visitor.type("At what score would you act?", "60")
        visitor.type("What to call the event", "death")
        visitor.choose("Subgroups", "Sex")
        visitor.choose("Subgroups", "ward")
        visitor.with_few_resamples()
        visitor.click("Acceptance criteria")
        visitor.type("At least", "0.65", "spinbutton")
        visitor.reload()
        visitor.sees("An acceptance criterion is typed but not added")
        visitor.click("Acceptance criteria")
        visitor.press("Add criterion")
        visitor.sees("AUC at least 0.650")
        visitor.look("study")
        visitor.settle()
        visitor.page.go_back()
        visitor.sees("Add a comparator")
        visitor.press("Design the study")
        visitor.press("Check the data")
        visitor.sees(f"'{WARD}' has missing values".replace(":/", ":\N{WORD JOINER}/"))
        assert not visitor.page.get_by_test_id("stAlert").locator("a, img").count()
        visitor.look("checks")
        visitor.press("Run the validation")
        visitor.sees("You can reload this page")
        visitor.page.reload()
        pages = pypdf.PdfReader(visitor.download("Download the PDF")).pages
        text = "".join(page.extract_text() for page in pages)
        assert "Does it rank patients?" in text and "Sex: F" in text and "MRN1" not in text and "60 or more" in text
        visitor.look("results")
        visitor.press("More formats")
        values = json.loads(visitor.download("Results (JSON)").read_text())["values"]
        assert {"Sex=F", "Sex=M"} < {row["group"] for row in values}
        scored = first.dropna(subset="Vendor score")
        auc = next(row["estimate"] for row in values if row["metric"] == "auc" and row["group"] is None)
        assert auc == pytest.approx(roc_auc_score(scored.died, scored["Vendor score"]))
        visitor.page.keyboard.press("Escape")
        visitor.press("Review and decide")
        visitor.sees("Criteria: 1 met")
        visitor.click("Approved")
        visitor.type("Reasons", "It ranks well enough.")
        visitor.type("Reviewer's name", "The chair")
        visitor.reload()
        visitor.sees("It ranks well enough.")
        visitor.look("deciding")
        visitor.press("Sign the decision")
        visitor.sees("Latest decision")
        visitor.look("review")
    with start_app(store) as url:
        visitor.page.goto(f"{url}/results")
        visitor.sees("Does it rank patients?")
        visitor.follow("1. Cohort")
        visitor.choose("Or one used before", "q1.xlsx")
        visitor.sees("560 rows, 7 columns")
        visitor.follow("Review and decide")
        visitor.press("Rerun on a new extract")
        visitor.sees("The study to repeat")
        visitor.upload(tmp_path / "q2.xlsx")
        visitor.look("extract")
        visitor.press("Run the study on its 560 rows")
        visitor.sees("2. q2.xlsx")
        visitor.look("monitor")
        visitor.follow("Home")
        visitor.sees("Our models")
        visitor.look("dashboard")
    later, earlier = list_runs()
    assert later.model == earlier.model and [(d.run, d.ruling) for d in list_decisions()] == [(earlier.id, "approved")]


def test_the_first_report_is_ten_clicks_from_the_upload_and_mapping_outlives_a_reload(visitor, app_url, tmp_path):
    admissions(tmp_path / "q1.xlsx", 1, "2024-01-01")
    page = visitor.page
    page.goto(f"{app_url}/cohort")
    visitor.sees("Your cohort")
    visitor.upload(tmp_path / "q1.xlsx")
    page.evaluate("window.clicks = 0; addEventListener('pointerdown', () => clicks++, true)")
    visitor.click("The first")
    visitor.press("Confirm and choose the model")
    visitor.click("A column of scores")
    visitor.sees("Which scores mean more at risk?")
    page.get_by_role("combobox", name="Column").click()
    page.get_by_role("option", name="Vendor score").click()
    visitor.press("Design the study")
    page.get_by_role("textbox", name="Risk by when?").click()
    page.keyboard.type("30d")
    visitor.press("Check the data")
    visitor.press("Run the validation")
    assert visitor.download("Download the PDF").read_bytes().startswith(b"%PDF")
    assert 0 < page.evaluate("clicks") <= 10

    visitor.follow("2. Model")
    visitor.click("Add a comparator")
    visitor.click("A published or saved model")
    visitor.choose("Model", "Framingham")
    visitor.press("Match its inputs to columns")
    visitor.choose("Column for Age", "Vendor score")
    visitor.type("Rules that a patient must meet", 'Sex == "F"')
    visitor.sees("Not applied yet")
    visitor.follow("Home")
    visitor.sees("Our models")
    page.go_back()
    visitor.sees("Not applied yet")
    visitor.reload()
    expect(page.get_by_role("combobox", name="Column for Age")).to_have_value("Vendor score")
    expect(page.get_by_role("textbox", name="Rules that a patient must meet")).to_have_value('Sex == "F"')
    assert re.fullmatch(rf"{app_url}/mapping\?draft=[0-9a-f]{{32}}", page.url)
