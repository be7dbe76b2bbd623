"""The dynamic risk report, built from suppressed results alone."""

from collections.abc import Iterator
from datetime import date

from ...data.durations import Duration
from ...validation.estimate import Estimate
from ..explanations.blocks import group_blocks, method_text, overall_blocks
from ..explanations.summary import ExplanationSummary
from ..metrics import METRICS, Style
from ..privacy import SUPPRESSED
from ..report.answers.questions import CLOSE_RATIO
from ..report.document import Axis, Block, Bullets, Chart, Document, Facts, Figure, Paragraph, Section, Series, Table
from ..report.letterhead import read_letterhead
from ..report.parts.charts import calibration_chart, series_of
from ..report.parts.wording import (
    event_name,
    lies_within,
    listed,
    number,
    percent,
    plain,
    reasons,
    shown,
    side,
    table_note,
    with_limits,
)
from ..report.sections.methods import method_blocks
from ..report.sections.summary import hashes
from ..results import Results
from .analysis import ENDINGS, Landmarks, landmark_group

_COLUMNS = ("n", "events", "auc", "brier", "oe_ratio", "calibration_slope")
_ALERTS: dict[str, tuple[str, Style]] = {
    "patients_alerted": ("Patients alerted\nAt least once while they were followed.", "percent"),
    "alerted_without_event": ("Alerted, with no event seen\nThe same among patients not seen to have it.", "percent"),
    "alert_rate": ("Predictions that alert\nThe share of all predictions that reach the threshold.", "percent"),
    "true_alerts": ("True alerts\nThe share of alerts that the event follows within the window.", "percent"),
    "events_warned": ("Events warned of\nOf those seen, the share with an alert in the window before.", "percent"),
    "alerts_per_event": ("Alerts per event warned of\nAll alerts, divided by the events warned of.", "number"),
    "lead_time": ("Lead time ({unit})\nFrom the first alert to an event warned of; the median.", "number"),
    "lead_time_within_window": ("Lead time in the window ({unit})\nThe same from the first true alert.", "number"),
}


def ending_names(event: str) -> dict[str, str]:
    return {"censored": "No event seen", "event": event[:1].upper() + event[1:], "competing": "Competing event"}


def prediction_axis(window: Duration, *, is_risk: bool, rules: list[float]) -> Axis:
    return Axis(label=f"Risk within {window}" if is_risk else "Score", percent=is_risk, rules=rules)


def dynamic_document(results: Results) -> Document:
    record, model = results.detail(Landmarks), results.models[0]
    assert record is not None
    explained = results.detail(ExplanationSummary)
    summary = " ".join(filter(None, (_performance_sentences(results, record), _alert_sentence(results, record))))
    parts = {
        "summary": ("Summary", _summary(results, record, summary)),
        "landmarks": ("At each landmark", _landmarks(results, record)),
        "alerts": ("Alerts", _alerts(results, record)),
        "subgroups": ("Subgroups", _subgroups(results, record)),
        "explanations": (
            "What drives the predictions",
            [*overall_blocks(explained), *group_blocks(explained)] if explained else [],
        ),
        "methods": ("Methods", _methods(results, record, explained)),
    }
    return Document(
        title=results.study.title or f"{model.title or model.name} over time in {results.cohort_name}",
        kind="Dynamic risk report",
        date=date.today().isoformat(),
        summary=summary,
        letterhead=read_letterhead(),
        sections=[
            Section(id=name, title=title, blocks=blocks)
            for name, (title, built) in parts.items()
            if (blocks := list(built))
        ],
    )


def _get(results: Results, metric: str, window: float | None, group: str | None = None) -> Estimate | None:
    return results.get(metric, results.models[0].name, window, group)


def _performance_sentences(results: Results, record: Landmarks) -> str:
    auc, ratio = (_get(results, metric, record.window) for metric in ("auc", "oe_ratio"))
    subject = f"{results.study.outcome_label or 'the event'} within the next {results.study.duration(record.window)}"
    if auc is None or auc.value is None:
        if auc is None or auc == SUPPRESSED:
            return f"There are too few patients with or without {subject} to judge the model."
        return f"The model cannot be judged for {subject}. {auc.reason}"
    verdict = {1: "", 0: ", not clearly better than chance", -1: ", so it runs backwards"}[side(auc, 0.5)]
    text = (
        f"Over all the times of prediction (landmarks), the model ranks patients by their risk of {subject} with an "
        f"AUC of {shown('auc', auc)}{verdict if auc.lower is not None else ''}."
    )
    if ratio and ratio.value is not None:
        neither = (
            "Its risks are close" if lies_within(ratio, *CLOSE_RATIO) else "It is unclear whether its risks are right"
        )
        opening = {1: "Its risks are too low", -1: "Its risks are too high", 0: neither}[side(ratio, 1)]
        text += f" {opening} on average: observed over predicted risk is {shown('oe_ratio', ratio)}."
    return text


