"""What is known at each landmark, and what alerts would have cost."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortlens.data.landmarks import History, landmark_table
from cohortlens.validation.alerts import Alerts, alert_burden, true_alert_share
from cohortlens.validation.outcome import Outcome
from cohortlens.validation.resampling import Resampling


@given(st.integers(0, 10_000))
def test_each_value_is_the_last_one_known_or_else_the_default(seed):
    random = np.random.default_rng(seed)
    visits = pd.DataFrame({"patient": random.integers(5, 11, 25), "day": random.integers(-2, 9, 25) / 1.0})
    visits = visits.drop_duplicates(ignore_index=True)
    visits["value"] = np.where(random.random(len(visits)) < 0.4, np.nan, random.random(len(visits)))
    patient, end = visits["patient"].to_numpy(), random.integers(0, 8, 11) / 1.0
    history = History.of(patient, visits["day"].to_numpy(), visits[["value"]], patient % 3, end[patient])
    table = landmark_table(history, [0, 1, 2.5, 6], {"value": -1.0})
    expected = []
    for number, own in visits.sort_values("day").groupby("patient"):
        for landmark in (0, 1, 2.5, 6):
            if len(known := own[own["day"] <= landmark]) and end[number] > landmark:
                expected.append((landmark, [-1.0, *known["value"].dropna()][-1], end[number] - landmark, number % 3))
    assert (
        list(zip(table.landmark, table.inputs["value"], table.outcome.time, table.outcome.status, strict=True))
        == expected
    )
    assert not table.outcome.independent


def test_rounding_dust_moves_no_one_across_a_landmark_or_window():
    history = History.of(
        np.zeros(2), np.array([0, 0.1 * 3]), pd.DataFrame({"x": [1.0, 2]}), np.ones(2), np.full(2, 0.4)
    )
    table = landmark_table(history, [0.3])
    assert (table.inputs["x"][0], table.outcome.state_at(0.1)[0]) == (2, 1)


def test_alert_burden_on_four_patients_counted_by_hand():
    # Days left at each daily check, and whether it alerted. The window is two days.
    checks = [
        *[(0, 1, left, alerted) for left, alerted in ((5, 1), (4, 0), (3, 0), (2, 1), (1, 1))],
        *[(1, 1, left, alerted) for left, alerted in ((3, 1), (2, 0), (1, 0))],
        *[(2, 2, left, alerted) for left, alerted in ((2, 0), (1, 1))],
        (3, 0, 1, 0),
    ]
    patient, status, left, alerted = np.array(checks).T
    outcome = Outcome.of(status, left, patient=patient)
    found = alert_burden(Alerts.of(outcome, alerted == 1, 2), Resampling(0))
    found["true_alerts"] = true_alert_share(outcome, alerted == 1, 2, Resampling(0))
    assert {name: estimate.value for name, estimate in found.items()} == pytest.approx(
        {
            "patients_alerted": 3 / 4,
            "alerted_without_event": 1 / 2,
            "alert_rate": 5 / 11,
            "true_alerts": 2 / 5,
            "events_warned": 1 / 2,
            "alerts_per_event": 5,
            "lead_time": 5,
            "lead_time_within_window": 2,
        }
    )


def test_an_alert_cut_short_by_censoring_is_not_taken_for_a_false_one():
    outcome = Outcome.of([0, 1, 2, 0, 1, 1, 0, 1], [1, 2, 2, 3, 4, 5, 9, 9], patient=[0, 1, 2, 3, 4, 4, 5, 6])
    found = true_alert_share(outcome, np.ones(8, bool), 7, Resampling(40))
    # R: summary(survfit(Surv(c(1,2,2,3,4,5,9,9), factor(c(0,1,2,0,1,1,0,1))) ~ 1), times = 7)$pstate[2]
    assert found.value == pytest.approx(0.5) and found.lower < 0.5 < found.upper
