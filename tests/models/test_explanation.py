"""Shapley values against their definition, enumerated over the estimators' own predictions."""

import math
import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sksurv.ensemble import GradientBoostingSurvivalAnalysis, RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.preprocessing import OneHotEncoder
from sksurv.util import Surv

from cohortlens.data.durations import Duration
from cohortlens.data.errors import InputError
from cohortlens.models.explanation.additive import LOGISTIC, PROPORTIONAL_HAZARDS, AdditiveGame, additive_shap
from cohortlens.models.explanation.explain import explain
from cohortlens.models.explanation.survshap import survshap
from cohortlens.models.formula.model import formula_model
from cohortlens.models.importing.fitted import as_model

TIMES = np.array([0.2, 0.5, 1.0])
YEARS = [Duration(1, "years"), Duration(5, "years")]


def by_definition(predict, rows, background):
    names, worth = list(rows.columns), {}
    own = rows.iloc[np.repeat(np.arange(len(rows)), len(background))].reset_index(drop=True)
    others = pd.concat([background] * len(rows), ignore_index=True)
    for size in range(len(names) + 1):
        for kept in combinations(names, size):
            mixed = others.assign(**{name: own[name] for name in kept})
            worth[frozenset(kept)] = predict(mixed).reshape(len(rows), len(background), -1).mean(axis=1)
    return np.stack(
        [
            sum(
                (worth[kept | {name}] - value) / (len(names) * math.comb(len(names) - 1, len(kept)))
                for kept, value in worth.items()
                if name not in kept
            )
            for name in names
        ],
        axis=1,
    )


def survival_of(estimator):
    return lambda frame: np.array([curve(TIMES) for curve in estimator.predict_survival_function(frame)])


@pytest.fixture(scope="module")
def patients():
    random = np.random.default_rng(1)
    X = pd.DataFrame(random.normal(size=(200, 3)), columns=["a", "b", "c"])
    X.insert(1, "stage", pd.Categorical(random.choice(["I", "II", "III"], 200)))
    time = random.exponential(np.exp(-X["a"] - X["b"] * (X["stage"] == "II") - (X["stage"] == "III")))
    return X, Surv.from_arrays(random.random(200) < 0.8, time)


@pytest.mark.parametrize(
    ("estimator", "method", "tolerance"),
    [
        (RandomSurvivalForest(6, min_samples_leaf=2, random_state=0), "structure", 1e-9),
        (CoxPHSurvivalAnalysis(), "structure", 1e-6),
        (GradientBoostingSurvivalAnalysis(n_estimators=10, random_state=0), "enumeration", 1e-6),
    ],
)
def test_scikit_survival_values_equal_enumeration_with_a_category_as_one_variable(
    patients, estimator, method, tolerance
):
    X, y = patients
    fitted = make_pipeline(OneHotEncoder(), estimator).fit(X, y)
    found = survshap(fitted, X[:5], background=X[10:22], times=TIMES)
    assert (found.method, found.variables, found.standard_errors) == (method, tuple(X.columns), None)
    assert np.abs(found.values - by_definition(survival_of(fitted), X[:5], X[10:22])).max() < tolerance
    assert np.abs(found.values.sum(axis=1) + found.baseline - survival_of(fitted)(X[:5])).max() < tolerance


def test_forest_with_missing_values_on_arrays(patients):
    X, y = patients[0].drop(columns="stage").to_numpy().copy(), patients[1]
    X[::3, 0] = np.nan
    forest = RandomSurvivalForest(5, min_samples_leaf=4, random_state=0).fit(X, y)
    frames = [pd.DataFrame(rows, columns=["a", "b", "c"]) for rows in (X[:6], X[6:15])]
    expected = by_definition(lambda frame: survival_of(forest)(frame.to_numpy()), *frames)
    assert np.abs(survshap(forest, X[:6], background=X[6:15], times=TIMES).values - expected).max() < 1e-9


def test_variables_follow_the_columns_given(patients):
    X, y = patients[0].drop(columns="stage"), patients[1]
    cox = CoxPHSurvivalAnalysis().fit(X, y)
    forward, backward = (survshap(cox, rows[:4], background=X, times=TIMES) for rows in (X, X.iloc[:, ::-1]))
    assert np.array_equal(forward.values, backward.values[:, ::-1])
    assert not survshap(cox, X[:4], times=[0]).values.any()


@given(st.integers(1, 7), st.floats(0.01, 3), st.booleans(), st.integers(0, 99))
def test_sums_under_a_link_equal_enumeration(width, spread, logistic, seed):
    random = np.random.default_rng(seed)
    own, others, offsets = (
        random.normal(0, spread, (2, width)),
        random.normal(0, spread, (3, width)),
        np.array([-9, 0, 2.0]),
    )
    coalitions = np.arange(2**width)[:, None] >> np.arange(width) & 1
    z = np.where(coalitions[:, None, None], own[:, None], others).sum(axis=3)[..., None] + offsets
    worth = (1 / (1 + np.exp(-z)) if logistic else -np.expm1(-np.exp(z))).mean(axis=2)
    found = additive_shap(AdditiveGame(own, others, offsets, LOGISTIC if logistic else PROPORTIONAL_HAZARDS))
    for place in range(width):
        expected = sum(
            (worth[kept | 1 << place] - worth[kept]) / (width * math.comb(width - 1, kept.bit_count()))
            for kept in range(2**width)
            if not kept >> place & 1
        )
        assert np.abs(found[:, place] - expected).max() < 1e-7


