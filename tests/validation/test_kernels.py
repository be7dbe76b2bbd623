"""Each compiled kernel against a slow, obvious version or an independent library."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import assume, given
from hypothesis import strategies as st
from lifelines import CoxPHFitter
from sklearn.metrics import roc_auc_score

from cohortlens.validation.balance import SEPARATE, Moments, smd_of_means, smd_of_shares, still_at_risk_weights
from cohortlens.validation.curves import median_follow_up
from cohortlens.validation.estimate import Key
from cohortlens.validation.evaluation import MEASURES, Prediction, evaluate
from cohortlens.validation.measures.auc import Auc
from cohortlens.validation.measures.concordance import Concordance
from cohortlens.validation.measures.decisions import NetBenefit
from cohortlens.validation.measures.delong import auc as binary_auc
from cohortlens.validation.measures.measure import Subject
from cohortlens.validation.measures.overall import Brier, ExpectedRisk, ObservedRisk
from cohortlens.validation.outcome import LOST, Outcome
from cohortlens.validation.regression.fits import fit_cox, fit_logistic
from cohortlens.validation.resampling import Resampling

HORIZON = 4
NO_RESAMPLES = Resampling(0)


def tied_cohorts(most_status=2):
    row = st.tuples(st.integers(0, most_status), st.integers(0, 6), st.integers(1, 5))
    return st.lists(row, min_size=4, max_size=25).map(
        lambda rows: np.array([*rows, (1, 1, 3), (0, 6, 2), (0, 5, 5)]).T / [[1], [1], [6]]
    )


def aalen_johansen(status, time):
    survival, risk = 1.0, 0.0
    for moment in np.unique(time[time <= HORIZON]):
        at_risk, now = (time >= moment).sum(), status[time == moment]
        risk += survival * (now == 1).sum() / at_risk
        survival *= 1 - (now > 0).sum() / at_risk
    return risk


def followed_before(status, time, moment):
    factors = [
        1 - ((time == t) & (status == 0)).sum() / ((time > t) | ((time == t) & (status == 0))).sum()
        for t in np.unique(time[(status == 0) & (time < moment)])
    ]
    return np.prod(factors)


@given(tied_cohorts())
def test_auc_brier_and_net_benefit_follow_their_definitions(cohort):
    status, time, risk = cohort
    found = evaluate(
        Outcome.of(status, time), HORIZON, [Prediction("m", risk)], thresholds=[0.5], resampling=NO_RESAMPLES
    )
    case, lost = (status == 1) & (time <= HORIZON), (status == 0) & (time < HORIZON)
    weight = ~lost / np.array([followed_before(status, time, min(moment, HORIZON)) for moment in time])
    flagged = aalen_johansen(status[risk >= 0.5], time[risk >= 0.5])
    assert found.get("observed_risk").value == pytest.approx(aalen_johansen(status, time))
    assert found.get("auc", "m").value == pytest.approx(roc_auc_score(case, risk, sample_weight=weight))
    assert found.get("brier", "m").value == pytest.approx(np.mean(weight * (case - risk) ** 2))
    assert found.get("net_benefit", "m", 0.5).value == pytest.approx((risk >= 0.5).mean() * (2 * flagged - 1), abs=1e-9)


@given(tied_cohorts(most_status=1))
def test_concordance_counts_every_pair(cohort):
    status, time, risk = cohort
    later = (time[None] > time[:, None]) | ((time[None] == time[:, None]) & (status[None] == 0))
    pairs = later & ((status == 1) & (time <= HORIZON))[:, None]
    credit = (risk[:, None] > risk) + (risk[:, None] == risk) / 2
    uno = pairs / np.array([followed_before(status, time, min(moment, HORIZON)) for moment in time])[:, None] ** 2
    found = evaluate(Outcome.of(status, time), HORIZON, [Prediction("m", risk)], measures=[Concordance])
    assert found.get("c_harrell", "m").value == pytest.approx((pairs * credit).sum() / pairs.sum())
    assert found.get("c_uno", "m").value == pytest.approx((uno * credit).sum() / uno.sum())


@given(tied_cohorts())
def test_pseudo_values_leave_each_row_out(cohort):
    status, time, _ = cohort
    rows, window = len(time), Outcome.of(status, time).at(HORIZON)
    without = np.array([aalen_johansen(np.delete(status, row), np.delete(time, row)) for row in window.order])
    assert window.pseudo_values() == pytest.approx(rows * aalen_johansen(status, time) - (rows - 1) * without, abs=1e-9)


@given(tied_cohorts(most_status=1), st.integers(0, 1000))
def test_a_resample_of_counts_equals_repeating_the_rows(cohort, seed):
    status, time, risk = cohort
    counts = np.random.default_rng(seed).poisson(1, len(time)) + (np.arange(len(time)) >= len(time) - 3)
    window, repeated = Outcome.of(status, time).at(HORIZON), np.repeat(np.arange(len(time)), counts)
    copies = Outcome.of(status[repeated], time[repeated]).at(HORIZON)
    for kind in (ObservedRisk, ExpectedRisk, Auc, Brier, Concordance, NetBenefit):
        measure = kind(Subject(window, risk[window.order], np.array([0.5])))
        measure.point()
        resampled = measure.compute(window.draw(1.0 * counts[window.order, None]))[:, 0]
        assert resampled == pytest.approx(
            kind(Subject(copies, risk[repeated][copies.order], np.array([0.5]))).point(), abs=1e-9
        )


@given(tied_cohorts(), st.randoms())
def test_estimates_ignore_row_order_and_follow_up_beyond_the_horizon(cohort, random):
    status, time, risk = cohort
    order = np.array(random.sample(range(len(time)), len(time)))
    capped = Outcome.of((status * (time <= HORIZON))[order], np.minimum(time, HORIZON)[order], competing=True)
    measures = [kind for kind in MEASURES if "calibration" not in kind.__module__]
    first, second = (
        evaluate(
            outcome, HORIZON, [Prediction("m", values)], thresholds=[0.4], resampling=NO_RESAMPLES, measures=measures
        )
        for outcome, values in ((Outcome.of(status, time, competing=True), risk), (capped, risk[order]))
    )
    assume(first.get("auc", "m").value is not None)
    for key, estimate in first.estimates.items():
        other = second.estimates[key]
        assert (estimate.value, estimate.lower) == pytest.approx((other.value, other.lower), abs=1e-7), key


@given(tied_cohorts())
def test_with_ties_the_censoring_term_is_the_derivative_of_the_weights(cohort):
    """riskRegression's is that of the Nelson-Aalen estimate, which ties set apart from its own weights."""
    status, time, risk = cohort
    window = Outcome.of(status, time).at(HORIZON)
    errors = (window.case - risk[window.order]) ** 2
    moved = errors @ window.draw(1 + 1e-7 * np.eye(len(window))).weights
    assert window.derivative(errors) == pytest.approx((moved - errors @ window.censoring_weight) / 1e-7, abs=1e-4)


