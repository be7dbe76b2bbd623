"""An explanation's aggregates as sentences, charts and tables."""

from collections.abc import Iterator

import numpy as np

from ...data.durations import Duration
from ...models.explanation.explain import Method
from ...validation.arrays import Floats
from ..report.document import Axis, Block, Chart, Figure, Paragraph, Series, Table
from ..report.parts.wording import listed, plain
from .summary import Dependence, ExplanationSummary

MOST_LINES, MOST_LISTED = 6, 20
# A change in an input's share of all importance that is worth a sentence.
NOTABLE_SHIFT = 0.05

METHODS: dict[Method, str] = {
    "structure": "They are exact, and were computed from the model's own structure.",
    "library": "They are exact, and were computed by the shap library over every coalition of inputs.",
    "enumeration": "They are exact, and were computed over every coalition of inputs.",
    "sampling": "They were estimated from random orders of the inputs, each paired with its reverse.",
}


def unit_of(scale: str) -> tuple[float, str]:
    """What to multiply a contribution by for a reader, and what it is then measured in."""
    return (1.0, "score points") if scale == "score" else (100.0, "percentage points")


def _moment(summary: ExplanationSummary, place: int) -> str:
    time, unit = summary.times[place], summary.time_unit
    return "" if time is None or unit is None else f" at {Duration(float(f'{time:.4g}'), unit)}"


def leading_sentence(summary: ExplanationSummary) -> str:
    factor, unit = unit_of(summary.scale)
    subject = "score" if summary.scale == "score" else "predicted risk"
    if not (size := summary.importance[0][summary.lead]):
        return f"No input changes the {subject}{_moment(summary, summary.lead)} for these patients."
    following = [
        label for label, row in zip(summary.labels[1:3], summary.importance[1:3], strict=True) if row[summary.lead]
    ]
    return (
        f"{summary.labels[0]} moves the {subject}{_moment(summary, summary.lead)} most, by {plain(factor * size)} "
        f"{unit} on average{f', followed by {listed(following)}' if following else ''}."
    )


def _shares(summary: ExplanationSummary) -> tuple[list[int], Floats]:
    """The times at which any input matters, and each input's share of all importance then."""
    importance = np.array(summary.importance)
    places = np.flatnonzero(importance.sum(axis=0) > 0)
    return places.tolist(), importance[:, places] / importance[:, places].sum(axis=0)


def timing_sentence(summary: ExplanationSummary) -> str:
    """Shares are compared, because every contribution grows as the risk does."""
    places, shares = _shares(summary)
    if len(places) < 2:
        return ""
    third = max(len(places) // 3, 1)
    early, late = shares[:, :third].mean(axis=1), shares[:, -third:].mean(axis=1)
    first, last = summary.labels[early.argmax()], summary.labels[late.argmax()]
    until, since = (_moment(summary, places[at]).removeprefix(" at ") for at in (third - 1, -third))
    leaders = (
        f"{first} matters most both early (up to {until}) and late (from {since})."
        if first == last
        else f"{first} matters most early (up to {until}), and {last} late (from {since})."
    )
    shifts = [
        f"{when}: {listed(names, 4)}."
        for when, change in (("More important early", early - late), ("More important late", late - early))
        if (names := [summary.labels[at] for at in np.argsort(-change) if change[at] >= NOTABLE_SHIFT])
    ]
    return " ".join([leaders, *(shifts or ["The balance between the inputs changes little over time."])])


def headline(summary: ExplanationSummary) -> str:
    return f"{leading_sentence(summary)} {timing_sentence(summary)}".strip()


def overall_blocks(summary: ExplanationSummary) -> Iterator[Block]:
    yield Paragraph(text=headline(summary), style="answer")
    factor, unit = unit_of(summary.scale)
    labels, sizes = summary.labels[:MOST_LISTED], [factor * row[summary.lead] for row in summary.importance]
    bars = Chart(
        title=f"Importance{_moment(summary, summary.lead)}",
        x=Axis(label=f"Mean size of contribution ({unit})"),
        y=Axis(names=labels),
        series=[Series(kind="bars", x=[*sizes[:MOST_LISTED]], y=[*range(len(labels))])],
    )
    error = summary.largest_error
    yield Figure(
        charts=[bars],
        caption="How far each input moves a patient's prediction from the average, up or down."
        + ("" if error is None else f" Sampled: no standard error exceeds {plain(factor * error)} {unit}."),
    )
    places, shares = _shares(summary)
    if len(places) > 1:
        sizes = factor * np.array(summary.importance)[:, places]
        charts = [
            _over_time(summary, places, "Importance over time", Axis(label=unit.capitalize()), sizes),
            _over_time(
                summary, places, "Share of all importance", Axis(percent=True, range=(0, 1.1 * shares.max())), shares
            ),
        ]
        caption = "Contributions grow as risk builds up; shares show which inputs lead when."
        yield Figure(charts=charts, caption=caption, compact=True)


def _over_time(summary: ExplanationSummary, places: list[int], title: str, y: Axis, values: Floats) -> Chart:
    lines = [
        Series(label=label, x=[summary.times[place] for place in places], y=row.round(4).tolist(), colour=colour)
        for colour, (label, row) in enumerate(zip(summary.labels[:MOST_LINES], values, strict=False))
    ]
    return Chart(title=title, x=Axis(label=f"Time ({summary.time_unit})"), y=y, series=lines)


def dependence_blocks(summary: ExplanationSummary, most: int = 3) -> Iterator[Block]:
    charts = [_dependence_chart(curve, *unit_of(summary.scale)) for curve in summary.dependences[:most]]
    for start in range(0, len(charts), 3):
        caption = (
            f"The mean contribution{_moment(summary, summary.lead)} in groups of patients with similar values. "
            "Above zero, the input raises the prediction."
        )
        yield Figure(charts=charts[start : start + 3], caption=caption, compact=True)


def _dependence_chart(curve: Dependence, factor: float, unit: str) -> Chart:
    y: list[float | None] = [factor * value for value in curve.contributions]
    x: list[float | None] = [*range(len(y))] if curve.levels else [*curve.values]
    return Chart(
        title=curve.label,
        x=Axis(names=[level.replace("_", " ") for level in curve.levels]),
        y=Axis(label=unit.capitalize(), rules=[0]),
        series=[Series(kind="points", x=x, y=y), *([] if curve.levels else [Series(x=x, y=y)])],
    )


def group_blocks(summary: ExplanationSummary, most: int = 8) -> Iterator[Block]:
    factor, unit = unit_of(summary.scale)
    for column, groups in summary.groups.items():
        rows = [
            [label, plain(factor * summary.importance[place][summary.lead])]
            + [plain(factor * group.importance[place]) if group.importance else "suppressed" for group in groups]
            for place, label in enumerate(summary.labels[:most])
        ]
        if groups:
            yield Table(
                caption=f"Importance{_moment(summary, summary.lead)} by {column} ({unit})",
                columns=["Input", "Everyone", *(group.level.replace("_", " ") for group in groups)],
                rows=rows,
            )


def method_text(summary: ExplanationSummary) -> str:
    name = "SurvSHAP(t) values (Krzyziński et al. 2023)" if len(summary.times) > 1 else "SHAP values"
    return (
        f"Contributions are interventional {name} of the {'score' if summary.scale == 'score' else 'risk'}, for "
        f"{summary.rows:,} rows drawn at random, against a background of {summary.background_rows:,} that are "
        "spread evenly from the lowest predictions to the highest. A category counts as one input. "
        f"{METHODS[summary.method]} They describe the model, not what causes the event "
        "or what treatment would change."
    )
