import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from cohortlens.core.governance.case_mix import Moments, coded, largest_shift, summarise
from cohortlens.core.governance.inventory import standings
from cohortlens.core.governance.reruns import rerun_settings, run_named
from cohortlens.core.governance.trends import Monitoring, Point, alerts
from cohortlens.core.privacy import Privacy
from cohortlens.core.store.runs import save_run
from cohortlens.data.errors import InputError
from cohortlens.validation.estimate import wald

BY_QUARTER = {"monitor_by": "day", "period": "quarter", "outcome_window": "0"}


def year_of_patients(rows=6000, seed=0, *, drift_from="2099-01-01", older_by=0.0):
    """`risk` is the true risk, until it stops meaning anything and is often missing."""
    random = np.random.default_rng(seed)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 366, rows), unit="D")
    risk, late = 1 / (1 + np.exp(-random.normal(older_by - 1.2, 1.2, rows))), day >= drift_from
    died = random.random(rows) < np.where(late, 0.5, risk)
    risk[random.random(rows) < np.where(late, 0.2, 0.02)] = np.nan
    return pd.DataFrame({"day": day, "risk": risk, "died_5y": died.astype(int)})


def monitored(analysed, frame, **settings):
    return analysed(frame, **BY_QUARTER | settings).results.detail(Monitoring)


def test_each_period_agrees_with_scikit_learn_and_statsmodels_and_a_steady_model_raises_nothing(analysed):
    frame = year_of_patients()
    found = monitored(analysed, frame)
    assert [point.label for point in found.periods] == ["2024 Q1", "2024 Q2", "2024 Q3", "2024 Q4"]
    for point, (_, rows) in zip(found.periods, frame.groupby(frame.day.dt.quarter), strict=True):
        known, measures = rows.dropna(), point.measures
        assert measures["auc"].value == pytest.approx(roc_auc_score(known.died_5y, known.risk))
        assert measures["oe_ratio"].value == pytest.approx(known.died_5y.mean() / known.risk.mean())
        assert measures["missing"].value == pytest.approx(rows.risk.isna().mean())
        limits = proportion_confint((known.risk >= 0.3).sum(), len(known), method="wilson")
        assert (measures["flag_rate"].lower, measures["flag_rate"].upper) == pytest.approx(limits)
    assert found.alerts == []


def test_drift_raises_alerts_that_put_the_model_first_on_the_dashboard(analysed, run):
    save_run(report := analysed(year_of_patients(drift_from="2024-10-01"), model_name="Ward score", **BY_QUARTER))
    first = standings()[0]
    assert first.listing.name == "Ward score" and all("2024 Q4" in alert for alert in first.alerts)
    assert [alert.split(" went")[0] for alert in first.alerts] == [
        "AUC",
        "O/E ratio",
        "Calibration slope",
        "The share missing an input",
    ]
    [section] = [section for section in report.document.sections if section.id == "monitoring"]
    assert sum(len(block.charts) for block in section.blocks if block.type == "figure") == 6


def test_outcomes_that_have_not_matured_do_not_pass_for_a_fall_in_risk(analysed):
    frame = year_of_patients()
    come_by = frame.day + pd.to_timedelta(np.random.default_rng(1).uniform(0, 120, len(frame)), unit="D")
    frame.loc[come_by > "2024-12-31", "died_5y"] = 0
    assert any("O/E" in alert for alert in monitored(analysed, frame).alerts)
    found = monitored(analysed, frame, outcome_window="120d")
    assert found.alerts == [] and [point.note for point in found.periods] == ["", "", "partly matured", "not matured"]
    assert found.periods[3].measures["auc"].value is None and found.periods[3].measures["flag_rate"].value > 0
    matured = frame[(frame.day >= "2024-07-01") & (frame.day <= "2024-09-02")].dropna()
    assert found.periods[2].measures["auc"].value == pytest.approx(roc_auc_score(matured.died_5y, matured.risk))
    frame.loc[0, "day"] = pd.Timestamp("2204-01-01")
    assert monitored(analysed, frame, outcome_window="120d").periods[3].note == "not matured"
    with pytest.raises(InputError, match="--outcome-window"):
        monitored(analysed, frame, outcome_window=None)


def test_follow_up_says_which_periods_have_reached_the_horizon(analysed):
    frame = year_of_patients(2000)
    to_event = np.where(frame.died_5y, np.random.default_rng(1).integers(1, 100, len(frame)), 999)
    to_end = (pd.Timestamp("2024-12-31") - frame.day).dt.days
    frame = frame.assign(days=np.minimum(to_event, to_end), died_5y=(to_event <= to_end).astype(int))
    found = monitored(analysed, frame, time="days", time_unit="days", horizons=["100"], outcome_window=None)
    assert [point.note for point in found.periods] == ["", "", "partly matured", "not matured"]


def test_small_counts_in_a_period_are_hidden_with_a_partner_and_still_allow_an_alert(analysed):
    frame = year_of_patients(2000).fillna(0.2)
    for quarter, count in ((1, 2), (2, 9), (3, 12), (4, 150)):
        frame.loc[frame.index[frame.day.dt.quarter == quarter][:count], "risk"] = np.nan
    found = monitored(analysed, frame)
    assert [point.measures["missing"].value is None for point in found.periods] == [True, True, False, False]
    assert "missing an input went from under" in found.alerts[0]


