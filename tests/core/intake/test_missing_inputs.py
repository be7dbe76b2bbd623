"""Missing inputs, from the study down to the pooled results."""

import json

import numpy as np
import pandas as pd
import pytest

from cohortlens.core.intake.preparation import prepare
from cohortlens.core.run import Run
from cohortlens.core.sources.models import open_choice
from cohortlens.core.study.study import make_study
from cohortlens.data.errors import InputError
from cohortlens.data.imputation.multiple import impute_many
from cohortlens.data.reading import cohort_from_frame
from cohortlens.validation.contrasts import paired_difference
from cohortlens.validation.estimate import Key
from cohortlens.validation.measures.auc import Auc
from cohortlens.validation.measures.calibration import CalibrationSlope
from cohortlens.validation.measures.overall import ObservedOverExpected

NUMBERS = {"a": {"type": "number"}, "b": {"type": "number"}, "c": {"type": "category", "levels": ["no", "yes"]}}
TRUTH = '0.8*a + 0.4*b + 0.5*(c == "yes")'


def patients(rows, seed, share=0.4):
    """`a` and `c` are missing at random: more often where `b` is high, and where the binary event happened."""
    random = np.random.default_rng(seed)
    b = random.normal(size=rows)
    a, c = 0.3 * b + random.normal(size=rows), random.random(rows) < 0.4
    lp = 0.8 * a + 0.4 * b + 0.5 * c
    death, censoring = random.exponential(1 / (0.04 * np.exp(lp))), random.uniform(0, 12, rows)
    y = random.random(rows) < 1 / (1 + np.exp(1.2 - lp))
    whole = pd.DataFrame({"a": a, "b": b, "c": np.where(c, "yes", "no"), "y": y * 1})
    whole = whole.assign(years=np.minimum(death, censoring), death=(death < censoring) * 1)
    gone = random.random(rows) < 2 * share / (1 + np.exp(-b))
    return whole, whole.assign(a=whole.a.mask(gone), c=whole.c.mask(random.random(rows) < share / 2))


@pytest.fixture
def run_of(tmp_path):
    def build(frame, survival=False, formulas=(TRUTH,), inputs=NUMBERS, **settings):
        link = {"link": "cox", "time_unit": "years", "baseline_survival": {5: np.exp(-0.2)}}
        models = []
        for place, formula in enumerate(formulas):
            used = {name: variable for name, variable in inputs.items() if name in formula.replace("log", "")}
            content = {"format": 1, "name": f"m{place}", "inputs": used, "linear_predictor": formula}
            content |= link if survival else {"link": "logistic", "linear_predictor": f"-1.2 + {formula}"}
            (tmp_path / f"m{place}.json").write_text(json.dumps(content))
            models.append({"kind": "model", "source": str(tmp_path / f"m{place}.json")})
        outcome = {"event": "death", "time": "years", "time_unit": "years", "horizons": ["5"]}
        study = make_study(
            {"cohort": "patients", "models": models, "bootstrap": 40, **(outcome if survival else {"event": "y"})}
            | settings
        )
        return Run(prepare(study, cohort_from_frame(frame, "patients"), [open_choice(m) for m in study.models]))

    return build


def slope(run):
    return run.evaluate(run.horizons[0], measures=[CalibrationSlope]).get("calibration_slope", "m0")


@pytest.mark.parametrize("survival", [False, True])
def test_a_true_slope_of_one_is_recovered_only_with_the_outcome(run_of, survival, monkeypatch):
    whole, gappy = patients(30_000, 1)
    settings = {"imputations": 5, "imputation_sweeps": 4}
    pooled = slope(run_of(gappy, survival, **settings))
    assert pooled.value == pytest.approx(1, abs=0.04)
    assert pooled.lower < 1 < pooled.upper
    assert pooled.standard_error > slope(run_of(whole, survival)).standard_error

    def without_outcome(*arguments, **options):
        return impute_many(*arguments, **options | {"outcome": None})

    monkeypatch.setattr("cohortlens.core.intake.completion.impute_many", without_outcome)
    assert slope(run_of(gappy, survival, **settings)).value < 0.8