def _threshold(results: Results, threshold: float) -> str:
    return f"a risk of {percent(threshold)}" if results.models[0].risk_at else f"a score of {threshold:g}"


def _alert_sentence(results: Results, record: Landmarks) -> str:
    if not results.thresholds:
        return ""
    at, name = results.thresholds[0], results.models[0].name
    alerted, warned, lead, cost = (
        getattr(results.get(metric, name, record.window, at=at), "value", None)
        for metric in ("patients_alerted", "events_warned", "lead_time", "alerts_per_event")
    )
    if alerted == 0:
        return f"No patient ever reaches {_threshold(results, at)}, so it would raise no alert and miss every event."
    effects = [] if alerted is None else [f"flag {number(alerted, 'percent')} of patients"]
    effects += [] if warned is None else [f"warn of {number(warned, 'percent')} of the events seen"]
    text = f"Alerting at {_threshold(results, at)} would {listed(effects)}." if effects else ""
    if lead is not None:
        text += f" The first alert comes a median of {plain(lead)} {results.study.time_unit} before the event"
        text += "." if cost is None else f", and there are {plain(round(cost, 1))} alerts for each event warned of."
    return text.strip()


def _measures(results: Results, caption: str, first: str, rows: list[tuple[str, float | None, str | None]]) -> Table:
    """A row for each label, window and group that has results."""
    found = [(label, {m: _get(results, m, window, group) for m in _COLUMNS}) for label, window, group in rows]
    metrics = [metric for metric in _COLUMNS if any(cells[metric] for _, cells in found)]
    return Table(
        caption=caption,
        columns=[first, *(METRICS[metric].label for metric in metrics)],
        rows=[[label, *(shown(m, cells[m], gap="\n") for m in metrics)] for label, cells in found if cells["n"]],
        note=table_note(metrics, [cell for _, cells in found for cell in cells.values()]),
    )


def _summary(results: Results, record: Landmarks, sentences: str) -> Iterator[Block]:
    study, model, names = results.study, results.models[0], ending_names(event_name(results))
    window = study.duration(record.window)
    yield Facts(
        items=[
            ("Model", model.title or model.name),
            ("Cohort", f"{results.cohort_name}: {record.patients} patients"),
            ("Outcome", f"{names['event']}: {record.endings[ENDINGS.index('event')]} patients"),
            ("Predictions", f"{record.predictions:,} at {record.count:,} landmarks"),
        ]
    )
    yield Paragraph(text=sentences, style="answer")
    rows = [(str(study.duration(time)), time, None) for time in study.horizon_times()]
    yield _measures(results, "All landmarks together (95% limits)", "Window", [*rows])
    lines = [
        series_of(curve, names[ending], colour)
        for colour, ending in enumerate(ENDINGS)
        if (curve := results.curve("approach", model.name, record.window, ending))
    ]
    approach = Chart(
        title="Mean prediction, by outcome",
        x=Axis(label=f"Time before follow-up ended ({study.time_unit})"),
        y=prediction_axis(window, is_risk=bool(model.risk_at), rules=results.thresholds[:1]),
        series=lines,
    )
    if charts := [chart for chart in (approach, calibration_chart(results, record.window)) if chart and chart.series]:
        caption = "A useful model's prediction rises before the event, and its risks lie near the diagonal."
        yield Figure(charts=charts, caption=caption)
    limit = "This study looks back: it does not show that acting on the alerts would help patients."
    yield Bullets(items=[*map(str, results.findings), *results.caveats, limit])
    yield Facts(items=hashes(results))


def _landmarks(results: Results, record: Landmarks) -> Iterator[Block]:
    unit = results.study.time_unit
    charts = [
        Chart(
            title=title,
            x=Axis(label=f"Landmark ({unit})"),
            y=Axis(label=METRICS[metric].label, rules=[ideal]),
            series=lines,
        )
        for metric, title, ideal in (("auc", "Ranking", 0.5), ("oe_ratio", "Observed over predicted risk", 1))
        if (lines := list(_by_landmark(results, record, metric)))
    ]
    if charts:
        yield Figure(charts=charts, caption="Among patients still followed at each landmark, for each window.")
    for window in results.study.horizon_times():
        rows = [(f"{landmark:,.5g}", window, landmark_group(landmark)) for landmark in record.reported]
        caption = f"Within {results.study.duration(window)} of each landmark (95% limits)"
        if (table := _measures(results, caption, f"Landmark ({unit})", [*rows])).rows:
            yield table


