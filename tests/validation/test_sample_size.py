import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, ndtri

from cohortlens.validation.curves import cumulative_risk
from cohortlens.validation.evaluation import Prediction, evaluate
from cohortlens.validation.measures.auc import Auc
from cohortlens.validation.measures.calibration import CalibrationSlope
from cohortlens.validation.measures.decisions import NetBenefit
from cohortlens.validation.measures.overall import ObservedOverExpected, ObservedRisk
from cohortlens.validation.outcome import Outcome
from cohortlens.validation.resampling import Resampling
from cohortlens.validation.sample_size import (
    FollowUp,
    Precision,
    binary_precision,
    expected_auc,
    normal_risks,
    simulate_outcome,
    simulated_precision,
)


def test_riley_s_heart_valve_example():
    """pmvalsampsize(type = "b", prevalence = 0.018, cstatistic = 0.8, lpnormal = c(-5, 2.5), oeciwidth = 1) prints
    905 and 4252, and 4501 for the slope from 1,000 simulated patients. It rounds its standard errors."""
    ratio, _, auc, _ = binary_precision(normal_risks(0.018, 0.8, "binary"), 0.1)
    assert (ratio.needed(1.0), auc.needed(0.1)) == pytest.approx((905, 4252), rel=2e-3)
    slope = binary_precision(expit(-5 + 2.5 * ndtri((np.arange(20_000) + 0.5) / 20_000)), 0.1)[1]
    assert slope.needed(0.2) == pytest.approx(4501, rel=0.03)


@pytest.mark.parametrize("lost", [0.0, 0.5])
def test_the_precision_foretold_is_the_spread_of_real_estimates(lost):
    random, rows, threshold = np.random.default_rng(0), 1200, 0.25
    grid = normal_risks(0.2, 0.75, "survival" if lost else "binary")
    foretold = (
        simulated_precision(grid, FollowUp.steady(0.2, lost), threshold, 1)
        if lost
        else binary_precision(grid, threshold)
    )
    found, measures = [], [ObservedRisk, CalibrationSlope, Auc, NetBenefit]
    for _ in range(1000):
        risks = random.choice(grid, rows)
        death = random.exponential(-1 / np.log1p(-risks))
        left = random.exponential(-1 / np.log1p(-lost), rows) if lost else np.inf
        outcome = Outcome.of(death <= left, np.minimum(death, left)) if lost else Outcome.of(death <= 1)
        settings = {"thresholds": [threshold], "resampling": Resampling(0), "measures": measures}
        one = evaluate(outcome, 1.0 if lost else None, [Prediction("m", risks)], **settings)
        observed, benefit = one.get("observed_risk").value, one.get("net_benefit", "m", threshold).value
        found.append(
            [np.log(observed), one.get("calibration_slope", "m").value, one.get("auc", "m").value, benefit / observed]
        )
    assert np.sqrt([one.unit_variance / rows for one in foretold]) == pytest.approx(np.std(found, axis=0), rel=0.1)


def test_a_simulated_cohort_has_the_follow_up_of_the_real_one():
    random = np.random.default_rng(0)
    times = np.array([random.weibull(2, 4000) * 2, random.exponential(4, 4000), random.uniform(0.3, 3, 4000)])
    real = Outcome.of(np.array([1, 2, 0])[times.argmin(axis=0)], times.min(axis=0))
    window = real.at(1.5)
    risks = np.tile(normal_risks(float(window.whole.observed[0]), 0.8, "competing"), 3)
    made, points = simulate_outcome(risks, FollowUp.of(window), random), np.array([0.4, 0.8, 1.5])
    assert cumulative_risk(made, points) == pytest.approx(cumulative_risk(real, points), abs=0.006)
    assert np.bincount(made.state_at(1.5)) / len(made) == pytest.approx(np.bincount(window.state) / 4000, abs=0.01)
    found = evaluate(made, 1.5, [Prediction("m", risks)], measures=[ObservedOverExpected, CalibrationSlope])
    assert found.get("calibration_slope", "m").value == pytest.approx(1, abs=0.03)


@given(st.sampled_from(["oe_ratio", "auc"]), st.floats(0.1, 1000), st.floats(0.05, 1))
def test_the_number_needed_is_the_fewest_that_reach_the_width(metric, variance, width):
    precision = Precision(metric, variance)
    needed = precision.needed(width)
    assert precision.width(needed) <= width * (1 + 1e-9) and (needed == 1 or precision.width(needed - 1) > width)


@pytest.mark.parametrize("kind", ["binary", "survival"])
@pytest.mark.parametrize(("risk", "auc"), [(1e-4, 0.99), (1e-4, 0.51), (0.99, 0.99), (0.99, 0.51)])
def test_risks_can_be_made_for_the_furthest_expectations(kind, risk, auc):
    risks = normal_risks(risk, auc, kind)
    assert (risks.mean(), expected_auc(risks)) == pytest.approx((risk, auc), rel=1e-4)
