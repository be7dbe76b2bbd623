import pickle
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import KaplanMeierFitter
from lifelines.statistics import logrank_test
from sklearn.metrics import mutual_info_score

from cohortlens.core.development.learning.follow_up import learning_outcome
from cohortlens.data.errors import InputError
from cohortlens.models.training.budget import BUDGETS
from cohortlens.models.training.contest import Contest, fit_all, hold_contest, tune_all
from cohortlens.models.training.fitting import Attempt
from cohortlens.models.training.learners.catalogue import learners
from cohortlens.models.training.preparing import encoded, learn_steps
from cohortlens.models.training.recipe import Recipe, read_recipe
from cohortlens.models.training.selection.chains import kept_by, select
from cohortlens.models.training.selection.filters import information_gains, score_tests
from cohortlens.models.training.selection.ranking import elbow
from cohortlens.models.training.splits import bootstrap_of, folds_of, share_of
from cohortlens.validation.outcome import Outcome
from cohortlens.validation.regression.fits import fit_logistic
from cohortlens.validation.tasks import tasks_run_by

QUICK, LIGHT = BUDGETS["quick"], BUDGETS["default"].within_folds


def recipe(outcome="survival", learners=("regression",), **settings):
    return Recipe(name="test", outcome=outcome, learners=learners, **settings)


@given(st.integers(0, 10_000), st.integers(2, 6))
def test_splits_keep_a_patient_together_and_share_out_the_events(seed, count):
    random = np.random.default_rng(seed)
    patient = random.integers(80, size=300)
    outcome = Outcome.of((patient % 4 == 0) & (random.random(300) < 0.8), patient=patient)
    folds, held = folds_of(outcome, count, seed), share_of(outcome, 0.3, seed)
    assert sorted(np.concatenate([rows for _, rows in folds])) == list(range(300))
    assert not any(set(patient[learn]) & set(patient[rows]) for learn, rows in [*folds, (~held, held)])
    assert np.ptp([len(set(patient[rows][outcome.status[rows] == 1])) for _, rows in folds]) <= 1
    rows, drawn = bootstrap_of(outcome, seed)
    assert all(np.ptp(drawn.weight[patient[rows] == own]) == 0 for own in patient[rows])
    assert len(rows) == np.isin(patient, patient[rows]).sum()


def test_the_screen_of_a_two_valued_column_is_the_log_rank_test(make_sample):
    sample, _ = make_sample(400)
    group, time, event = sample.x[:, 2] > 0, sample.outcome.time, sample.outcome.status
    expected = logrank_test(time[group], time[~group], event[group], event[~group]).p_value
    assert np.exp(score_tests(replace(sample, x=(sample.x > 0) * 1.0))[2]) == pytest.approx(expected)


def test_information_gain_is_scikit_learns_mutual_information(make_sample):
    sample, _ = make_sample(400, binary=True)
    x = np.clip(sample.x.round(), -1, 1)
    expected = [mutual_info_score(column.astype(int), sample.outcome.status) for column in x.T]
    assert information_gains(replace(sample, x=x))[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    "step",
    [
        {"step": "univariate", "p_below": 0.001},
        {"step": "lasso", "rule": "one-se"},
        {"step": "adaptive-elastic-net", "rule": "one-se"},
        {"step": "scad", "rule": "one-se"},
        {"step": "mcp", "rule": "one-se"},
        {"step": "information-gain", "p_below": 0.001},
        {"step": "importance", "learner": "xgboost", "times_mean": 0.6},
        {"step": "permutation", "keep": 3},
        {"step": "top-k", "most": 5},
    ],
    ids=lambda step: step["step"],
)
def test_each_selector_finds_the_true_variables(make_sample, step):
    sample, _ = make_sample()
    assert kept_by(select(recipe(selections={"it": [step]}), sample, QUICK, 0)["it"], sample) == ["v0", "v1", "v2"]


def test_the_correlation_filter_keeps_the_twin_nearer_the_outcome(make_sample):
    sample, _ = make_sample()
    sample.x[:, 7] = sample.x[:, 0] + 0.4 * sample.x[:, 7]
    (found,) = select(recipe(selections={"it": [{"step": "correlation"}]}), sample, QUICK, 0)["it"]
    assert found.kept == sample.names[:7]


def test_the_elbow_is_the_first_point_near_the_best():
    assert elbow(np.array([0.70, 0.74, 0.748, 0.75, 0.751, 0.749]), 0.005) == 3


def test_every_survival_learner_gives_absolute_risk(make_sample):
    (sample, _), (fresh, truth) = make_sample(2500), make_sample(2000, seed=1)
    names = ("regression", "lasso", "ridge", "elastic-net", "tree", "forest", "gbm", "xgboost", "lightgbm", "stack")
    own = recipe(learners=names, tuning={"search": "none"})
    for name, estimator in zip(names, fit_all(sample, names, tune_all(sample, own, LIGHT, 0), own, LIGHT), strict=True):
        risk = fresh.risk_from(estimator)
        assert risk.mean() == pytest.approx(truth.mean(), rel=0.07), name
        assert (
            np.abs(risk - truth).mean()
            < {"tree": 0.7, "forest": 0.5}.get(name, 0.3) * np.abs(truth - truth.mean()).mean()
        ), name


