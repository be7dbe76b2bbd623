import json

import numpy as np
import pandas as pd
import pytest

import cohortlens
from cohortlens.core.analyses.measures.sensitivity import Sensitivity
from cohortlens.core.analyses.model.assumptions import Assumptions
from cohortlens.core.analyses.model.updating import Updating
from cohortlens.core.assumptions.versions import new_version
from cohortlens.core.governance.trends import Monitoring
from cohortlens.core.privacy import SUPPRESSED
from cohortlens.core.store.models import find_model
from cohortlens.data.errors import InputError
from cohortlens.models.loading import load_model

TIMED = {"event": "death", "time": "years", "time_unit": "years", "horizons": [5]}
BINARY = {"event": "died_5y"}
OUTCOME = ["--event", "death", "--time", "years", "--time-unit", "years", "--horizon", "5"]


def validate(frame, outcome=TIMED, **settings):
    chosen = {} if settings.keys() & {"models", "scores"} else {"risks": ["risk"]}
    return cohortlens.validate(frame, **outcome | {"bootstrap": 20, "thresholds": [0.3]} | chosen | settings)


def value(report, metric):
    return report.values.set_index("metric").estimate[metric]


def section(report, name):
    return next((part.model_dump_json() for part in report.document.sections if part.id == name), None)


def test_what_was_not_asked_for_stays_out(simulate):
    report = validate(simulate())
    assert [section(report, name) for name in ("updating", "sample_size", "assumptions", "sensitivity")] == [None] * 4


@pytest.mark.parametrize("kind", ["binary", "survival", "competing"])
@pytest.mark.parametrize("parent", ["risks", "scores", "models"])
def test_the_saved_version_gives_the_risks_that_were_fitted(simulate, formula_file, tmp_path, kind, parent):
    frame = simulate(1500).assign(risk=lambda f: (f.risk**3).round(2), points=lambda f: f.age.round())
    assert (frame.risk == 0).any()
    frame["status"] = np.where(frame.death == 1, 1, 2 * (frame.index % 3 == 0))
    outcome = {"binary": BINARY, "survival": TIMED}.get(kind) or TIMED | {
        "event": "status",
        "event_value": 1,
        "competing_values": [2],
    }
    formula = json.loads(formula_file.read_text()) | {
        "linear_predictor": '0.05*min(age - 70, 5) - 0.4*(sex == "M")',
        "baseline_survival": {5: 0.9},
    }
    formula_file.write_text(json.dumps(formula))
    source = {"risks": "risk", "scores": "points", "models": formula_file}[parent]
    report = validate(frame, outcome, update="refit" if parent == "models" else "slope", **{parent: [source]})
    model = new_version(report)
    model.write(path := tmp_path / f"new{model.suffix}")
    again = validate(frame, outcome, models=[path])
    assert value(again, "calibration_slope") == pytest.approx(1, abs=1e-5)
    assert value(again, "oe_ratio") == pytest.approx(1, abs=0.03)
    assert "not validation" in section(report, "updating")
    assert parent != "scores" or "oe_ratio" not in set(report.values.metric)


def test_a_cox_model_without_a_baseline_is_given_the_local_one(simulate, formula_file):
    formula_file.write_text(json.dumps(json.loads(formula_file.read_text()) | {"baseline_survival": {}}))
    record = validate(simulate(4000), models=[formula_file], update="auto").results.detail(Updating)
    assert (record.has_risk, record.chosen, record.equation().slope) == (False, "baseline", 1)
    assert np.exp(record.equation().intercept) == pytest.approx(5 * 0.08, rel=0.08)


def test_update_command_saves_a_version_that_names_its_parent(cli, cohort_file, formula_file, tmp_path):
    formula_file.write_text(json.dumps(json.loads(formula_file.read_text()) | {"baseline_survival": {5: 0.9}}))
    status, printed = cli(
        "update", cohort_file, *OUTCOME, "--model", formula_file, "--bootstrap", 20, "--out", tmp_path / "out"
    )
    assert status == 0 and "Saved truth:2. New baseline" in printed
    parent, saved = load_model(formula_file), load_model(next((tmp_path / "out").glob("model.*")))
    assert (find_model("truth:2").digest, find_model("truth:2").parent) == (saved.digest, parent.digest)
    assert parent.digest in saved.citation


def test_a_risk_is_updated_at_the_horizon_that_it_belongs_to(simulate):
    record = validate(simulate(), risks=["risk@5y"], horizons=[1, 5], update="auto").results.detail(Updating)
    assert (record.horizon, record.has_risk, record.chosen) == (5, True, "none")


