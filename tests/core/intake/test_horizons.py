"""No one is lost before the horizon, so the answers are a plain proportion and scikit-learn's AUC."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import cohortlens


def cut_at(last_day):
    random = np.random.default_rng(0)
    score = random.normal(size=400)
    days = np.ceil(random.exponential(last_day / np.exp(score)))
    days[:20] = last_day
    return pd.DataFrame({"score": score, "died": 1 * (days <= last_day), "t": np.minimum(days, last_day)})


def assert_plain_answers(frame, **settings):
    report = cohortlens.validate(frame, event="died", scores=["score"], bootstrap=0, **settings)
    found = report.values.set_index("metric")["estimate"]
    assert found["observed_risk"] == pytest.approx(frame["died"].mean())
    assert found["auc"] == pytest.approx(roc_auc_score(frame["died"], frame["score"]))


@pytest.mark.parametrize(("last_day", "unit"), [(28, "years"), (30, "months"), (90, "months")])
def test_the_unit_of_time_moves_no_one_across_the_horizon(last_day, unit):
    frame = cut_at(last_day).assign(start=pd.Timestamp("2010-01-01"))
    frame["end"] = frame["start"] + pd.to_timedelta(frame.pop("t"), "D")
    assert_plain_answers(frame, index_date="start", last_contact="end", time_unit=unit, horizons=[f"{last_day}d"])


@pytest.mark.parametrize("followed_longer", [0, 3])
def test_follow_up_cut_at_365_days_reaches_one_year(followed_longer):
    frame = cut_at(365)
    frame.loc[frame.index[frame["died"] == 0][:followed_longer], "t"] = 400
    assert_plain_answers(frame, time="t", time_unit="days", horizons=["1y"])