@pytest.mark.parametrize("resampler", ["smote", "undersample"])
@pytest.mark.parametrize("name", ["regression", "forest", "xgboost", "knn", "svm"])
def test_risks_are_right_after_resampling(make_sample, name, resampler):
    sample, _ = make_sample(2500, 4, binary=True, intercept=-2.5)
    fresh, _ = make_sample(8000, 4, binary=True, intercept=-2.5, seed=1)
    learner = learners(QUICK)[name]
    attempt = Attempt(learner, learner.defaults, resampler)
    assert fresh.risk_from(attempt.fit(sample)).mean() > 2 * sample.outcome.status.mean()
    risk = fresh.risk_from(attempt.calibrated(sample, 3))
    assert risk.mean() == pytest.approx(sample.outcome.status.mean(), rel=0.12)
    slope = fit_logistic(np.log(risk / (1 - risk))[:, None], fresh.outcome.status).coefficients[1]
    assert slope == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize(
    ("name", "binary"),
    [("knn", True), *product(["tree", "forest", "gbm", "xgboost", "lightgbm"], [True, False])],
)
def test_a_weighted_sample_rich_in_cases_gives_the_populations_risks(make_sample, name, binary):
    """The answer is the observed risk in the population that was sampled."""
    population, _ = make_sample(20_000, 4, binary=binary, intercept=-4.5)
    case = population.outcome.status == 1
    rows = np.flatnonzero(case | (np.arange(len(case)) % 20 == 0))
    sample = population.take(rows)
    sample = replace(sample, outcome=replace(sample.outcome, weight=np.where(case[rows], 1.0, 20.0)))
    learner = learners(QUICK)[name]
    risk = population.risk_from(Attempt(learner, learner.defaults).calibrated(sample, 5))
    observed = case.mean() if binary else 1 - KaplanMeierFitter().fit(population.outcome.time, case).predict(1.0)
    assert risk.mean() == pytest.approx(observed, rel=0.12)


def test_cross_validation_finds_no_skill_in_noise_however_hard_it_selects(make_sample):
    """Choosing among 300 columns before the folds were drawn would score near 0.75."""
    sample, _ = make_sample(300, 300, effects=(), binary=True, intercept=0)
    own = recipe("binary", selections={"screen": [{"step": "univariate", "p_below": 0.05}]})
    assert hold_contest(sample, own, LIGHT, 0).scores.mean() == pytest.approx(0.5, abs=0.08)


def test_tasks_give_the_same_results_when_pickled_and_run_in_another_order(make_sample):
    def elsewhere(task, items):
        return [pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(task))(item))) for item in items[::-1]][::-1]

    sample, own = make_sample(300, 4)[0], read_recipe("parsimonious-survival")
    with tasks_run_by(elsewhere):
        there = hold_contest(sample, own, replace(QUICK, folds=2, rounds=20), 0)
    assert np.array_equal(hold_contest(sample, own, replace(QUICK, folds=2, rounds=20), 0).risks, there.risks)


def test_the_papers_budget_keeps_to_the_recipes_folds(make_sample, monkeypatch):
    sample, paper, fits, fit = make_sample(300, 3)[0], BUDGETS["paper"], [], Attempt.fit
    monkeypatch.setattr(Attempt, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    selections = {"it": [{"step": "permutation", "learner": "ridge", "folds": 4}]}
    own = recipe(learners=("lasso", "ridge", "stack"), tuning={"search": "grid", "folds": 3}, selections=selections)
    select(own, sample, paper, 0)
    assert len(fits) == 4
    attempts = tune_all(sample, own, paper, 0)
    assert len(fits) == 4 + 2 * 11 * 3
    fit_all(sample, ["stack"], attempts, own, paper)
    assert len(fits) == 4 + 2 * 11 * 3 + 2 * (3 + 1)


def test_neither_a_check_nor_a_model_made_of_patients_wins_unasked():
    own = recipe("binary", ("regression", "knn"), checks={"check": []})
    contest = Contest(np.array([[[0.6, 0.7], [0.9, 0.9]]]), np.empty(0), [])
    assert (contest.winner(own, False), contest.winner(own, True)) == ((0, 0), (0, 1))


def test_an_outlier_is_imputed_like_a_gap(make_sample):
    sample, _ = make_sample(500)
    steps = learn_steps(sample, recipe(outliers_to_missing=True, impute="regression"), 0)
    x = np.repeat(sample.x[:1], 3, axis=0)
    x[:, 0] = 999, np.nan, 3.5
    first = encoded(replace(sample, x=x), steps).x[:, 0]
    assert (first[0], first[2]) == (first[1], 3.5) and abs(first[0]) < 1


def test_with_competing_events_the_learners_outcome_keeps_the_cumulative_incidence():
    random = np.random.default_rng(0)
    times = random.exponential([[1.0], [1.0], [0.7]], (3, 20_000))
    outcome = Outcome.of(times.argmin(axis=0), times.min(axis=0))
    truth = (1 - np.exp(-(1 + 1 / 0.7))) / (1 + 1 / 0.7)
    assert learning_outcome(outcome, 1.0, 0).at(1.0).whole.observed[0] == pytest.approx(truth, abs=0.01)


def test_a_wrong_recipe_is_refused_by_name(tmp_path):
    (tmp_path / "own.yaml").write_text("name: own\noutcome: survival\nlearners: [svm]\n")
    with pytest.raises(InputError, match="own.yaml.*need a yes or no outcome"):
        read_recipe(str(tmp_path / "own.yaml"))
    with pytest.raises(InputError, match="Did you mean 'tiered-risk'"):
        read_recipe("tiered_risk")