def test_the_fitters_agree_with_lifelines_and_statsmodels(simulate):
    cohort = simulate().assign(male=lambda d: 1.0 * (d.sex == "M"), years=lambda d: d.years.round())
    x = cohort[["age", "male"]].to_numpy()
    cox = CoxPHFitter().fit(
        cohort[["age", "male", "years", "death"]], "years", "death", fit_options={"precision": 1e-12}
    )
    ours = fit_cox(x, cohort.years.to_numpy(), cohort.death)
    assert ours.coefficients == pytest.approx(cox.params_.to_numpy(), abs=1e-5)
    assert ours.standard_errors == pytest.approx(cox.standard_errors_.to_numpy(), abs=1e-5)
    assert ours.log_likelihood == pytest.approx(cox.log_likelihood_)
    weights = np.random.default_rng(1).integers(1, 4, len(x)).astype(float)
    logistic = sm.GLM(cohort.died_5y.to_numpy(), sm.add_constant(x), sm.families.Binomial(), freq_weights=weights).fit()
    ours = fit_logistic(x, cohort.died_5y, weights=weights)
    assert ours.coefficients == pytest.approx(logistic.params) and ours.standard_errors == pytest.approx(
        logistic.bse, rel=1e-5
    )


def test_what_cannot_be_estimated_says_why():
    risk = np.linspace(0.1, 0.9, 10)
    separated = evaluate(Outcome.of(risk > 0.5), None, [Prediction("m", risk)], thresholds=[0.95])
    assert "did not converge" in separated.get("calibration_slope", "m").reason
    assert separated.get("ppv", "m", 0.95).reason == "No patient with a known outcome is flagged."
    assert separated.get("specificity", "m", 0.95).lower < 0.7
    assert (
        evaluate(Outcome.of(risk > 1), None, [Prediction("m", risk)]).get("auc", "m").reason
        == "No patient had the event."
    )
    short = evaluate(Outcome.of(risk < 0.5, risk), 5, [Prediction("m", risk)])
    assert short.get("oe_ratio", "m").reason == "No one was followed to the horizon."


