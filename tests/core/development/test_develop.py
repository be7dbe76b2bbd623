import json

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from cohortlens.core.development.api import develop
from cohortlens.core.development.examples import example_settings
from cohortlens.core.development.plan import make_plan
from cohortlens.core.development.workflow import develop as develop_plan
from cohortlens.core.store.models import list_models
from cohortlens.core.study.study import read_study
from cohortlens.data.durations import Duration
from cohortlens.data.errors import InputError
from cohortlens.data.reading import cohort_from_frame
from cohortlens.models.loading import load_model, write_model
from cohortlens.models.training.splits import share_of
from cohortlens.validation.outcome import Outcome

FAST = {"budget": "quick", "bootstrap": 40, "explain": False}
SURVIVAL = {"event": "death", "time": "years", "time_unit": "years", "horizons": ["5y"]}
OPTIONS = ["--event", "death", "--time", "years", "--time-unit", "years", "--horizon", "5y"]


def own(*learners, outcome="survival", **settings):
    return {"name": "own", "outcome": outcome, "learners": learners, **settings}


@pytest.fixture
def patients(simulate):
    frame = simulate(700).drop(columns=["risk", "died_5y"])
    random = np.random.default_rng(1)
    frame["noise"], frame["ward"] = random.normal(size=700), random.choice(["a", "b", "c"], 700)
    frame.loc[random.random(700) < 0.1, "age"] = np.nan
    return frame


def held_out(report, metric, split="test"):
    values = report.values
    return values[(values["metric"] == metric) & (values["group"] == f"split={split}")].iloc[0]


def risks(model, frame):
    return model.risk(model.read_inputs(cohort_from_frame(frame)), [Duration(5, "years") if model.times else None])[
        :, 0
    ]


def test_the_command_writes_a_report_and_a_registered_model_that_predicts(cli, patients, tmp_path):
    patients[:500].to_csv(tmp_path / "a.csv", index=False)
    patients[500:].to_csv(tmp_path / "b.csv", index=False)
    out, quick = tmp_path / "out", ["--budget", "quick", "--bootstrap", 40, "--no-explain"]
    recipe = ["--recipe", "parsimonious-survival", "--external", tmp_path / "b.csv"]
    status, printed = cli("develop", tmp_path / "a.csv", *recipe, *OPTIONS, *quick, "--out", out)
    assert status == 0, printed
    values = json.loads((out / "results.json").read_text())["values"]
    sizes = {row["group"]: row["estimate"] for row in values if row["metric"] == "n" and "," not in row["group"]}
    assert sizes == {"split=test": 150, "split=external": 200}
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(out / "report.pdf").pages).split())
    for wanted in (
        "External validation",
        "Rank stability",
        "Top-k curves",
        "Path:",
        "Friedman",
        "How was the model fitted",
    ):
        assert wanted in text
    (file,) = out.glob("model.*")
    assert [model.digest for model in list_models()] == [load_model(file).digest]
    assert cli("predict", tmp_path / "b.csv", "--model", file, "--horizon", "5y", "--out", tmp_path / "p.csv")[0] == 0
    expected = next(r["estimate"] for r in values if (r["metric"], r["group"]) == ("expected_risk", "split=external"))
    assert pd.read_csv(tmp_path / "p.csv")["risk"].mean() == pytest.approx(expected)

    assert develop_plan(make_plan(read_study(out / "study.yaml"))).model.digest == load_model(file).digest


@pytest.mark.parametrize(
    "recipe", ["parsimonious-survival", "tiered-risk", "penalised-survival", "dynamic-risk", "claims-nowcast"]
)
def test_on_pure_noise_a_recipe_reports_no_skill(simulate, recipe):
    noise = pd.DataFrame(np.random.default_rng(3).normal(size=(900, 25))).add_prefix("x")
    outcome = {"event": "died_5y"} if recipe in ("tiered-risk", "claims-nowcast") else SURVIVAL
    columns = ["died_5y"] if outcome["event"] == "died_5y" else ["death", "years"]
    report = develop(noise.join(simulate(900)[columns]), recipe=recipe, **outcome, **FAST)
    auc, record = held_out(report, "auc"), report.record
    assert auc["lower"] <= 0.5 <= auc["upper"]
    assert np.mean(record.fold_scores[record.selection][record.learner]) < 0.57


def test_nothing_about_the_test_rows_reaches_the_model(patients):
    recipe = own("regression", "xgboost", impute="cart", outliers_to_missing=True, risk_groups=2)
    recipe["selections"] = {"lasso": [{"step": "lasso"}]}
    held = share_of(Outcome.of(patients["death"]), 0.3, 7)
    changed = patients.copy()
    changed.loc[held, ["age", "noise", "years"]] = patients.loc[held, ["age", "noise", "years"]].to_numpy()[::-1] * 1.1
    first, second = (develop(frame, recipe=recipe, seed=7, **SURVIVAL, **FAST) for frame in (patients, changed))
    assert np.array_equal(risks(first.model, patients), risks(second.model, patients))
    assert first.record.cutoffs == second.record.cutoffs != ()
    assert held_out(first, "auc")["estimate"] != held_out(second, "auc")["estimate"]


def test_a_level_that_only_test_rows_have_is_never_the_reference(patients):
    """The answer is the model developed without that level."""
    held = np.flatnonzero(share_of(Outcome.of(patients["death"]), 0.3, 7))
    changed = patients.assign(ward=patients["ward"].mask(patients.index.isin(held[:5]), "Annexe"))
    first, second = (develop(f, recipe=own("regression"), seed=7, **SURVIVAL, **FAST) for f in (patients, changed))
    assert second.model.inputs["ward"].levels == ("a", "b", "c", "Annexe")
    assert risks(second.model, patients.dropna()) == pytest.approx(risks(first.model, patients.dropna()), abs=1e-9)