def test_a_saved_study_on_a_new_extract_is_compared_with_the_first(analysed, cli, tmp_path):
    first = save_run(analysed(year_of_patients(), "2024.parquet"))
    assert rerun_settings(first, "new.csv")["thresholds"] == [0.3]
    year_of_patients(seed=1, older_by=0.8).to_csv(tmp_path / "2025.csv", index=False)
    status, printed = cli("monitor", first[:8], tmp_path / "2025.csv", "--out", tmp_path / "out")
    assert status == 0 and "The patients in 2025.csv differ from those in 2024.parquet" in printed
    extracts = json.loads((tmp_path / "out/results.json").read_bytes())["monitoring"]["extracts"]
    assert [point["label"] for point in extracts] == ["2024.parquet", "2025.csv"]
    save_run(analysed(year_of_patients(), "2024.parquet"), follows=first)
    save_run(unrelated := analysed(year_of_patients(500, seed=2)))
    assert not unrelated.results.detail(Monitoring).compared
    assert run_named(str(tmp_path / "out/study.yaml")).cohort_name == "2025.csv"
    [model] = standings()
    assert [alert.split(" went")[0][:17] for alert in model.alerts] == ["The share flagged", "The patients in 2"]


def test_the_shift_is_the_standardised_mean_difference_in_print():
    """85.80 ± 11.05 against 71.16 ± 5.92 is 1.65, and 37.26% against 74.51% is 0.81."""
    before, now = (
        {"age": {"": Moments(mean, sd**2, 500)}, "sex": {"F": Moments(share, share * (1 - share), 500)}}
        for mean, sd, share in ((85.80, 11.05, 0.3726), (71.16, 5.92, 0.7451))
    )
    name, shift = largest_shift(before, now)
    assert (name, round(shift.value, 2)) == ("age", 1.65)
    assert round(largest_shift({"sex": before["sex"]}, now)[1].value, 2) == 0.81


def test_chance_rarely_raises_an_alert_and_a_thin_last_period_hides_none():
    def point(auc, error=0.03, solid=("auc",)):
        return Point("then", "", {"auc": wald(auc, error, "")}, list(solid))

    draws = np.random.default_rng(0).normal(0.75, 0.03, (2000, 2))
    assert np.mean([bool(alerts([point(a), point(b)])) for a, b in draws]) < 0.01
    assert alerts([point(0.8), point(0.6), point(0.8, 0.2, solid=())])
    assert not alerts([point(0.8), point(0.6), point(0.8)])


def test_dates_as_people_save_them_and_numbered_periods_give_the_same_trend(analysed):
    frame = year_of_patients(2000)

    def trend(day, **settings):
        found = monitored(analysed, frame.assign(day=day), monitor_by="Day", **settings)
        return [point.measures["auc"] for point in found.periods]

    expected = trend(frame.day)
    assert trend(frame.day.dt.strftime("%d/%m/%Y")) == trend(frame.day.dt.strftime("%Y%m%d").astype(int)) == expected
    assert trend(frame.day.dt.to_period("Q").astype(str), period=None) == expected
    with pytest.raises(InputError, match="holds periods, not dates"):
        trend(frame.day.dt.quarter, outcome_window="30d")


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_scores_workload_is_watched_at_its_cut_off(analysed, direction):
    frame = year_of_patients(3000).dropna()
    points = (100 * frame.risk + 12 * (frame.day.dt.quarter == 4) * (frame.risk > 0.25)).round()
    frame = frame.assign(points=points if direction == "higher" else 100 - points)
    frame.loc[frame.index[:200], "died_5y"] = None  # Workload needs no outcome.
    model = {"kind": "score", "source": "points", "direction": direction}
    cutoffs = [10, 40] if direction == "higher" else [60, 90]
    found = monitored(analysed, frame, models=[model], thresholds=[], tier_cutoffs=cutoffs)
    expected = (points >= 40).groupby(frame.day.dt.quarter).mean()
    assert [point.measures["flag_rate"].value for point in found.periods] == pytest.approx(expected.tolist())
    assert found.whole.measures["flag_rate"].value == pytest.approx((points >= 40).mean())
    assert [alert.split(" went")[0] for alert in found.alerts] == ["The share flagged"]


def test_a_scores_workload_is_withheld_where_it_would_give_away_a_small_tier(analysed):
    frame = year_of_patients(600).dropna().assign(points=lambda d: 10.0 * (d.risk > 0.3))
    frame.loc[frame.index[:2], "points"] = 5
    found = monitored(analysed, frame, models=[{"kind": "score", "source": "points"}], tier_cutoffs=[5, 10])
    assert all("flag_rate" not in point.measures for point in [found.whole, *found.periods])


def test_a_score_of_few_values_is_still_compared_when_an_extract_has_more():
    random = np.random.default_rng(0)
    before, now = pd.Series(random.integers(0, 5, 2000)), pd.Series(random.integers(0, 7, 2000))
    profiles = [{"curb": summarise(*coded(points), np.ones(2000), Privacy(5))} for points in (before, now)]
    expected = (now.mean() - before.mean()) / np.sqrt((before.var(ddof=0) + now.var()) / 2)
    assert largest_shift(*profiles)[1].value == largest_shift(*profiles[::-1])[1].value
    assert largest_shift(*profiles)[1].value == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("earlier", "why"), [(0, "one period"), (30, "only the latest period")])
def test_page_one_does_not_reassure_where_nothing_follows_the_baseline(analysed, earlier, why):
    frame = year_of_patients(400).assign(day=pd.Timestamp("2024-05-01"))
    frame.loc[frame.index[:earlier], "day"] = pd.Timestamp("2024-02-01")
    sections = {s.id: s.model_dump_json().lower() for s in analysed(frame, **BY_QUARTER).document.sections}
    assert (
        why in sections["summary"] and why in sections["monitoring"] and "no clear worsening" not in sections["summary"]
    )