def test_a_right_model_leaves_nothing_to_save(simulate):
    report = validate(simulate(), update="auto")
    with pytest.raises(InputError, match="no need to update"):
        new_version(report)


def test_updating_takes_in_every_imputation(simulate, formula_file):
    frame = simulate().assign(age=lambda f: f.age.where(f.index % 4 > 0))
    report = validate(frame, models=[formula_file], update="slope", imputations=5)
    stages = {stage.step: stage.performance for stage in report.results.detail(Updating).stages}
    assert "Rubin" in stages["slope"]["auc"].method
    assert stages["slope"]["auc"].value == pytest.approx(value(report, "auc"), abs=1e-4)


def test_case_control_weights_give_the_results_of_the_whole_population(simulate):
    whole = simulate(12_000).assign(died_5y=lambda f: f.died_5y * (f.index % 4 == 0), risk=lambda f: f.risk / 4)
    sample = whole[(whole.died_5y == 1) | (np.random.default_rng(0).random(len(whole)) < 0.2)]
    truth, prevalence = validate(whole, BINARY, thresholds=[0.1]), whole.died_5y.mean()
    assert value(validate(sample, BINARY), "oe_ratio") > 3
    for design in ({"control_fraction": 0.2}, {"prevalence": prevalence}):
        report = validate(sample, BINARY, thresholds=[0.1], **design)
        assert "case-control" in " ".join(report.results.caveats)
        for metric in ("oe_ratio", "brier", "ppv"):
            assert value(report, metric) == pytest.approx(value(truth, metric), rel=0.05)
    assert value(report, "observed_risk") == pytest.approx(prevalence)
    assert report.results.detail(Monitoring).whole.measures["flag_rate"].value == pytest.approx(
        value(report, "flag_rate")
    )


def test_a_rerun_on_the_old_is_not_forced_to_the_prevalence_of_all(simulate):
    whole = simulate(6000)
    sample = whole[(whole.died_5y == 1) | (whole.index % 2 == 0)]
    report = validate(sample, BINARY, prevalence=whole.died_5y.mean(), rerun_only=["age > 75"])
    assert report.results.detail(Sensitivity).variations[1].estimates["oe_ratio"].value == pytest.approx(1, abs=0.05)


def test_a_survival_model_can_be_updated_on_a_yes_or_no_outcome(simulate, formula_file):
    frame = simulate()
    model = new_version(validate(frame, BINARY, models=[f"{formula_file}@3y"], update="slope"))
    assert value(validate(frame, BINARY, models=[model]), "oe_ratio") == pytest.approx(1)