def test_risk_groups_name_their_horizon_and_the_winner_meets_its_runner_up(patients):
    settings = SURVIVAL | {"horizons": ["2y", "5y"]}
    report = develop(patients, recipe=own("regression", "tree", risk_groups=2), **settings, **FAST)
    for model in (report.model, report.formula):
        assert list(model.description.tiers) == [0, *report.record.cutoffs]
        assert Duration.parse(model.description.tier_horizon, None) == Duration(2, "years")
    # The regression wins all three folds: R's wilcox.test gives V = 6 and p = 0.25.
    assert (report.record.runner_up, report.record.wilcoxon.p_value) == ("tree", 0.25)


def test_a_patients_copies_never_straddle_the_split(simulate):
    """A forest would recognise the copies, and seem to have skill."""
    noise = (
        pd.DataFrame(np.random.default_rng(0).normal(size=(300, 6)))
        .add_prefix("x")
        .join(simulate(300)[["id", "died_5y"]])
    )
    repeated = pd.concat([noise.assign(visit=visit) for visit in range(8)])
    settings = {"recipe": own("forest", outcome="binary"), "event": "died_5y", **FAST}
    report = develop(repeated, id="id", **settings)
    assert held_out(report, "auc")["estimate"] < 0.62 and report.record.test.patients.exact == 90
    with pytest.raises(InputError, match="--id"):
        develop(repeated, **settings)


@pytest.mark.parametrize("learners", [("forest",), ("gbm",), ("stack", "lasso", "xgboost")])
def test_a_saved_model_predicts_the_same_and_fills_its_own_gaps(patients, tmp_path, learners):
    model = develop(patients, recipe=own(*learners, impute="forest"), **SURVIVAL, **FAST).model
    again = load_model(write_model(model, tmp_path))
    assert np.isfinite(risks(again, patients)).all() and np.array_equal(risks(again, patients), risks(model, patients))
    assert not again.holds_patient_data and again.inputs["age"].summary.mean == pytest.approx(70, abs=1)


def test_a_regression_is_also_a_formula(patients, tmp_path):
    report = develop(patients, recipe=own("regression"), **SURVIVAL, **FAST)
    formula, complete = load_model(write_model(report.formula, tmp_path)), patients["age"].notna()
    assert risks(formula, patients)[complete] == pytest.approx(risks(report.model, patients)[complete], abs=1e-12)
    assert np.isnan(risks(formula, patients)[~complete]).all()


def test_a_model_of_patient_rows_is_made_only_on_request_and_marked(simulate, tmp_path):
    frame, settings = (
        simulate()[["age", "sex", "died_5y"]],
        {"recipe": own("knn", outcome="binary"), "event": "died_5y"},
    )
    with pytest.raises(InputError, match="--allow-patient-data"):
        develop(frame, **settings)
    report = develop(frame, allow_patient_data=True, **settings, **FAST)
    assert load_model(write_model(report.model, tmp_path)).holds_patient_data
    assert "The model file holds patient rows." in report.results.caveats


def test_a_few_dropped_rows_cannot_be_had_by_subtraction(patients):
    training = np.flatnonzero(~share_of(Outcome.of(patients["death"]), 0.3, 7))
    patients.loc[training[:2], ["age", "noise", "ward"]] = np.nan
    report = develop(patients, recipe=own("regression", drop_rows_over=0.4), seed=7, **SURVIVAL, **FAST)
    assert (str(report.record.sparse_rows), str(report.record.fitted_rows)) == ("1 to 4", "486 to 489")
    assert report.model.about.development.patients == 490


def test_columns_that_give_the_outcome_away_are_left_out(simulate):
    frame = simulate().drop(columns="risk")
    frame = frame.assign(months=12 * frame["years"], ward=np.where(frame["death"] == 1, "morgue", frame["sex"]))
    report = develop(frame, recipe=own("regression"), **SURVIVAL, **FAST)
    assert list(report.model.inputs) == ["age", "sex"]
    assert all(names in " ".join(report.results.caveats) for names in ("follow-up: 'died_5y'", "'months', 'ward'"))


def test_the_dynamic_example_makes_a_landmark_model_and_one_for_each_severity():
    report = develop_plan(make_plan(example_settings("dynamic-risk") | FAST))
    assert held_out(report, "auc")["estimate"] > 0.75 and "bilirubin" in report.model.inputs
    assert list(report.companions) == ["severity-1", "severity-2"] and not report.model.ignores_competing_events
    for made in (report, *report.companions.values()):
        assert not {"worst_oedema", "days", "status", "day"} & set(made.record.candidates)
    assert report.companions["severity-1"].record.supplied.exact == 312


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--recipe", "tiered-risk", *OPTIONS], "is for a yes or no outcome"),
        (["--recipe", "penalised-survival", "--event", "death"], "needs follow-up"),
        (["--recipe", "penalised-survival", *OPTIONS, "--exclude", "agee"], "Did you mean 'age'"),
        (["--recipe", "penalised-survival", *OPTIONS, "--resample", "smote"], "need a yes or no outcome"),
        (["--recipe", "penalised-survival", *OPTIONS[:-1], "10d"], "event"),
        (OPTIONS, "No recipe was given"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(cli, cohort_file, tmp_path, arguments, message):
    status, printed = cli("develop", cohort_file, *arguments, "--out", tmp_path / "out")
    assert (status, message in printed, (tmp_path / "out").exists()) == (2, True, False), printed
