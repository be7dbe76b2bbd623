"""`cohortlens predict`, the registry, vendor scores and fitted estimators, as users reach them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

import cohortlens
from cohortlens.core.api import export_model
from cohortlens.core.explanations.api import explain
from cohortlens.core.prediction import api
from cohortlens.core.sources.models import open_model
from cohortlens.core.store import audit
from cohortlens.core.store.models import list_models, register_model
from cohortlens.data.errors import InputError
from cohortlens.data.reading import cohort_from_frame
from cohortlens.models.formula.model import formula_model
from cohortlens.models.updating import updated_model

SURVIVAL = {"event": "death", "time": "years", "time_unit": "years", "horizons": [5], "bootstrap": 0}


@pytest.fixture
def predict(cli, tmp_path):
    def run(cohort, *options):
        cohort.to_csv(tmp_path / "in.csv", index=False)
        status, printed = cli("predict", tmp_path / "in.csv", "--out", tmp_path / "out.csv", *options)
        assert (tmp_path / "out.csv").exists() == (status == 0), printed
        return (pd.read_csv(tmp_path / "out.csv") if status == 0 else status), printed

    return run


@pytest.fixture
def fitted(simulate):
    cohort = simulate(seed=3)
    return CoxPHSurvivalAnalysis().fit(cohort[["age"]], Surv.from_arrays(cohort.death == 1, cohort.years))


def test_predict_keeps_every_row_in_order(predict, simulate, formula_file, tmp_path):
    cohort = simulate(200).assign(record=np.arange(200) + 10**12, remark="=1+1", seen="2020-03-01")
    cohort.loc[3, "age"] = np.nan
    options = ("--horizon", "5y", "--horizon", "1", "--ranked", tmp_path / "top.csv", "--top", 10)
    table, printed = predict(cohort, "--model", formula_file, *options)
    assert table[["id", "record", "seen"]].equals(cohort[["id", "record", "seen"]]) and table.remark[0] == "'=1+1"
    assert table.risk.drop(3).to_numpy() == pytest.approx(cohort.risk.drop(3)) and np.isnan(table.risk[3])
    assert table.risk_supplied.to_numpy() == pytest.approx(cohort.risk)
    assert table.risk_1_years[0] == pytest.approx(1 - (1 - cohort.risk[0]) ** 0.2)
    assert table.prediction_note[3] == "No prediction: 'age' is missing" and "199 of 200 rows" in printed
    top = pd.read_csv(tmp_path / "top.csv")
    assert top.id.tolist()[:10] == table.nlargest(10, "risk").id.tolist() and top["rank"][0] == 1
    assert [entry.subject for entry in audit.entries()].count("out.csv") == 1


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, (), "several times. Choose with --horizon: 1 year, 3 years, 5 years"),
        ({}, ("--horizon", "4y"), "never interpolated"),
        ({"sex": "unknown sex"}, ("--horizon", "5y"), "levels that the model does not know"),
        ({"age": "old"}, ("--horizon", "5y"), "not numbers"),
        ({}, ("--horizon", "5y", "--top", "3"), "--ranked"),
    ],
)
def test_predict_refuses(change, options, message, predict, simulate, formula_file):
    status, printed = predict(simulate(50).assign(**change), "--model", formula_file, *options)
    assert status == 2 and message in printed


def test_predict_never_overwrites_its_input(cli, cohort_file, formula_file):
    before = cohort_file.read_bytes()
    status, printed = cli("predict", cohort_file, "--model", formula_file, "--horizon", "5y", "--out", cohort_file)
    assert status == 2 and "would be lost" in printed and cohort_file.read_bytes() == before


def test_a_library_model_takes_usual_spellings_and_flags_its_range(predict):
    patient = {"Sex": "F", "Race": "White", "Age": 55, "total_cholesterol": 213, "hdl_cholesterol": 50}
    cohort = pd.DataFrame([patient | {"systolic_bp": 140, "bp_treated": 0, "smoker": "No", "diabetes": False}] * 30)
    cohort.loc[29, "Age"] = 85
    table, _ = predict(cohort, "--model", "pooled_cohort_equations")
    assert (round(table.risk[0], 4), table.risk_tier[0], table.risk_tier[29]) == (0.0276, "Low", "High")
    assert table.prediction_note[29] == "'age' is outside the model's range of 40 to 79"


def test_a_fitted_model_needs_its_time_unit_only_to_be_validated(predict, simulate, fitted, tmp_path):
    cohort, file = simulate(200), export_model(fitted, tmp_path / "cox")
    expected = [1 - curve(5) for curve in fitted.predict_survival_function(cohort[["age"]])]
    assert "cannot be placed" in predict(cohort, "--model", file, "--horizon", "5y")[1]
    assert predict(cohort, "--model", file, "--horizon", "5")[0].risk.to_numpy() == pytest.approx(expected)
    with pytest.raises(InputError, match="does not record the unit of its times.*--model-time-unit"):
        cohortlens.validate(cohort, models=[file], **SURVIVAL)
    report = cohortlens.validate(cohort, models=[fitted], model_time_unit="years", **SURVIVAL)
    assert report.results.get("expected_risk", "CoxPHSurvivalAnalysis", 5).value == pytest.approx(np.mean(expected))


def test_vendor_scales_and_directions(simulate):
    cohort = simulate().assign(percent=lambda c: 100 * c.risk, wellness=lambda c: 100 - 100 * c.risk.rank(pct=True))
    declared = {"percent": ["percent"], "percentile": ["wellness"], "lower_is_worse": ["wellness"]}
    found = cohortlens.validate(cohort, scores=["wellness"], risks=["risk", "percent"], **declared, **SURVIVAL).results
    assert found.get("oe_ratio", "percent", 5).value == pytest.approx(found.get("oe_ratio", "risk", 5).value)
    assert found.get("auc", "wellness", 5).value == pytest.approx(found.get("auc", "risk", 5).value)
    assert getattr(found.get("oe_ratio", "wellness", 5), "value", None) is None
    with pytest.raises(InputError, match="outside 0 to 100"):
        cohortlens.validate(cohort.assign(percent=cohort.age * 2), risks=["percent"], percent=["percent"], **SURVIVAL)


def test_a_model_fitted_to_this_cohort_is_reported_as_updating(simulate, formula_file):
    cohort, parent = simulate(), open_model(str(formula_file))
    fit = {"scale": "cloglog", "intercept": 0.1, "slope": 1, "at": parent.times[-1]}
    model = updated_model(parent, cohort_digest=cohort_from_frame(cohort).digest, **fit)
    stored = register_model(model, parent=parent)
    assert (stored.version, stored.parent) == (2, parent.digest)
    for patients, said in ((cohort, True), (simulate(seed=9), False)):
        caveats = cohortlens.validate(patients, models=["truth:2"], **SURVIVAL).results.caveats
        assert any("model updating, not validation" in caveat for caveat in caveats) == said


def test_importing_numbers_the_versions_of_a_name(cli, formula_file):
    for options, version in (((), 1), ((), 1), (("--outcome", "Death"), 2)):
        assert f"--model truth:{version}" in cli("model", "import", formula_file, *options)[1]
    assert len(list_models()) == 2 and "truth:2" in cli("model", "list")[1]
    assert (
        "Predicts: Death" in cli("model", "show", "truth")[1] and "Predicts" not in cli("model", "show", "truth:1")[1]
    )


def test_a_table_becomes_a_model_only_if_its_patient_agrees(cli, tmp_path):
    (tmp_path / "table.txt").write_text("Term\tcoef\nage\t0.08\nsex=M\t0.4\n")
    command = ["model", "from-table", tmp_path / "table.txt", "--name", "paper", "--link", "cox", "--answer", "45%"]
    command += ["--reference", "sex=F", "--baseline", "5y=0.6703", "--patient", "age=70", "--patient", "sex=M"]
    assert cli(*command, "--centre", 0)[0] == 2 and not list_models()
    assert cli(*command, "--centre", 5.6, "--out", tmp_path / "paper.yaml")[0] == 0
    assert open_model(str(tmp_path / "paper.yaml")).digest == open_model("paper").digest


def test_columns_from_get_dummies_are_made_unless_a_level_could_pass_for_the_reference(predict, simulate, tmp_path):
    cohort = simulate()
    dummies = pd.get_dummies(cohort[["age", "sex"]], drop_first=True)
    fitted = LogisticRegression().fit(dummies, cohort.died_5y)
    model = export_model(fitted, tmp_path / "dummies")
    for wrong in (cohort.sex.replace("M", "Male"), cohort.sex.mask(cohort.index < 9, "Mle")):
        status, printed = predict(cohort.assign(sex=wrong), "--model", model)
        assert status == 2 and "no column 'sex_M'" in printed
    typed = cohort.sex.mask((cohort.index < 9) & (cohort.sex == "M"), "Male").mask(cohort.index == 0)
    table, _ = predict(cohort.assign(sex=typed), "--model", model)
    assert np.isnan(table.risk[0]) and np.allclose(table.risk[1:], fitted.predict_proba(dummies)[1:, 1])


def test_the_api_takes_every_setting_as_people_write_it(simulate):
    cohort = simulate()
    commas = cohort.assign(risk=cohort.risk.map("{:.3f}".format).str.replace("0.", "1,"))
    settings = {"event": "died_5y", "bootstrap": np.int64(0), "subgroups": "sex", "thresholds": np.array([0.3])}
    report = cohortlens.validate(commas, scores="risk", decimal="comma", policy="example", **settings)
    assert report.cohort.column("risk").between(1, 2).all() and report.results.study.criteria
    again = cohortlens.validate(commas, **report.results.study.model_dump(exclude={"cohort"}))
    assert again.results.study == report.results.study and again.values.equals(report.values)


def test_the_python_function_keeps_a_frames_index_and_writes_what_the_command_does(
    predict, simulate, formula_file, tmp_path
):
    cohort = simulate(60).drop(columns="risk").set_axis(np.arange(60)[::-1] // 2)
    found = api.predict(
        cohort.rename(columns={"age": "old"}), formula_file, horizons=5, mapping={"age": {"source": "old"}}
    )
    assert cohort.assign(risk=found.table.risk).risk.tolist() == pytest.approx(simulate(60).risk.tolist())
    assert found.ranked(top=3).id.tolist() == simulate(60).nlargest(3, "risk").id.tolist()
    api.predict(cohort, f"{formula_file}@5y").save(tmp_path / "python.csv")
    assert pd.read_csv(tmp_path / "python.csv").equals(predict(cohort, "--model", formula_file, "--horizon", "5y")[0])


def test_the_python_function_explains_a_fitted_estimator(simulate, fitted, tmp_path):
    cohort = simulate(80)
    report = explain(cohort, fitted, horizon="5y", model_time_unit="years", subgroups="sex")
    risk = np.array([1 - curve(5) for curve in fitted.predict_survival_function(cohort[["age"]])])
    assert report.importance.loc["age", 5] == pytest.approx(np.abs(risk - risk.mean()).mean(), rel=0.005)
    assert [group.level for group in report.summary.groups["sex"]] == ["F", "M"]


@pytest.mark.parametrize(
    "known",
    [
        {"inputs": {"creatinine": {"default": 1.1}}},
        {"inputs": {"creatinine": {}}, "examples": [{"inputs": {"creatinine": "1"}, "risk": 0.018}]},
    ],
)
def test_a_wrong_unit_under_a_logarithm_is_refused_although_the_risks_look_ordinary(known):
    model = formula_model(
        {"format": 1, "name": "kidney", "link": "logistic", "linear_predictor": "-4 + 0.4*log(creatinine)"} | known
    )
    cohort = pd.DataFrame({"creatinine": np.random.default_rng(0).lognormal(0, 0.3, 100)})
    assert api.predict(cohort, model).table.risk.mean() < 0.02
    with pytest.raises(InputError, match="'creatinine' seems to be in another unit.*µmol/L to mg/dL"):
        api.predict(cohort * 88.4, model)
    assert "looks like µmol/L, and nothing confirms" in api.predict(cohort[:10] * 88.4, model).warnings[0]


def test_a_level_spelled_like_a_missing_value_keeps_its_risk():
    """The answer is XGBoost's own, which knows 'N/A' as a level and would send a gap elsewhere."""
    from xgboost import XGBClassifier

    random = np.random.default_rng(0)
    frame = pd.DataFrame({"grade": pd.Categorical(random.choice(["low", "high", "N/A"], 300))})
    died = random.random(300) < np.where(frame.grade == "N/A", 0.8, 0.2)
    fitted = XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1).fit(frame, died)
    assert api.predict(frame, fitted).table.risk.to_numpy() == pytest.approx(
        fitted.predict_proba(frame)[:, 1], abs=1e-6
    )
