"""Change over time: between periods of this cohort, and between extracts given to the same study."""

import math
from collections.abc import Iterator

from ....governance.trends import WATCHED, Monitoring, Point, baseline, nothing_to_compare, printed
from ....metrics import METRICS
from ....results import Results
from ...building import SectionPlan
from ...document import Axis, Block, Bullets, Chart, Paragraph, Table
from ...parts.charts import estimate_series, in_pairs
from ...parts.wording import counted, measure_label, table_note

_MOST_TICKS = 9
_SHIFT = " Case-mix shift: the largest change in an input, in standard deviations (SMD)."


def _monitoring(results: Results) -> Iterator[Block]:
    if (monitoring := results.detail(Monitoring)) is None or not monitoring.compared:
        return
    if count := len(monitoring.alerts):
        yield Paragraph(text=f"{counted(count, 'alert')}: something has changed since the baseline.", style="answer")
        yield Bullets(items=monitoring.alerts)
    elif why := nothing_to_compare(monitoring):
        yield Paragraph(text=f"{why.capitalize()}, so there is nothing to compare.", style="answer")
    else:
        yield Paragraph(
            text="No alert: no measure has clearly worsened since the baseline. Where limits are wide, a change "
            "could go unseen.",
            style="answer",
        )
    if monitoring.matured_by:
        yield Paragraph(
            text=f"Outcomes have matured for patients up to a day in {monitoring.matured_by}. Later patients count "
            "towards workload, missing inputs and case mix, but not towards AUC or calibration."
        )
    for unit, points in (("Period", monitoring.periods), ("Extract", monitoring.extracts)):
        if points:
            yield Paragraph(text=f"From {unit.lower()} to {unit.lower()}", style="heading")
            yield from _trend(results, unit, points)


def _trend(results: Results, unit: str, points: list[Point]) -> Iterator[Block]:
    names = [name for name in WATCHED if any(name in point.measures for point in points)]
    labels = [point.label if unit == "Period" else str(place + 1) for place, point in enumerate(points)]
    charts = [chart for name in names if (chart := _chart(name, unit, labels, points))] if len(points) > 1 else []
    yield from in_pairs(
        charts, f"Change by {unit.lower()}, with 95% limits. The line marks the baseline.", compact=True
    )
    rows = []
    for place, point in enumerate(points):
        notes = ", ".join(filter(None, ["baseline" * (place == baseline(points)), point.note]))
        label = point.label if unit == "Period" else f"{place + 1}. {point.label}"
        rows.append([f"{label}\n{notes}".strip(), point.patients, *(_cell(results, point, name) for name in names)])
    yield Table(
        caption=f"By {unit.lower()} (95% limits)",
        columns=[unit, measure_label(results, "n"), *(WATCHED[name].label for name in names)],
        rows=rows,
        widths=[1.1, 0.75, *[1.15] * len(names)],
        note=table_note(
            [name for name in names if name in METRICS], [e for point in points for e in point.measures.values()]
        )
        + _SHIFT * ("shift" in names),
    )


def _cell(results: Results, point: Point, name: str) -> str:
    estimate = point.measures.get(name)
    if estimate and estimate.value is None and (name == "shift" or point.note == "not matured") and not estimate.upper:
        return "–"
    text = printed(estimate, name, gap="\n")
    return f"{text} in {results.label(point.shifted)}" if name == "shift" and point.shifted else text


def _chart(name: str, unit: str, labels: list[str], points: list[Point]) -> Chart | None:
    known = [
        (place, e) for place, point in enumerate(points) if (e := point.measures.get(name)) and e.value is not None
    ]
    if not any(estimate.value for _, estimate in known):
        return None
    start = dict(known).get(baseline(points))
    # With many periods, each name stands under the middle of an odd number of them.
    step = math.ceil(len(labels) / _MOST_TICKS) | 1
    names = [*labels, *[""] * (-len(labels) % step)][step // 2 :: step]
    places: list[float | None] = [(place - step // 2) / step for place, _ in known]
    is_share = WATCHED[name].style == "percent"
    return Chart(
        title=WATCHED[name].label,
        x=Axis(label=unit, names=names),
        y=Axis(
            label="Largest SMD" if name == "shift" else "Share" if is_share else WATCHED[name].label,
            percent=is_share,
            rules=[0.0] if name == "shift" else [start.value] if start and start.value is not None else [],
        ),
        series=[estimate_series(places, [e for _, e in known]).model_copy(update={"kind": "points"})],
    )


def _methods(results: Results) -> dict[str, str]:
    if (monitoring := results.detail(Monitoring)) is None or not monitoring.compared:
        return {}
    return {
        "Monitoring": "The baseline is the first period or extract with 20 events. The latest values raise an alert "
        "when they differ from it at the 99% level and by enough to matter: AUC down 0.03; O/E ratio worse and outside "
        "0.8 to 1.25; slope worse and outside 0.7 to 1.3; share flagged changed by a quarter; missing inputs up 5 "
        "points; or an input's standardised mean difference of 0.25, clearly above 0.1. AUC and calibration use only "
        "patients whose whole outcome window ended before the data did. Without a column of dates, outcomes are taken "
        "as recorded. Extracts are compared as if they shared no patient; overlap makes alerts rarer."
    }


SECTION = SectionPlan("monitoring", 8, "Monitoring", (), _monitoring, _methods)
