"""Charts that more than one section draws."""

from collections.abc import Iterator, Sequence
from typing import Literal

from ....validation.estimate import Estimate
from ...results import Curve, Results
from ..document import Axis, Chart, Figure, Series
from .wording import at_horizon, model_name

FEWEST_JOINED = 8


def series_of(
    curve: Curve,
    label: str | None,
    colour: int | None = 0,
    *,
    kind: Literal["line", "step", "points", "bars"] = "line",
    limits: bool = True,
) -> Series:
    lower, upper = (curve.lower, curve.upper) if limits else ([], [])
    return Series(kind=kind, label=label, x=[*curve.x], y=curve.y, lower=lower, upper=upper, colour=colour)


def model_series(results: Results, name: str, horizon: float | None) -> list[Series]:
    """That curve for each model that has it. Only the model under review gets a band."""
    curves = [results.curve(name, model.name, horizon) for model in results.models]
    return [
        series_of(curve, model_name(results, curve.model), place, limits=place == 0)
        for place, curve in enumerate(curves)
        if curve
    ]


def interval_series(estimates: Sequence[Estimate | None], label: str | None = None, colour: int = 0) -> Series:
    """One point with its limits on each row of a chart."""
    x, lower, upper = ([getattr(e, part, None) for e in estimates] for part in ("value", "lower", "upper"))
    return Series(kind="points", label=label, x=x, y=[*range(len(x))], lower=lower, upper=upper, colour=colour)


def estimate_series(
    x: Sequence[float | None], estimates: Sequence[Estimate], label: str | None = None, colour: int = 0
) -> Series:
    """A line through estimates, with their limits as a band."""
    y, lower, upper = ([getattr(e, part) for e in estimates] for part in ("value", "lower", "upper"))
    return Series(label=label, x=[*x], y=y, lower=lower, upper=upper, colour=colour)


def time_axis(results: Results) -> Axis:
    end = max(results.study.horizon_times())
    return Axis(label=f"Time ({results.study.time_unit})", range=(0, end * 1.02))


def against_ideal(title: str, series: list[Series]) -> Chart:
    """Observed against predicted risk, with the diagonal."""
    end = min(1.0, 1.12 * max(value or 0 for line in series for value in (*line.x, *line.y))) or 1.0
    x, y = (Axis(label=label, range=(0, end), percent=True) for label in ("Predicted risk", "Observed risk"))
    return Chart(title=title, x=x, y=y, series=[Series(label="Ideal", x=[0, 1], y=[0, 1], colour=None), *series])


def in_pairs(charts: Sequence[Chart], caption: str, *, compact: bool = False) -> Iterator[Figure]:
    """Two to a figure."""
    for start in range(0, len(charts), 2):
        yield Figure(charts=[*charts[start : start + 2]], caption=caption, compact=compact)


def skipped_points(results: Results) -> str:
    """For the caption of an ROC or decision curve."""
    return " The curve steps over points that would reveal a small count." * (results.study.min_cell > 1)


def calibration_chart(results: Results, horizon: float | None) -> Chart | None:
    reviewed = results.models[0]
    series = model_series(results, "calibration_curve", horizon)
    if horizon in reviewed.risk_at and (grouped := results.curve("grouped_risk", reviewed.name, horizon)):
        series.append(series_of(grouped, "Groups of patients", kind="points"))
    return against_ideal(f"Calibration{at_horizon(results, horizon)}", series) if series else None


def decision_chart(results: Results, horizon: float | None) -> Chart | None:
    series, observed = model_series(results, "decision_curve", horizon), results.get("observed_risk", None, horizon)
    if not series or observed is None or not (risk := observed.value):
        return None
    # A straight line between points far apart would pass above the bowed line of flagging everyone.
    series = [line.model_copy(update={"kind": "points"}) if len(line.x) < FEWEST_JOINED else line for line in series]
    end = max(threshold or 0.0 for line in series for threshold in line.x)
    end = min(1.04 * end, max(end, 0.99))
    grid = [round(end * step / 50, 5) for step in range(51)]
    everyone: list[float | None] = [round(risk - (1 - risk) * t / (1 - t), 5) for t in grid]
    return Chart(
        title=f"Decision curve{at_horizon(results, horizon)}",
        x=Axis(label="Risk at which a patient is flagged", range=(0, end), percent=True, rules=results.thresholds[:1]),
        y=Axis(label="Net benefit", range=(-0.15 * risk, 1.1 * risk)),
        series=[
            Series(label="Flag everyone", x=[*grid], y=everyone, colour=None),
            Series(label="Flag no one", x=[0, 1], y=[0, 0], colour=None),
            *series,
        ],
    )
