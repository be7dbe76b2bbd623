"""Validates the predictions at each landmark and over all of them, suppressing by patients and never by rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.columns import levels_of
from ...data.durations import Duration
from ...data.errors import InputError
from ...validation.alerts import Alerts, alert_burden, true_alert_share
from ...validation.arrays import Ints
from ...validation.estimate import Estimate, Key
from ...validation.evaluation import Prediction, evaluate
from ...validation.measures.auc import Auc
from ...validation.measures.calibration import CalibrationSlope, SmoothCalibration
from ...validation.measures.measure import Measure
from ...validation.measures.overall import Brier, ExpectedRisk, ObservedOverExpected, ObservedRisk
from ...validation.outcome import CASE
from ...validation.resampling import Resampling
from ..analyses.model.provenance import seen_before
from ..analyses.publishing import FROM_EVENT_COUNT, publish
from ..explanations.sample import explain_sample, has_quick_explanation
from ..explanations.summary import summarise
from ..jobs.progress import Progress
from ..prediction.labels import input_label
from ..privacy import SUPPRESSED, Count, Privacy
from ..results import Address, ModelFacts, Results
from .tracking import Tracking

MEASURES = (ObservedRisk, Auc, ExpectedRisk, ObservedOverExpected, CalibrationSlope, Brier)
MOST_REPORTED_LANDMARKS, MOST_LEVELS, APPROACH_POINTS = 10, 30, 10
FEW_EVENTS = 10
ENDINGS = ("censored", "event", "competing")


@dataclass(frozen=True)
class Landmarks:
    """`reported` are those validated one by one. `endings` counts patients in the order of `ENDINGS`, and `filled`
    is the share of predictions in which each input was not yet measured."""

    count: int
    reported: list[float]
    window: float
    patients: Count
    predictions: int
    endings: list[Count]
    left_out: Count
    filled: dict[str, float]
    subgroups: dict[str, list[str]]


def landmark_group(landmark: float) -> str:
    return f"landmark={landmark:.10g}"


def analyse_tracking(tracking: Tracking, progress: Progress) -> Results:
    study, table, privacy = tracking.study, tracking.table, Privacy(tracking.study.min_cell)
    results, windows = _empty_results(tracking), study.horizon_times()
    reported = _reported_landmarks(tracking)
    subgroups = {column: _levels(tracking, column) for column in tracking.groups.columns}
    for place, window in enumerate(windows):
        progress(0.15 + 0.6 * place / len(windows), "Validating at each landmark")
        judged = tracking.judged(window)
        _judge(tracking, results, place, {None: np.flatnonzero(judged)}, (*MEASURES, SmoothCalibration))
        for landmark in reported:
            _judge(tracking, results, place, {landmark_group(landmark): np.flatnonzero(table.landmark == landmark)})
        _hide_few_between_landmarks(results, window, reported, privacy)
        for column, levels in subgroups.items():
            groups = {f"{column}={level}": rows[judged[rows]] for level, rows in levels.items()}
            _judge(tracking, results, place, groups)
    progress(0.75, "Counting alerts")
    for threshold in tracking.thresholds:
        _alerts(tracking, results, threshold, privacy)
    _approach(tracking, results, privacy)
    _explain(tracking, results, privacy)
    followed = np.unique(table.outcome.patient)
    endings = np.bincount(tracking.history.outcome.status[followed], minlength=len(ENDINGS))
    results.details["landmarks"] = Landmarks(
        count=len(np.unique(table.landmark)),
        reported=reported,
        window=windows[tracking.lead],
        patients=privacy.count(len(followed)),
        predictions=len(table),
        endings=privacy.parts(endings.tolist(), keep=CASE),
        left_out=privacy.count(tracking.records.supplied_patients - len(followed)),
        filled={
            str(name): round(float((~known).mean()), 3)
            for name, known in table.measured.items()
            if (count := _patients(tracking, np.flatnonzero(~known))) and not privacy.is_small(count)
        },
        subgroups={
            column: [level for level, rows in levels.items() if not privacy.is_small(_patients(tracking, rows))]
            for column, levels in subgroups.items()
        },
    )
    results.caveats += _caveats(tracking, int(endings[CASE]), privacy)
    return results


def _empty_results(tracking: Tracking) -> Results:
    study, candidate, cohort = tracking.study, tracking.candidate, tracking.cohort
    model, windows = candidate.model, study.horizon_times()
    risk_at: list[float | None] = [time for time in windows if candidate.has_risk(study.duration(time))]
    return Results(
        study=study,
        kind=tracking.table.outcome.kind,
        cohort_name=cohort.name,
        cohort_digest=cohort.digest,
        models=[
            ModelFacts(
                name=candidate.name,
                title=study.model_name or model.title,
                citation=model.citation,
                method=model.method,
                digest=model.digest,
                inputs=[*model.inputs],
                intended_use=model.description and model.description.intended_use,
                risk_at=risk_at,
            )
        ],
        horizons=[*windows],
        thresholds=tracking.thresholds,
        findings=tracking.doubts,
        labels={name: input_label(model, name) for name in model.inputs},
    )


def _patients(tracking: Tracking, rows: Ints) -> int:
    return len(np.unique(tracking.table.outcome.patient[rows]))


def _events(tracking: Tracking, rows: Ints, window: float) -> int:
    return _patients(tracking, rows[tracking.table.outcome.take(rows).state_at(window) == CASE])


def _reported_landmarks(tracking: Tracking) -> list[float]:
    """All of a few; of many, some spread evenly over the time in which events are still common."""
    table = tracking.table
    landmarks, place = np.unique(table.landmark, return_inverse=True)
    if len(landmarks) > (2 if tracking.study.landmarks else 1) * MOST_REPORTED_LANDMARKS:
        window = tracking.study.horizon_times()[tracking.lead]
        events = np.bincount(place, table.outcome.state_at(window) == CASE)
        end = int(np.flatnonzero(events >= min(FEW_EVENTS, events.max() / 2))[-1]) + 1
        landmarks = landmarks[: end : -(-end // MOST_REPORTED_LANDMARKS)]
    return landmarks.tolist()


def _levels(tracking: Tracking, column: str) -> dict[str, Ints]:
    codes, levels = levels_of(tracking.groups[column])
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"The subgroup '{column}' has over {MOST_LEVELS} values. Cut it into bands, or choose another."
        )
    found = {level: np.flatnonzero(codes == code) for code, level in (*enumerate(levels), (-1, "(missing)"))}
    return {level: rows for level, rows in found.items() if len(rows)}


def _judge(
    tracking: Tracking,
    results: Results,
    place: int,
    groups: dict[str, Ints] | dict[None, Ints],
    measures: Sequence[type[Measure]] = MEASURES,
) -> None:
    """Publish each of some groups that together make up a whole. `n` and `events` count patients."""
    study, outcome, privacy = tracking.study, tracking.table.outcome, Privacy(tracking.study.min_cell)
    window, candidate = study.horizon_times()[place], tracking.candidate
    whole = Prediction(candidate.name, tracking.predictions[:, place], candidate.has_risk(study.duration(window)))
    earlier, resampling = study.horizon_times()[:place], Resampling(study.bootstrap, study.seed, len(outcome))
    sizes = [_patients(tracking, rows) for rows in groups.values()]
    events = [_events(tracking, rows, window) for rows in groups.values()]
    others = [size - count for size, count in zip(sizes, events, strict=True)]
    shown = zip(*(privacy.parts(counts) for counts in (sizes, events, others)), strict=True)
    for (group, rows), size, count, parts in zip(groups.items(), sizes, events, shown, strict=True):
        if not size or privacy.is_small(size):
            continue
        found = evaluate(outcome.take(rows), window, [whole.take(rows)], resampling=resampling, measures=measures)
        estimates = found.estimates | {Key("n"): Estimate(float(size)), Key("events"): Estimate(float(count))}
        hidden = {Key("n")} if parts[0].exact is None else set()
        if privacy.is_small(count, size - count):
            hidden |= set(estimates) - {Key("n")}
        elif any(part.exact is None for part in parts):
            hidden |= {key for key in estimates if key.metric in FROM_EVENT_COUNT}
        elif privacy.is_small(*(abs(count - _events(tracking, rows, other)) for other in earlier)):
            # A few patients lie between two windows. Over several rows a patient, a rate does not give their number.
            hidden |= {
                key for key in estimates if key.metric in (FROM_EVENT_COUNT if len(rows) == size else {"events"})
            }
        publish(results, estimates.items(), hidden, window, group)


def _hide_few_between_landmarks(results: Results, window: float, landmarks: list[float], privacy: Privacy) -> None:
    """The patients at two landmarks differ by those who came or left between them. The later count gives way, and
    with it the events, which divided by the observed risk would give it back."""
    shown = []
    for group in (None, *map(landmark_group, landmarks)):
        size = results.get("n", None, window, group)
        if size is None or size.value is None:
            continue
        if privacy.is_small(*(abs(size.value - other) for other in shown)):
            results.values |= {Address(metric, None, window, group): SUPPRESSED for metric in ("n", "events")}
        else:
            shown.append(size.value)


def _alerts(tracking: Tracking, results: Results, threshold: float, privacy: Privacy) -> None:
    study, window = tracking.study, tracking.study.horizon_times()[tracking.lead]
    outcome, reached = tracking.table.outcome, tracking.alerted(threshold)
    alerts, resampling = Alerts.of(outcome, reached, window), Resampling(study.bootstrap, study.seed, len(outcome))
    found = alert_burden(alerts, resampling)
    found["true_alerts"] = true_alert_share(outcome, reached & tracking.judged(window), window, resampling)
    alerted, event, warned = alerts.alerts > 0, alerts.event, alerts.warned
    # Where few patients lie between two thresholds, the one listed later gives way.
    before = tracking.thresholds[: tracking.thresholds.index(threshold)]
    earlier = [Alerts.of(outcome, tracking.alerted(other), window) for other in before]
    moved = [alerted ^ (other.alerts > 0) for other in earlier]
    missed = [event & ~warned, *(warned ^ other.warned for other in earlier)]
    reveals = {
        "patients_alerted": [alerted, ~alerted, *moved],
        "alerted_without_event": [
            *(alerted & ~event, ~alerted & ~event, alerted & event & ~warned, ~alerted & event),
            *(between & side for between in moved for side in (event, ~event)),
        ],
        "alert_rate": [alerted],
        "events_warned": missed,
        "alerts_per_event": missed,
    }
    for metric, estimate in found.items():
        cells = [*reveals.get(metric, []), *([] if metric in ("patients_alerted", "alert_rate") else [warned, event])]
        address = Address(metric, tracking.candidate.name, window, None, threshold)
        results.values[address] = SUPPRESSED if privacy.is_small(*(cell.sum() for cell in cells)) else estimate


def _approach(tracking: Tracking, results: Results, privacy: Privacy) -> None:
    """The mean prediction as the end of follow-up draws near, by how it ended."""
    outcome, window = tracking.table.outcome, tracking.study.horizon_times()[tracking.lead]
    before = outcome.time[outcome.status == CASE] if (outcome.status == CASE).any() else outcome.time
    spacing = np.diff(np.unique(tracking.table.landmark))
    width = float(f"{max(np.quantile(before, 0.9) / APPROACH_POINTS, spacing.min() if len(spacing) else 0):.2g}")
    step = np.ceil(outcome.time / width)
    for status, ending in enumerate(ENDINGS):
        points = [
            (-(number - 0.5) * width, Estimate(float(tracking.shown[rows].mean())))
            for number in range(APPROACH_POINTS, 0, -1)
            if _patients(tracking, rows := np.flatnonzero((step == number) & (outcome.status == status)))
            >= max(privacy.min_cell, 5)
        ]
        results.add_curve("approach", tracking.candidate.name, window, ending, points)


def _explain(tracking: Tracking, results: Results, privacy: Privacy) -> None:
    model, table, wanted = tracking.candidate.model, tracking.table, tracking.study.explain
    windows = tracking.windows[tracking.lead : tracking.lead + 1]
    if not (wanted or (wanted is None and model.recomputable and has_quick_explanation(model, table.inputs, windows))):
        return
    middle = float(np.quantile(table.landmark, 0.5, method="lower"))
    names = [f"Early (to {middle:,.4g} {tracking.study.time_unit})", "Later"]
    stage = {"landmark": pd.Series(np.where(table.landmark <= middle, *names), dtype="category")}
    groupings = stage | {str(name).replace("_", " "): column for name, column in tracking.groups.items()}
    explained = explain_sample(model, table.inputs, windows, tracking.study.seed)
    if summary := summarise(explained, groupings, privacy, table.outcome.patient):
        results.details["explanations"] = summary


def _caveats(tracking: Tracking, events: int, privacy: Privacy) -> list[str]:
    records, found = tracking.records, seen_before(tracking.candidate, tracking.cohort.digest)
    if events < 100:
        found.append("Fewer than 100 patients had the event, so every estimate is imprecise.")
    if tracking.table.outcome.kind == "competing" and tracking.candidate.model.ignores_competing_events:
        found.append("The model ignores competing events, so its risks may be too high where those are common.")
    window = tracking.study.horizon_times()[tracking.lead]
    if len(late := tracking.table.landmark[~tracking.judged(window)]):
        found.append(
            f"Landmarks from {Duration(float(late.min()), tracking.study.time_unit or 'days')} on are left out of the "
            f"combined results: no one was followed for {tracking.study.duration(window)} after them."
        )
    if tracking.unpredicted:
        found.append(
            f"There was no prediction on {privacy.count(tracking.unpredicted)} occasions, because an input "
            "had not been measured yet and has no stored typical value."
        )
    if records.undated_rows:
        found.append(f"{privacy.count(records.undated_rows)} rows have no time of measurement and were left out.")
    return found