def test_imputation_mends_missingness_that_depends_on_the_outcome(run_of):
    whole, _ = patients(60_000, 2)
    gappy = whole.assign(a=whole.a.mask(np.random.default_rng(0).random(len(whole)) < 0.1 + 0.5 * whole.y))
    true, pooled, complete_case = (
        run.evaluate(None, measures=[Auc, ObservedOverExpected])
        for run in (run_of(whole), run_of(gappy, imputations=5), run_of(gappy, missing="exclude"))
    )
    assert pooled.get("oe_ratio", "m0").value == pytest.approx(true.get("oe_ratio", "m0").value, abs=0.02)
    assert pooled.get("auc", "m0").value == pytest.approx(true.get("auc", "m0").value, abs=0.01)
    assert complete_case.get("oe_ratio", "m0").value < 0.75


def test_paired_differences_follow_rubins_rules_and_resamples_are_shared(run_of):
    run = run_of(patients(800, 3)[1], formulas=(TRUTH, "0.6*b"), imputations=6, bootstrap=100)
    first, second = Key("auc", "m0"), Key("auc", "m1")
    each = [paired_difference(one.evaluate(None, measures=[Auc]), first, second) for one in run.imputations]
    variance = np.mean([e.standard_error**2 for e in each]) + 7 / 6 * np.var([e.value for e in each], ddof=1)
    pooled = run.evaluate(None)
    assert paired_difference(pooled, first, second).standard_error == pytest.approx(np.sqrt(variance))
    assert {len(values) for values in pooled.replicates.values()} == {100}
    curve = [e for key, e in pooled.estimates.items() if key[:2] == ("calibration_curve", "m0")]
    assert len(curve) == 41 and all(point.lower < point.value < point.upper for point in curve)
    assert pooled.get("auc", "m1") == run.first_imputation().evaluate(None).get("auc", "m1")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"imputation_learner": "cart"},
        {"imputation_learner": "forest"},
        {"missing": "median"},
        {"missing": "missforest"},
    ],
)
def test_inputs_are_complete_and_recorded_values_are_kept(run_of, settings):
    gappy = patients(300, 4)[1]
    run = run_of(gappy, imputations=5, imputation_sweeps=2, **settings)
    assert len(run.outcome) == 300
    for one in run.imputations:
        inputs = one.inputs[0]
        assert not inputs.isna().any(axis=None)
        assert inputs.a[gappy.a.notna()].tolist() == gappy.a.dropna().tolist()
        assert inputs.c[gappy.c.notna()].tolist() == gappy.c.dropna().tolist()
        assert one.predictions(None)[0].values == pytest.approx(run.candidates[0].predict(inputs, [None])[:, 0])


@pytest.mark.parametrize("missing", ["median", "missforest"])
def test_single_imputation_never_sees_the_outcome(run_of, missing):
    gappy = patients(300, 5)[1]
    first, second = (
        run_of(frame, missing=missing).inputs[0]
        for frame in (gappy, gappy.assign(y=gappy.y.mask(gappy.index < 80, 1 - gappy.y)))
    )
    pd.testing.assert_frame_equal(first, second)


def test_outcomes_and_stored_risks_are_never_imputed(run_of, tmp_path):
    gappy = patients(400, 6)[1].assign(risk=np.linspace(0.1, 0.9, 400))
    gappy.loc[:9, "y"], gappy.loc[10:29, "risk"] = np.nan, np.nan
    run_of(gappy)
    models = [{"kind": "model", "source": str(tmp_path / "m0.json")}, {"kind": "risk", "source": "risk"}]
    assert np.flatnonzero(~run_of(gappy, models=models).preparation.analysed).tolist() == [*range(30)]


def test_an_input_that_is_hardly_ever_recorded_is_not_invented(run_of):
    whole = patients(400, 8)[0]
    assert len(run_of(whole.assign(a=whole.a.where(whole.index < 15))).outcome) == 15
    run = run_of(whole.assign(a=whole.a.where(whole.index < 30), y=whole.y.where(whole.index >= 28)))
    with pytest.raises(InputError, match="Too few of the patients with an outcome have values of 'a'"):
        run.predictions(None)


def test_a_drawn_value_that_is_impossible_in_the_formula_is_replaced(run_of):
    random = np.random.default_rng(7)
    b = random.uniform(0, 1, 400)
    frame = pd.DataFrame({"a": b + random.exponential(2, 400), "b": b, "y": random.integers(2, size=400)})
    run = run_of(frame.assign(a=frame.a.mask(frame.index < 150)), formulas=("log(a - b)",))
    assert len(run.outcome) == 400
    assert all(np.isfinite(one.predictions(None)[0].values).all() for one in run.imputations)
