"""From a long table to risks, validation and a report."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from cohortlens.core.dynamic.api import dynamic
from cohortlens.core.dynamic.report import DynamicReport
from cohortlens.core.dynamic.tracking import track
from cohortlens.core.dynamic.trajectories import Trajectory
from cohortlens.core.examples import example
from cohortlens.core.privacy import SUPPRESSED
from cohortlens.core.study.study import make_study
from cohortlens.data.errors import InputError
from cohortlens.data.reading import cohort_from_frame
from cohortlens.models.formula.model import formula_model

MODEL = formula_model(
    {
        "format": 1,
        "name": "ward",
        "link": "fine_gray",
        "inputs": {"crp": {"default": 0}, "sex": {"type": "category", "levels": ["F", "M"], "default": "F"}},
        "linear_predictor": 'crp + 0.3*(sex == "M")',
        "time_unit": "days",
        "baseline_survival": {1: 0.98, 3: 0.95, 7: 0.9},
    }
)
SETTINGS = {
    "cohort": "ward",
    "id": "id",
    "measured_at": "day",
    "event": "left",
    "event_value": "died",
    "competing_values": ["home"],
    "time": "stay",
    "time_unit": "days",
    "horizons": ["7", "1"],
    "models": [{"kind": "model", "source": "ward"}],
    "bootstrap": 40,
}


@pytest.fixture(scope="module")
def ward():
    random, rows = np.random.default_rng(0), []
    for patient in range(300):
        crp, sex, days = random.normal(), random.choice(["F", "M"]), []
        while not days or (draw := random.random()) > 0.12 + 0.02 * np.exp(crp):
            crp += random.normal(0, 0.3)
            days.append({"id": f"P{patient:04d}", "day": len(days), "crp": crp if random.random() < 0.7 else np.nan})
        rows += [day | {"sex": sex, "stay": len(days), "left": "home" if draw < 0.12 else "died"} for day in days]
    return pd.DataFrame(rows)


def followed(frame, **changes):
    settings = {key: value for key, value in (SETTINGS | changes).items() if value is not None}
    return track(make_study(settings), cohort_from_frame(frame), None if "models" in changes else [MODEL])


@pytest.mark.parametrize("day", [0, 2, 5])
def test_changing_later_values_changes_no_earlier_risk(ward, day):
    later = ward["day"] > day
    changed = ward.assign(crp=ward["crp"].mask(later, 3.0), sex=ward["sex"].mask(later, "M"))
    before, after = followed(ward), followed(changed)
    earlier = before.table.landmark <= day
    assert np.array_equal(before.predictions[earlier], after.predictions[earlier])
    assert not np.allclose(before.predictions[~earlier], after.predictions[~earlier])


def test_row_order_dates_and_an_outcome_given_once_change_nothing(ward):
    expected, admitted = followed(ward).frame(), pd.Timestamp("2024-03-01 08:00")
    last = ~ward.duplicated("id", keep="last")
    dated = ward.assign(**{name: admitted + pd.to_timedelta(ward[name], unit="D") for name in ("day", "stay")})
    for frame in (ward.sample(frac=1, random_state=0), ward.assign(left=ward["left"].where(last)), dated):
        pd.testing.assert_frame_equal(followed(frame).frame(), expected)
    calendar = {"time": None, "index_date": "admitted", "last_contact": "stay", "horizons": ["7d", "1d"]}
    pd.testing.assert_frame_equal(followed(dated.assign(admitted=admitted), **calendar).frame(), expected)


@pytest.mark.parametrize(("unit", "days"), [("years", 365.25), ("months", 30.4375)])
def test_the_unit_of_time_moves_no_one_across_the_end_of_a_window(ward, unit, days):
    """The answer is the same table in whole days."""
    plain = followed(ward).table.outcome
    rescaled = ward.assign(day=ward["day"] / days, stay=ward["stay"] / days)
    other = followed(rescaled, time_unit=unit, horizons=["7d", "1d"], landmark_step="1d")
    for window, converted in zip((7, 1), other.study.horizon_times(), strict=True):
        assert np.array_equal(other.table.outcome.state_at(converted), plain.state_at(window))


def test_times_in_single_precision_stay_on_their_landmarks(ward):
    """The answer is the same table in whole days."""
    single = ward.assign(**{name: (ward[name] / 365.25).astype("float32") for name in ("day", "stay")})
    plain, other = followed(ward).table, followed(single, time_unit="years", horizons=["7d", "1d"], landmark_step="1d")
    pd.testing.assert_frame_equal(other.table.inputs, plain.inputs)
    for window, converted in zip((7, 1), other.study.horizon_times(), strict=True):
        assert np.array_equal(other.table.outcome.state_at(converted), plain.outcome.state_at(window))


@pytest.mark.parametrize("column", ["day", "stay"])
def test_bare_dates_beside_clock_times_are_refused_for_short_windows(ward, column):
    admitted = pd.Timestamp("2024-03-01 08:00")
    dated = ward.assign(**{name: admitted + pd.to_timedelta(ward[name], unit="D") for name in ("day", "stay")})
    dated[column] = dated[column].dt.normalize()
    with pytest.raises(InputError, match=f"'{column}' has dates without a time of day"):
        followed(dated)
    score = [{"kind": "score", "source": "crp"}]
    assert len(followed(dated, horizons=["30d"], models=score).table)


def test_days_against_hours_are_refused_but_records_that_stop_early_are_not(ward):
    with pytest.raises(InputError, match="as days are of hours"):
        followed(ward.assign(stay=24 * ward["stay"]), time_unit="hours", horizons=["1d"])
    first_days = ward[(ward["day"] <= 1) & (ward["stay"] > 1)].assign(stay=lambda rows: rows["stay"] + 10)
    assert len(followed(first_days).table) == first_days.groupby("id")["stay"].first().sum()


@pytest.mark.parametrize(("column", "message"), [("stay", "have no follow-up"), ("left", "has no code")])
def test_an_outcome_or_its_time_recorded_only_for_deaths_is_refused(ward, column, message):
    partial = ward.assign(**{column: ward[column].where(ward["left"] == "died")})
    with pytest.raises(InputError, match=message):
        followed(partial, competing_values=[], censored_value="home")


def test_a_landmark_equals_scikit_learn_with_discharge_as_no_death(ward):
    """No one is lost, so the competing-risk measures are the plain ones."""
    results = DynamicReport(followed(ward, explain=False)).results
    known = ward[(ward["day"] <= 3) & (ward["stay"] > 3)].groupby("id").last().fillna({"crp": 0})
    risk = 1 - 0.9 ** np.exp(known["crp"] + 0.3 * (known["sex"] == "M"))
    died = (known["left"] == "died") & (known["stay"] <= 10)
    found = {m: results.get(m, "ward", 7, "landmark=3").value for m in ("n", "auc", "brier", "observed_risk")}
    assert found == pytest.approx(
        {
            "n": len(known),
            "auc": roc_auc_score(died, risk),
            "brier": brier_score_loss(died, risk),
            "observed_risk": died.mean(),
        }
    )


def test_resampling_patients_keeps_limits_wide_when_rows_are_repeated(ward):
    daily, often = (
        DynamicReport(followed(ward, landmark_step=step, horizons=["7"], explain=False)).results.get("auc", "ward", 7)
        for step in ("1d", "6h")
    )
    assert often.standard_error == pytest.approx(daily.standard_error, rel=0.1)


def test_a_vendors_scores_are_audited_as_the_model_is(ward):
    own = followed(ward, thresholds=[0.2], horizons=["7"], explain=False)
    scores = ward.assign(vendor=own.predictions[:, 0]).drop(columns="crp")
    vendor = followed(scores, thresholds=[0.2], horizons=["7"], models=[{"kind": "risk", "source": "vendor"}])
    ours, theirs = (DynamicReport(tracking).values.drop(columns="model") for tracking in (own, vendor))
    pd.testing.assert_frame_equal(ours, theirs)
    assert Trajectory(vendor, 0).explanation is None


def test_a_score_that_falls_with_risk_alerts_at_or_below_the_threshold(ward):
    def audit(sign, **choice):
        models = [{"kind": "score", "source": "crp", **choice}]
        return followed(ward.assign(crp=sign * ward["crp"]), alert_thresholds=[sign], models=models)

    rising, falling = audit(1), audit(-1, direction="lower")
    assert np.array_equal(rising.alerted(1), falling.alerted(-1)) and 0 < rising.alerted(1).mean() < 0.5
    assert np.array_equal(rising.frame()["score"], -falling.frame()["score"])


def test_a_trajectorys_contributions_sum_to_each_steps_risk(ward):
    tracking = followed(ward)
    trajectory = Trajectory(tracking, int(np.bincount(tracking.table.outcome.patient).argmax()))
    found = trajectory.explanation
    total = (found.values.sum(axis=1) + found.baseline)[:, trajectory.lead]
    assert total == pytest.approx(tracking.predictions[trajectory.steps, 0], abs=1e-7)


def test_small_cells_are_counted_in_patients_not_rows(ward):
    longest = ward[ward["left"] == "died"].groupby("id").size().nlargest(3).index
    unit = np.where(ward["id"].isin(longest) | ((ward["left"] == "home") & (ward["id"] < "P0040")), "B", "A")
    rare = np.where(ward["id"] == longest[0], "Atlantis", "Elsewhere")
    report = DynamicReport(followed(ward.assign(unit=unit, born=rare), subgroups=["unit", "born"], thresholds=[0.2]))
    assert report.results.get("auc", "ward", 7, "unit=B") == SUPPRESSED
    assert report.results.get("events", None, 7, "unit=A") == SUPPRESSED
    published = report.results.to_json() + report.document.model_dump_json()
    assert "Atlantis" not in published and "P00" not in published


def test_a_few_patients_between_two_landmarks_or_thresholds_cannot_be_had_by_subtraction():
    stay, risk = np.repeat([0.5, 1.5, 9], [20, 2, 78]), np.tile(np.repeat([0.1, 0.25, 0.6], [24, 1, 25]), 2)
    patients = pd.DataFrame({"id": range(100), "stay": stay, "risk": risk, "died": np.arange(100) % 2, "day": 0})
    roles = {"id": "id", "event": "died", "censored_value": "0", "time": "stay", "time_unit": "days", "horizons": [9]}
    asked = {"risks": ["risk"], "landmarks": ["0", "1", "2"], "thresholds": [0.2, 0.3], "bootstrap": 0}
    found = dynamic(patients, measured_at="day", **roles, **asked).results
    assert [found.get("n", None, 9, f"landmark={day}").value for day in range(3)] == [100, 80, None]
    assert [found.get("patients_alerted", "risk", 9, None, at).value for at in (0.2, 0.3)] == [0.52, None]


@pytest.mark.parametrize(
    ("spoil", "changes", "message"),
    [
        (lambda f: f, {"competing_values": None}, "Say what 'home' in 'left' means"),
        (lambda f: f, {"competing_values": ["Hme"]}, "No patient has the code 'Hme'"),
        (lambda f: f.assign(day=f["day"] * 24), {}, "same unit"),
        (lambda f: f.assign(stay=f["day"] + 1), {}, "follow-up time differs"),
        (lambda f: pd.concat([f, f[:20].assign(crp=0.5)]), {}, "two different values of 'crp'"),
        (lambda f: f.assign(sex=f["sex"].mask(f["day"] == 2, "X")), {}, "sex"),
        (lambda f: f, {"landmark_step": "0.0001"}, "Take a longer one"),
        (lambda f: f, {"measured_at": "dy"}, "Did you mean 'day'"),
        (lambda f: f, {"eligibility": ["crp > 0"]}, "no use for the settings 'eligibility'"),
    ],
)
def test_what_would_give_wrong_numbers_is_refused(ward, spoil, changes, message):
    with pytest.raises(InputError, match=message):
        followed(spoil(ward), **changes)


def test_the_command_audits_scores_and_its_study_reruns(ward, cli, tmp_path):
    ward.assign(news=(3 * ward["crp"]).round()).to_csv(tmp_path / "ward.csv", index=False)
    roles = "--id id --measured-at day --event left --event-value died --competing-value home --time stay"
    rest = "--time-unit days --horizon 7d --score news --threshold 3 --landmark 0 --landmark 2 --bootstrap 40"
    status, printed = cli(
        "dynamic",
        tmp_path / "ward.csv",
        *f"{roles} {rest}".split(),
        "--predictions",
        tmp_path / "p.csv",
        "--out",
        tmp_path / "a",
    )
    assert status == 0 and "Alerting at a score of 3" in printed
    assert list(pd.read_csv(tmp_path / "p.csv").columns) == ["patient", "landmark (days)", "score"]
    assert cli("dynamic", "--study", tmp_path / "a/study.yaml", "--out", tmp_path / "b")[0] == 0
    first, second = (json.loads((tmp_path / out / "results.json").read_text())["values"] for out in "ab")
    assert first == second


def test_the_liver_example_follows_real_visits():
    results = DynamicReport(track(make_study(example("pbcseq").settings | {"bootstrap": 0}))).results
    assert results.get("n", None, 2).value == 156
    # R, on the last visit by day 730.5 of survival::pbcseq's even ids, with the example's coefficients:
    # riskRegression::Score(list(risk), Hist(years - 2, status) ~ 1, cause = 1, times = 2)
    assert results.get("auc", "liver", 2, "landmark=2").value == pytest.approx(0.91783756513, abs=1e-9)
    assert results.get("brier", "liver", 2, "landmark=2").value == pytest.approx(0.06994960806, abs=1e-9)


def test_the_python_function_gives_the_report_and_the_predictions(ward):
    settings = SETTINGS | {"cohort": ward, "models": MODEL, "bootstrap": 0, "explain": False}
    report = dynamic(**settings)
    pd.testing.assert_frame_equal(report.predictions, followed(ward).frame())
    assert "landmark=3" in set(report.values["group"])


def test_landmarks_too_near_a_fixed_end_of_follow_up_borrow_no_risk_from_earlier_ones():
    """All deaths come in the first days, and follow-up stops on day 10. Pooling later landmarks would invent more."""
    end = np.r_[np.tile([1.5, 2.5, 3.5], 10), np.full(70, 10.0)]
    table = pd.DataFrame({"id": range(100), "day": 0, "end": end, "died": 1 * (end < 10), "risk": 0.2 + 0.1 / end})
    roles = {"id": "id", "event": "died", "censored_value": "0", "time": "end", "time_unit": "days"}
    report = dynamic(table, measured_at="day", risks="risk", horizons=4, landmark_step="1d", bootstrap=0, **roles)
    left = np.concatenate([end[end > day] - day for day in range(7)])
    assert report.results.get("observed_risk", None, 4).value == pytest.approx(np.mean(left < 4))
    assert any("Landmarks from 7 days on are left out" in caveat for caveat in report.results.caveats)


def test_an_overridden_check_reaches_the_report(ward):
    narrow = MODEL.described(inputs={**MODEL.inputs, "crp": {"range": (-0.4, 0.4)}})
    changes = {"cohort": ward, "models": narrow, "bootstrap": 0, "explain": False}
    report = dynamic(**SETTINGS | changes, overrides={"unit_mismatch": "The unit is right"})
    assert (
        "Overridden: The unit is right" in report.document.model_dump_json() and report.findings["count"].isna().all()
    )


def test_the_few_patients_between_two_windows_cannot_be_had_by_subtraction():
    end = np.r_[np.full(20, 1.0), np.full(2, 3.0), np.full(40, 9.0)]
    table = pd.DataFrame({"id": range(62), "day": 0, "end": end, "died": 1 * (end < 9), "risk": 0.3})
    roles = {"id": "id", "event": "died", "censored_value": "0", "time": "end", "time_unit": "days"}
    found = dynamic(
        table, measured_at="day", scores="risk", horizons=[2, 4], landmarks=[0], bootstrap=0, **roles
    ).results
    assert found.get("events", None, 2, "landmark=0").value == 20
    assert found.get("events", None, 4, "landmark=0") == found.get("observed_risk", None, 4, "landmark=0") == SUPPRESSED
