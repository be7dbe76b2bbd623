import json

import numpy as np
import pandas as pd
import pypdf
import pytest
from fairlearn.metrics import MetricFrame
from sklearn.metrics import recall_score

import cohortlens
from cohortlens.core.store.runs import list_runs
from cohortlens.validation.outcome import Outcome

SURVIVAL = ["--event", "death", "--time", "years", "--time-unit", "years", "--bootstrap", "40"]
OUTCOME = {"event": "death", "time": "years", "time_unit": "years", "bootstrap": 40}


def pdf_text(path):
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(path).pages]


def test_a_run_is_written_stored_and_repeated_from_its_study(cli, cohort_file, formula_file, tmp_path):
    options = [
        *SURVIVAL,
        "--horizon",
        "5",
        "--horizon",
        "3y",
        "--id",
        "id",
        "--subgroup",
        "sex",
        "--criterion",
        "auc>=0.6",
    ]
    models = ["--model", formula_file, "--score", "age", "--risk", "risk@5y"]
    assert cli("validate", cohort_file, *options, *models, "--out", tmp_path / "a")[0] == 0
    assert cli("validate", "--study", tmp_path / "a" / "study.yaml", "--out", tmp_path / "b")[0] == 0
    first, second = (json.loads((tmp_path / name / "results.json").read_text())["values"] for name in "ab")
    assert first == second and len(list_runs()) == 2
    rows = {tuple(row.values())[:5]: row for row in first}
    assert len(rows) == len(first)
    assert rows["auc", "truth-risk", 5, None, None]["estimate"] == pytest.approx(0, abs=1e-4)
    assert ("oe_ratio", "truth", 3, None, None) in rows and ("oe_ratio", "risk", 3, None, None) not in rows
    assert ("auc", "age", 5, None, None) in rows and ("brier", "age", 5, None, None) not in rows
    unlimited = {row["metric"] for row in first if row["lower"] is None and row["reason"] is None}
    assert unlimited == {"n", "events"}
    pages = pdf_text(tmp_path / "a" / "report.pdf")
    assert "Are our criteria met? 1 met" in pages[0] and "Settings hash" in pages[0] and "Contents" in pages[1]
    assert "P000" not in "".join(pages) and " nan" not in "".join(pages)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda d: d.drop(columns="risk"), [], "has no column 'risk'"),
        (lambda d: d.assign(death=d.death + 1), [], "--event-value"),
        (lambda d: d.assign(death=d.death.mask(d.index < 9, 9)), ["--event-value", "1"], "undeclared codes '0', '9'"),
        (lambda d: d.assign(death=0), [], "No patient has the event"),
        (lambda d: d.assign(risk=100 * d.risk), [], "outside 0 to 1"),
        (lambda d: d.assign(years=d.years - 0.5), [], "is negative"),
        (lambda d: d.assign(years=d.years.clip(upper=4)), [], "beyond all follow-up"),
        (lambda d: d.assign(id="same"), ["--id", "id"], "repeat"),
        (lambda d: d.iloc[:0], [], "no patients"),
        (lambda d: d, ["--horizon", "3"], "belongs to one horizon"),
        (lambda d: d, ["--threshold", "10"], "write 10% as 0.1"),
        (lambda d: d, ["--subgroup", "id"], "too many for subgroups"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(cli, simulate, tmp_path, store, change, options, message):
    change(simulate()).to_csv(tmp_path / "bad.csv", index=False)
    status, printed = cli(
        "validate",
        tmp_path / "bad.csv",
        *SURVIVAL,
        "--horizon",
        "5",
        "--risk",
        "risk",
        *options,
        "--out",
        tmp_path / "out",
    )
    assert status == 2 and message in printed and "Traceback" not in printed
    assert not (tmp_path / "out").exists() and not [path for path in store.rglob("*") if path.is_file()]


def test_an_empty_file_is_refused(cli, tmp_path):
    (tmp_path / "empty.csv").touch()
    status, printed = cli("validate", tmp_path / "empty.csv", "--event", "e", "--risk", "r", "--out", tmp_path / "out")
    assert status == 2 and "'empty.csv' is empty" in printed


def test_all_stops_come_in_one_message(simulate):
    cohort = simulate().assign(risk=lambda d: 100 * d.risk, death=lambda d: d.death + 1)
    with pytest.raises(cohortlens.InputError, match="(?s)problems stop.*--event-value.*outside 0 to 1"):
        cohortlens.validate(cohort, **OUTCOME, horizons=[5], risks=["risk"])


def test_a_baseline_is_never_interpolated(simulate, formula_file):
    with pytest.raises(cohortlens.InputError, match="no baseline at 4 years"):
        cohortlens.validate(simulate(), **OUTCOME, horizons=[4], models=[formula_file])


def test_the_api_stores_nothing_and_matches_fairlearn_by_subgroup(simulate, store):
    cohort = simulate()
    values = cohortlens.validate(
        cohort, **OUTCOME, horizons=[5], risks=["risk"], subgroups=["sex"], thresholds=[0.4]
    ).values
    for _, group in cohort.groupby("sex"):
        window = Outcome.of(group.death, group.years).at(5)
        cohort.loc[group.index[window.order], "weight"] = window.censoring_weight
    case = (cohort.death == 1) & (cohort.years <= 5)
    weights = {"sample_weight": cohort.weight}
    frame = MetricFrame(
        metrics=recall_score,
        y_true=case,
        y_pred=cohort.risk >= 0.4,
        sensitive_features=cohort.sex,
        sample_params=weights,
    )
    ours = values.query("metric == 'sensitivity'").set_index("group").estimate
    assert [ours["sex=F"], ours["sex=M"]] == pytest.approx(frame.by_group.tolist())
    assert abs(values.query("metric == 'sensitivity_gap'").estimate.item()) == pytest.approx(frame.difference())
    assert not store.exists()


def test_small_groups_are_suppressed_and_cannot_be_had_by_subtraction(simulate, tmp_path):
    cohort = simulate().assign(ward=["ICU"] * 3 + ["A"] * 97 + ["B"] * 500)
    report = cohortlens.validate(cohort, event="died_5y", risks=["risk"], subgroups=["ward"], bootstrap=40)
    values = report.values.set_index(["group", "metric"]).estimate.sort_index()
    assert values["ward=ICU"].isna().all() and values["ward=A"][["n", "events", "observed_risk"]].isna().all()
    assert values["ward=A"][["auc"]].notna().all() and values["ward=B"][["n", "events"]].notna().all()
    report.save(tmp_path / "out")
    assert "1 to 4" in "".join(pdf_text(tmp_path / "out" / "report.pdf"))


def test_importance_finds_the_input_that_matters(simulate, formula_file):
    report = cohortlens.validate(simulate(3000), **OUTCOME, horizons=[5], models=[formula_file])
    found = pd.json_normalize(json.loads(report.results.to_json())["importance"]["importances"]).set_index(
        ["variable", "time"]
    )
    assert found.loc["age"].index.tolist() == [1, 3, 5]
    assert (found.loc["age", "auc_fall.lower"] > found.loc["sex", "auc_fall.upper"]).all()
    assert np.all(np.diff(found.loc["age", "brier_rise.value"]) > 0)


def test_users_text_stays_text_in_the_pdf(simulate, tmp_path):
    hostile = '#read("x") $a$ *b* \\'
    cohort = (
        simulate().rename(columns={"risk": hostile}).assign(sex=lambda d: d.sex.map({"F": "$x^$ <i>", "M": "m\x07"}))
    )
    cohortlens.validate(cohort, event="died_5y", risks=[hostile], subgroups=["sex"], bootstrap=40).save(
        tmp_path / "out"
    )
    text = "".join(pdf_text(tmp_path / "out" / "report.pdf"))
    assert hostile in text and "$x^$ <i>" in text


def test_a_small_cell_cannot_be_read_from_the_rates_or_the_net_benefit(simulate):
    cohort = simulate()
    threshold = float(cohort.risk[cohort.died_5y == 1].nsmallest(4).max())
    shown, exact = (
        cohortlens.validate(
            cohort, event="died_5y", risks=["risk"], thresholds=[threshold], bootstrap=40, min_cell=least
        ).results
        for least in (5, 0)
    )
    assert shown.get("sensitivity", "risk", at=threshold).value is None
    rounded, true = (results.get("net_benefit", "risk", at=threshold) for results in (shown, exact))
    assert 0 < abs(rounded.value - true.value) <= 0.004 and "rounded to the nearest 0.008" in rounded.reason
    assert rounded.lower <= true.lower and true.upper <= rounded.upper


def test_many_rows_of_few_patients_are_a_small_count(simulate):
    cohort = simulate().assign(ward=["ICU"] * 90 + ["A"] * 510)
    cohort.loc[:89, "id"] = ["X", "Y", "Z"] * 30
    report = cohortlens.validate(
        cohort, event="died_5y", risks=["risk"], subgroups=["ward"], id="id", repeated_rows="all", bootstrap=40
    )
    assert report.results.get("auc", "risk", group="ward=ICU").value is None
    assert report.document.summary.startswith("Of 600 rows from 513 patients")


def test_a_few_patients_between_two_horizons_or_thresholds_cannot_be_had_by_subtraction(simulate):
    cohort = simulate()
    later = round(float(cohort.years[(cohort.death == 1) & (cohort.years > 5)].nsmallest(3).mean()), 4)
    close = float(cohort.risk[(cohort.risk >= 0.4) & (cohort.years > 6)].nsmallest(2).max())
    study = {"horizons": [5, later], "risks": ["risk@5y"], "thresholds": [0.4, close, 0.6]}
    results = cohortlens.validate(cohort, **OUTCOME, **study).results
    assert [results.get("events", None, time).value is None for time in (5, later)] == [False, True]
    assert results.details["flow"].fates[1].events.exact is None
    assert [results.get("flag_rate", "risk", 5, at=at).value is None for at in study["thresholds"]] == [
        False,
        True,
        False,
    ]