def _by_landmark(results: Results, record: Landmarks, metric: str) -> Iterator[Series]:
    for colour, window in enumerate(results.study.horizon_times()):
        found = {landmark: _get(results, metric, window, landmark_group(landmark)) for landmark in record.reported}
        known = {landmark: e for landmark, e in found.items() if e and e.value is not None}
        y, lower, upper = ([getattr(e, part) for e in known.values()] for part in ("value", "lower", "upper"))
        band = (lower, upper) if window == record.window else ([], [])
        if len(known) > 1:
            label = str(results.study.duration(window))
            yield Series(label=label, x=[*known], y=y, lower=band[0], upper=band[1], colour=colour)


def _alerts(results: Results, record: Landmarks) -> Iterator[Block]:
    if not results.thresholds:
        return
    name, study = results.models[0].name, results.study
    found = {m: [results.get(m, name, record.window, at=at) for at in results.thresholds] for m in _ALERTS}
    yield Table(
        caption=f"Alerts for the event within {study.duration(record.window)} (95% limits)",
        columns=["Alerting at", *(_threshold(results, at).capitalize() for at in results.thresholds)],
        rows=[
            [label.format(unit=study.time_unit), *(_alert_cell(cell, style) for cell in found[metric])]
            for metric, (label, style) in _ALERTS.items()
        ],
        widths=[2.0, *[1.0] * len(results.thresholds)],
        note="Every prediction that reaches the threshold is an alert, so more frequent landmarks give more. "
        "True alerts allow for patients who were lost; the other rows count what was seen during follow-up. "
        + reasons([cell for cells in found.values() for cell in cells]),
    )


def _alert_cell(estimate: Estimate | None, style: Style) -> str:
    return with_limits(estimate, "count" if estimate and (estimate.value or 0) >= 100 else style, gap="\n")


def _subgroups(results: Results, record: Landmarks) -> Iterator[Block]:
    for column, levels in record.subgroups.items():
        rows = [(level.replace("_", " "), record.window, f"{column}={level}") for level in levels]
        caption = f"{results.label(column)}: all landmarks, within {results.study.duration(record.window)} (95% limits)"
        if rows:
            yield _measures(results, caption, "Group", [*rows])


def _methods(results: Results, record: Landmarks, explained: ExplanationSummary | None) -> Iterator[Block]:
    study, model = results.study, results.models[0]
    filled = [f"{results.label(name)} ({number(share, 'percent')})" for name, share in record.filled.items()]
    competing = (
        f"The outcome {listed([repr(code) for code in study.competing_values])} rules the event out, and is treated as "
        "a competing event (Aalen-Johansen)."
        if study.competing_values
        else "Patients whose follow-up ended without the event are treated as censored."
    )
    paragraphs = {
        "Landmarks": "At each landmark, every patient who had a record and was still followed got a prediction from "
        "the last value of each input measured by then, however old. An input not yet measured took the model's "
        "stored median or mode, where it has one. The clock restarts at each landmark. "
        + (f"The share of predictions made before an input was measured: {listed(filled, 12)}. " if filled else "")
        + (
            f"{record.left_out} patients had no outcome, follow-up or prediction and were left out."
            if record.left_out.high
            else ""
        ),
        "Model": (f"Source: {model.citation.rstrip('.')}. " if model.citation else "") + model.method,
        "Outcome": f"{competing} Censoring is allowed for by inverse weighting, estimated within the rows of each "
        "table line; over all landmarks together, this assumes that it is alike at each, so a landmark after which "
        "no one was followed for a whole window is left out. Patients and Events count people, not predictions.",
        "Limits": f"Limits are percentiles of {study.bootstrap:,} resamples (seed {study.seed}), in which all of a "
        "patient's predictions are drawn together."
        + (
            f" Counts below {study.min_cell}, and figures that would reveal them, are suppressed."
            if study.min_cell > 1
            else ""
        ),
        **({"Explanations": method_text(explained)} if explained else {}),
    }
    return method_blocks(paragraphs)
