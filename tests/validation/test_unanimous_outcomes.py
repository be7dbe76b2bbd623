import numpy as np
import pytest

import cohortlens
from cohortlens.validation.contrasts import paired_difference
from cohortlens.validation.curves import median_follow_up
from cohortlens.validation.estimate import Key
from cohortlens.validation.evaluation import Prediction, evaluate
from cohortlens.validation.outcome import Outcome
from cohortlens.validation.resampling import Resampling


@pytest.mark.parametrize("design", [{}, {"patient": np.arange(40) // 2}, {"weight": np.full(20, 3.0)}])
def test_no_events_among_twenty_patients_is_no_certainty(design):
    """R: Hmisc::binconf(0, 20) has the upper limit 0.1611252."""
    rows = 40 if "patient" in design else 20
    outcome, risks = Outcome.of(np.zeros(rows), **design), [Prediction("m", np.full(rows, 0.05))]
    found = evaluate(outcome, None, risks, thresholds=[0.1], resampling=Resampling(40))
    assert found.get("observed_risk").upper == pytest.approx(0.1611252, abs=1e-6)
    assert found.get("oe_ratio", "m").upper == pytest.approx(0.1611252 / 0.05, abs=1e-5)
    assert found.get("net_benefit_all", at=0.1).upper == pytest.approx(0.0611252 / 0.9, abs=1e-6)
    assert found.get("brier", "m").upper == pytest.approx(0.1611252 * 0.95**2 + 0.8388748 * 0.05**2, abs=1e-6)


@pytest.mark.parametrize("design", [{}, {"patient": np.arange(22) // 2}])
def test_a_perfect_ranking_of_eleven_patients_is_no_certainty(design):
    """R: uniroot(\\(a) (1 - a)^2 - qnorm(.975)^2 * a * (1 - a) * (1 + 4.5 * ((1 - a)/(2 - a) + a/(1 + a))) / 30)."""
    low = 0.6654548
    rank = np.repeat(np.arange(11.0), 2 if design else 1)
    scores = [Prediction(name, values, is_risk=False) for name, values in (("m", rank), ("twin", rank), ("w", -rank))]
    found = evaluate(Outcome.of(rank > 5, 11 - rank, **design), 5, scores, resampling=Resampling(40))
    for metric in ("auc", "c_harrell", "c_uno"):
        assert (found.get(metric, "m").lower, found.get(metric, "w").upper) == pytest.approx((low, 1 - low), abs=1e-6)
    assert paired_difference(found, Key("auc", "m"), Key("auc", "twin")).upper == pytest.approx(1 - low, abs=1e-6)
    assert design or cohortlens.auc(rank > 5, rank) == found.get("auc", "m")


def test_ten_unflagged_patients_without_an_event_do_not_show_that_the_model_beats_flagging_everyone():
    """R: Hmisc::binconf(0, 10) has the upper limit 0.2775328, far above the threshold."""
    risk, event = np.repeat([0.05, 0.3], [10, 90]), np.arange(100) >= 70
    found = evaluate(Outcome.of(event), None, [Prediction("m", risk)], thresholds=[0.1], resampling=Resampling(200))
    gain = found.get("net_benefit_gain", "m", 0.1)
    assert (gain.value, gain.lower) == pytest.approx((0.1 * 0.1 / 0.9, 0.1 * (0.1 - 0.2775328) / 0.9), abs=1e-6)
    assert found.get("net_benefit", "m", 0.1).method == "bootstrap percentile"


def test_ten_flagged_patients_without_an_event_do_not_show_harm():
    risk, event = np.repeat([0.3, 0.05], [10, 90]), np.arange(100) >= 95
    found = evaluate(Outcome.of(event), None, [Prediction("m", risk)], thresholds=[0.1], resampling=Resampling(200))
    for metric in ("net_benefit", "net_benefit_gain"):
        assert found.get(metric, "m", 0.1).upper == pytest.approx(0.1 * (0.2775328 - 0.1) / 0.9, abs=1e-6)


def test_repeated_rows_add_no_certainty_to_a_sensitivity_of_one_or_to_the_median_follow_up():
    patient = np.arange(120) // 3
    outcome, risks = Outcome.of(patient < 20, 1 + patient, patient=patient), 0.6 - patient / 100
    found = evaluate(outcome, 20, [Prediction("m", risks)], thresholds=[0.3], resampling=Resampling(40))
    assert found.get("sensitivity", "m", 0.3).lower == pytest.approx(1 - 0.1611252, abs=1e-6)
    assert (median_follow_up(outcome).value, median_follow_up(outcome).lower) == (30, None)
