"""Charts that more than one section draws."""

from collections.abc import Sequence
from typing import Literal

from ...validation.estimate import Estimate
from ..results import Curve, Results
from .document import Axis, Chart, Series
from .wording import at_horizon

MOST_ROWS = 32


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
    return [series_of(curve, curve.model, place, limits=place == 0) for place, curve in enumerate(curves) if curve]


def interval_series(estimates: Sequence[Estimate | None], label: str | None = None, colour: int = 0) -> Series:
    """One point with its limits on each row of a chart."""
    x, lower, upper = ([getattr(e, part, None) for e in estimates] for part in ("value", "lower", "upper"))
    return Series(kind="points", label=label, x=x, y=[*range(len(x))], lower=lower, upper=upper, colour=colour)


def time_axis(results: Results) -> Axis:
    end = max(results.study.horizon_times())
    return Axis(label=f"Time ({results.study.time_unit})", range=(0, end * 1.02))


def calibration_chart(results: Results, horizon: float | None) -> Chart | None:
    reviewed = results.models[0]
    series = model_series(results, "calibration_curve", horizon)
    if horizon in reviewed.risk_at and (grouped := results.curve("grouped_risk", reviewed.name, horizon)):
        series.append(series_of(grouped, "Groups of patients", kind="points"))
    if not series:
        return None
    end = min(1.0, 1.12 * max(value or 0 for line in series for value in (*line.x, *line.y))) or 1.0
    return Chart(
        title=f"Calibration{at_horizon(results, horizon)}",
        x=Axis(label="Predicted risk", range=(0, end), percent=True),
        y=Axis(label="Observed risk", range=(0, end), percent=True),
        series=[Series(label="Ideal", x=[0, 1], y=[0, 1], colour=None), *series],
    )


def decision_chart(results: Results, horizon: float | None) -> Chart | None:
    series, observed = model_series(results, "decision_curve", horizon), results.get("observed_risk", None, horizon)
    if not series or observed is None or not (risk := observed.value):
        return None
    grid = [threshold or 0.0 for threshold in series[0].x]
    everyone: list[float | None] = [round(risk - (1 - risk) * t / (1 - t), 5) for t in grid]
    return Chart(
        title=f"Decision curve{at_horizon(results, horizon)}",
        x=Axis(
            label="Risk at which a patient is flagged", range=(0, grid[-1]), percent=True, rules=results.thresholds[:1]
        ),
        y=Axis(label="Net benefit", range=(-0.15 * risk, 1.1 * risk)),
        series=[
            Series(label="Flag everyone", x=[*grid], y=everyone, colour=None),
            Series(label="Flag no one", x=[0, 1], y=[0, 0], colour=None),
            *series,
        ],
    )