def test_events_found_at_a_visit_are_placed_midway(simulate):
    frame = simulate()
    found = frame.assign(before=(frame.years // 2 * 2).where(frame.death == 1))
    found["years"] = (found.before + 2).fillna(frame.years)
    report = validate(found, last_event_free="before")
    by_hand = validate(found.assign(years=(found.before + 1).fillna(frame.years)))
    assert value(report, "observed_risk") == value(by_hand, "observed_risk")
    _, earliest, latest = (v.estimates["oe_ratio"].value for v in report.results.detail(Sensitivity).variations)
    assert latest == value(validate(found), "oe_ratio") < earliest


def test_each_rerun_equals_a_study_of_its_own(simulate, formula_file):
    frame = simulate().assign(age=lambda f: f.age.where(f.index % 9 > 0), share=lambda f: 1 + f.index % 3)
    common = {
        "models": [formula_file],
        "eligibility": ["risk > 0.15"],
        "missing": "median",
        "weight": "share",
        "min_cell": 0,
    }
    reruns = {"rerun_only": ["sex == 'F'"], "rerun_without": ["risk > 0.15"], "rerun_missing": ["exclude"]}
    report = validate(frame, **common, **reruns)
    changes = [
        {},
        {"eligibility": ["risk > 0.15", "sex == 'F'"]},
        {"eligibility": []},
        {"missing": "exclude"},
        {"weight": None},
    ]
    variations = report.results.detail(Sensitivity).variations
    assert len({variation.estimates["auc"].value for variation in variations}) == 5
    for variation, change in zip(variations, changes, strict=True):
        own = validate(frame, **common | change)
        assert {metric: e.value for metric, e in variation.estimates.items()} == {
            metric: value(own, metric) for metric in variation.estimates
        }


def test_a_rerun_that_drops_a_few_patients_does_not_count_them(simulate):
    frame = simulate()
    report = validate(frame, rerun_only=[f"age < {frame.age.nlargest(2).min()}"])
    rerun = report.results.detail(Sensitivity).variations[1].estimates
    assert rerun["n"] == rerun["events"] == SUPPRESSED and rerun["auc"].value


@pytest.mark.parametrize("outcome", [TIMED, BINARY, TIMED | {"id": "pair", "repeated_rows": "all"}])
def test_assumptions_find_a_curved_effect_and_hide_a_rare_level(simulate, outcome):
    frame = simulate(1500).assign(pair=lambda f: f.index // 2)
    frame["bent"] = np.sqrt(frame.age - 30) * np.random.default_rng(0).choice([-1, 1], len(frame))
    frame["stage"] = np.where(frame.index < 3, 9, frame.index % 3)
    frame["ward"] = np.where(frame.index < 2, "Isolation", np.where(frame.index % 2, "East", "West"))
    report = validate(frame, outcome, predictors=["bent", "stage", "ward"])
    record, text = report.results.detail(Assumptions), section(report, "assumptions")
    assert "A straight line does not describe the effect of: Bent." in text
    assert [one.levels for one in record.levels] == [["0", "1", "2 to 9"], ["East and rarer levels", "West"]]
    assert "Isolation" not in text and ("Schoenfeld" in text) == ("time" in outcome)


def test_an_effect_that_fades_is_reported():
    random = np.random.default_rng(0)
    frail, age = random.integers(0, 2, 1500), random.normal(70, 8, 1500)
    years = np.where(frail & (random.random(1500) < 0.3), random.random(1500) / 2, random.exponential(6, 1500))
    frame = pd.DataFrame({"years": years, "death": 1, "frail": frail, "age": age, "risk": 0.3 + 0.2 * frail})
    report = validate(frame, predictors=["frail", "age"])
    early, _, late = report.results.detail(Assumptions).predictors.effects[0].by_period
    assert "not proportional for: Frail." in section(report, "assumptions")
    assert early.lower > 2 and late.lower < 1 < late.upper


@pytest.mark.parametrize("rows", [12, 45, 90])
def test_a_small_cohort_gets_reasons_and_not_faults(simulate, formula_file, rows):
    asked = {"update": "auto", "assumptions": True, "sample_size": True, "censoring_covariates": ["sex", "age"]}
    report = validate(simulate(rows), models=[formula_file], **asked)
    assert all(section(report, name) for name in ("updating", "sample_size", "assumptions", "sensitivity"))
    assert ("could not be updated" in section(report, "updating")) == (rows == 12)
    assert json.loads(report.results.to_json())["updating"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"predictors": ["agee"]}, "--predictor names 'agee'.*Did you mean 'age'"),
        ({"predictors": ["death"]}, "or the outcome"),
        ({"censoring_covariates": ["id"]}, "600 categories"),
        ({"update": "refit"}, "no inputs to refit"),
        ({"prevalence": 0.1}, "give --control-fraction"),
        ({"prevalence": 0.1, "control_fraction": 0.5}, "give only one"),
        ({"last_event_free": "age"}, "from 0 to the end of follow-up"),
        ({"rerun_only": ["agee > 70"]}, "The re-run 'Only if agee > 70' cannot be done"),
        ({"rerun_without": ["age > 70"]}, "not an eligibility rule"),
        ({"reruns": [{"name": "Open", "settings": {"min_cell": 0}}]}, "needs a study of its own"),
    ],
)
def test_bad_settings_are_refused_by_name(simulate, settings, message):
    with pytest.raises(InputError, match=message):
        validate(simulate(), **settings)


def test_sample_size_command(cli, cohort_file):
    status, printed = cli("sample-size", "--expected-risk", 0.1, "--expected-auc", 0.7)
    # (1 - 0.1) / 0.1 / (asinh(0.1) / 1.96)^2 patients for O/E.
    assert status == 0 and "3,469" in printed
    status, printed = cli("sample-size", cohort_file, *OUTCOME, "--risk", "risk")
    assert status == 0 and "With 600 patients, expect wider limits" in printed
    assert cli("sample-size", "--expected-risk", 10)[0] == cli("sample-size")[0] == 2


def test_the_width_to_expect_is_near_the_width_found(simulate):
    report = validate(simulate(2000), sample_size=True)
    found = report.values.set_index("metric")
    for criterion in report.results.details["sample_size"].criteria[:3]:
        assert criterion.width == pytest.approx(found.upper[criterion.metric] - found.lower[criterion.metric], rel=0.1)