def test_resampled_limits_agree_with_analytic_ones_and_allow_for_repeated_rows(simulate):
    cohort = simulate(1500)
    single = evaluate(
        Outcome.of(cohort.death, cohort.years), 5, [Prediction("m", cohort.risk.to_numpy())], resampling=NO_RESAMPLES
    )
    tripled = pd.concat([cohort] * 3)
    outcome = Outcome.of(tripled.death, tripled.years, patient=tripled.id)
    clustered = evaluate(outcome, 5, [Prediction("m", tripled.risk.to_numpy())], resampling=Resampling(600))
    for metric in ("auc", "brier", "c_harrell", "calibration_slope", "calibration_intercept"):
        assert clustered.get(metric, "m").method == "bootstrap percentile"
        assert clustered.get(metric, "m").standard_error == pytest.approx(
            single.get(metric, "m").standard_error, rel=0.12
        )


def test_a_large_cohort_is_thinned_without_changing_the_spread():
    random = np.random.default_rng(0)
    risk = random.beta(1, 30, 400_000)
    outcome = Outcome.of(random.random(len(risk)) < risk, weight=np.ones(len(risk)))
    found = evaluate(outcome, None, [], measures=[ObservedRisk], resampling=Resampling(400)).estimates[
        Key("observed_risk")
    ]
    assert found.method == "m-out-of-n bootstrap"
    assert found.standard_error == pytest.approx(np.sqrt(found.value * (1 - found.value) / len(risk)), rel=0.12)


def test_standardised_differences_match_published_ones():
    """37.26% against 74.51% gives 0.81; 85.80 ± 11.05 against 71.16 ± 5.92 gives 1.65."""
    assert smd_of_shares(np.array([0.3726, 0.6274]), np.array([0.7451, 0.2549]), 9, 9).value == pytest.approx(
        0.81, abs=0.005
    )
    assert smd_of_means(Moments(85.80, 11.05**2, 9), Moments(71.16, 5.92**2, 9)).value == pytest.approx(1.65, abs=0.005)
    assert smd_of_shares(np.array([2, 1, 0, 0]) / 3, np.array([0, 0, 2, 1]) / 3, 3, 3).reason == SEPARATE


def test_random_loss_looks_balanced_against_those_still_at_risk(simulate):
    cohort = simulate(40_000, mean_follow_up=4)
    outcome, age = Outcome.of(cohort.death, cohort.years), cohort.age.to_numpy()
    lost = outcome.state_at(10) == LOST
    assert smd_of_means(Moments.of(age, 1.0 * lost), Moments.of(age, 1.0 * ~lost)).value > 0.2
    assert smd_of_means(*(Moments.of(age, weights) for weights in still_at_risk_weights(outcome, lost))).value < 0.02


def test_median_follow_up_is_the_reverse_kaplan_meier_median(simulate):
    from lifelines import KaplanMeierFitter
    from lifelines.utils import median_survival_times

    cohort = simulate()
    reverse = KaplanMeierFitter().fit(cohort.years, 1 - cohort.death)
    found = median_follow_up(Outcome.of(cohort.death, cohort.years))
    assert found.value == reverse.median_survival_time_
    assert [found.lower, found.upper] == sorted(median_survival_times(reverse.confidence_interval_).iloc[0])


@given(tied_cohorts(most_status=1))
def test_the_two_ways_to_delongs_limits_agree(cohort):
    status, _, risk = cohort
    alone = binary_auc(status, risk)
    paired = evaluate(Outcome.of(status), None, [Prediction("m", risk), Prediction("other", -risk)], measures=[Auc])
    found = paired.get("auc", "m")
    assert (alone.value, alone.lower, alone.upper) == pytest.approx((found.value, found.lower, found.upper), abs=1e-7)
    assert alone.value == pytest.approx(roc_auc_score(status, risk))