def formula(text, width, link="cox"):
    baseline = {"time_unit": "years", "baseline_survival": {1: 0.95, 5: 0.7}} if link == "cox" else {}
    inputs = {f"x{place}": {} for place in range(width)}
    model = formula_model(
        {"format": 1, "name": "m", "link": link, "inputs": inputs, "linear_predictor": text} | baseline
    )
    return model, pd.DataFrame(np.random.default_rng(0).normal(size=(140, width)), columns=list(inputs))


@pytest.mark.parametrize(
    ("text", "method"), [("x0 + max(x1, 0) - x2**2", "structure"), ("x0 * x1 + (x2 > 1) * x0", "enumeration")]
)
def test_formulas_are_exact_with_or_without_interactions_and_ignore_unused_inputs(text, method):
    model, X = formula(text, 4)
    found = explain(model, X[:6], background=X[6:20], times=YEARS, budget=1)
    assert found.method == method
    assert np.abs(found.values - by_definition(lambda frame: model.risk(frame, YEARS), X[:6], X[6:20])).max() < 1e-7
    assert np.abs(found.values[:, 3]).max() < 1e-12


@pytest.mark.parametrize(("link", "times"), [("cox", YEARS), ("logistic", [None])])
def test_wide_formulas_with_interactions_equal_enumeration(link, times):
    model, X = formula("x0*x7 - (x7 > 0)*x2 + 0.3*x3*x4 + x1 - abs(x5) + 0.5*x8 - 1", 9, link)
    found = explain(model, X[:3], background=X[3:8], times=times, budget=1)
    assert found.method == "structure"
    assert np.abs(found.values - by_definition(lambda frame: model.risk(frame, times), X[:3], X[3:8])).max() < 1e-7


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning:shap")
@pytest.mark.parametrize("forest", [False, True])
def test_binary_models_go_through_the_shap_library_and_agree_with_our_exact_methods(forest):
    model, X = formula("x0 - 2*x1 + abs(x2) - 1", 3, "logistic")
    if forest:
        model = as_model(RandomForestClassifier(5, random_state=0).fit(X, X["x0"] * X["x1"] > 0))
    library, ours = (explain(model, X[:5], background=X[5:25], budget=budget) for budget in (10**6, 1))
    expected = by_definition(lambda frame: model.risk(frame, [None]), X[:5], X[5:25])
    assert (library.method, ours.method) == ("library", "structure")
    assert np.abs(library.values - expected).max() < 1e-7 and np.abs(ours.values - expected).max() < 1e-7


def test_sampled_values_sum_to_the_prediction_and_their_errors_are_honest():
    _, X = formula("0", 8)
    time = np.random.default_rng(0).exponential(np.exp(-X.sum(axis=1) / 2))
    booster = GradientBoostingSurvivalAnalysis(n_estimators=30, random_state=0).fit(X, Surv.from_arrays(time > 0, time))
    exact = survshap(booster, X[:20], background=X[-30:], times=TIMES)
    runs = [survshap(booster, X[:20], background=X[-30:], times=TIMES, budget=1, seed=seed) for seed in range(8)]
    assert (exact.method, runs[0].method) == ("enumeration", "sampling")
    assert np.allclose(runs[0].values.sum(axis=1) + runs[0].baseline, exact.predictions, rtol=0, atol=1e-12)
    covered = [np.abs(run.values - exact.values) <= 1.96 * run.standard_errors + 1e-12 for run in runs]
    assert 0.9 < np.mean(covered) < 0.98


@pytest.mark.parametrize("extra", ["", " + x0*x1"])
def test_a_hundred_variables_need_little_memory(extra):
    model, X = formula(" + ".join(f"0.1*x{place}" for place in range(100)) + extra, 100)
    explain(model, X[:1], background=X[-2:], times=YEARS, budget=1)
    tracemalloc.start()
    found = explain(model, X[:10], background=X[-50:], times=YEARS, budget=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6
    assert np.abs(found.values.sum(axis=1) + found.baseline - found.predictions).max() < 1e-7


def test_bad_input_is_refused_by_name():
    model, X = formula("x0 + x1", 2)
    for rows, times, message in (
        (X, ["3y"], "no risk at 3 years"),
        (X[["x0"]], [5], "lacks the model's inputs 'x1'"),
        (X.assign(x1=np.nan), [5], "'x1' has missing"),
        (X.assign(x1="high"), [5], "values of 'x1'"),
        (X.to_numpy()[:, :1], [5], "1 columns for 2 inputs"),
    ):
        with pytest.raises(InputError, match=message):
            survshap(model, rows, times=times)
