"""A model's measures over periods or extracts, and the rules by which a change raises an alert."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ...validation.estimate import Estimate, Z, not_estimable
from ..metrics import METRICS, Metric
from ..report.parts.wording import with_limits
from .case_mix import Profile, largest_shift

# The 99% level, because six measures are looked at again and again.
ALERT_Z = 2.576
ENOUGH_EVENTS, ENOUGH_PATIENTS = 20, 100
OUTCOME_MEASURES = ("auc", "oe_ratio", "calibration_slope")
WATCHED = {name: METRICS[name] for name in (*OUTCOME_MEASURES, "flag_rate")} | {
    "missing": Metric("Missing an input", "percent", "The share of patients who lack at least one model input."),
    "shift": Metric("Case-mix shift", "number", "The largest standardised difference of an input from the baseline."),
}

# Whether a move from the baseline's value to a later one is large enough to matter.
_MATTERS: dict[str, Callable[[float, float], bool]] = {
    "auc": lambda before, now: before - now >= 0.03,
    "oe_ratio": lambda before, now: not 0.8 <= now <= 1.25 and _worse(math.log(before), math.log(now)),
    "calibration_slope": lambda before, now: not 0.7 <= now <= 1.3 and _worse(before - 1, now - 1),
    "flag_rate": lambda before, now: abs(now - before) >= 0.25 * before,
    "missing": lambda before, now: now - before >= 0.05,
}
_NOTABLE_SHIFT, _NEGLIGIBLE_SHIFT = 0.25, 0.1


@dataclass(frozen=True)
class Point:
    """One period or extract. `solid` lists the measures that rest on enough patients or events to stand alone.

    A suppressed share has no value, but limits wide enough for every count that it could hide.
    """

    label: str
    patients: str
    measures: dict[str, Estimate]
    solid: list[str]
    note: str = ""
    shifted: str | None = None


@dataclass(frozen=True)
class Monitoring:
    """`whole` and `profile` describe this extract, for later ones to be compared with."""

    whole: Point
    profile: Profile
    periods: list[Point] = field(default_factory=list)
    extracts: list[Point] = field(default_factory=list)
    matured_by: str | None = None
    compared: bool = False
    alerts: list[str] = field(default_factory=list)


def baseline(points: list[Point]) -> int:
    """The place of the first point with enough events, else of the first with enough patients."""
    ranks = [("auc" not in point.solid, "missing" not in point.solid) for point in points]
    return ranks.index(min(ranks))


def nothing_to_compare(monitoring: Monitoring) -> str | None:
    """Why no alert could have been raised, if no period or extract follows the baseline."""
    trends = [points for points in (monitoring.periods, monitoring.extracts) if len(points) > 1]
    if not trends:
        return "all patients fall in one period"
    if all(baseline(points) == len(points) - 1 for points in trends):
        return f"only the latest {'extract' if monitoring.extracts else 'period'} is large enough to be the baseline"
    return None


def with_shifts(points: list[Point], profiles: list[Profile]) -> list[Point]:
    first = baseline(points)
    shifts = [largest_shift(profiles[first], profile) for profile in profiles]
    shifts[first] = None, not_estimable("Shifts are measured from the baseline.")
    return [
        replace(point, measures=point.measures | {"shift": shift}, shifted=name)
        for point, (name, shift) in zip(points, shifts, strict=True)
    ]


def with_history(latest: Monitoring, extracts: list[Monitoring]) -> Monitoring:
    if len(extracts) < 2:
        return latest
    points = with_shifts([found.whole for found in extracts], [found.profile for found in extracts])
    return replace(latest, extracts=points, compared=True, alerts=[*alerts(latest.periods), *alerts(points)])


def alerts(points: list[Point]) -> list[str]:
    """Each measure's latest solid value, and any after it, against the baseline. A thin last period hides nothing."""
    if len(points) < 2:
        return []
    first, raised = baseline(points), []
    for name in WATCHED:
        later = [point for point in points[first + 1 :] if name in point.measures]
        start = max((place for place, point in enumerate(later) if name in point.solid), default=0)
        moved = [point for point in later[start:] if _moved(name, points[first], point)]
        raised += [_sentence(name, points[first], point) for point in moved[-1:]]
    return raised


def _worse(before: float, now: float) -> bool:
    """For distances from the ideal: further away, or now on its other side."""
    return abs(now) > abs(before) or before * now < 0


def _located(estimate: Estimate | None, scale: Callable[[float], float]) -> tuple[float, float] | None:
    """The value, and a standard error on that scale read from the limits."""
    if (
        estimate is None
        or estimate.lower is None
        or estimate.upper is None
        or (scale is math.log and estimate.lower <= 0)
    ):
        return None
    value = (estimate.lower + estimate.upper) / 2 if estimate.value is None else estimate.value
    return value, (scale(estimate.upper) - scale(estimate.lower)) / (2 * Z)


def _moved(name: str, first: Point, point: Point) -> bool:
    scale = math.log if name == "oe_ratio" else float
    before, now = (_located(found.measures.get(name), scale) for found in (first, point))
    if name == "shift":
        return now is not None and now[0] >= _NOTABLE_SHIFT and now[0] - ALERT_Z * now[1] > _NEGLIGIBLE_SHIFT
    if before is None or now is None:
        return False
    beyond_chance = abs(scale(now[0]) - scale(before[0])) > ALERT_Z * math.hypot(before[1], now[1])
    return beyond_chance and _MATTERS[name](before[0], now[0])


def _sentence(name: str, first: Point, point: Point) -> str:
    style = WATCHED[name].style
    now = printed(point.measures[name], name)
    if name == "shift":
        return f"The patients in {point.label} differ from those in {first.label}, most in {point.shifted}: SMD {now}."
    subject = {"flag_rate": "The share flagged", "missing": "The share missing an input"}.get(name, WATCHED[name].label)
    before = first.measures[name]
    was = printed(before, name) if before.value is None else with_limits(Estimate(before.value), style)
    return f"{subject} went from {was} in {first.label} to {now} in {point.label}."


def printed(estimate: Estimate | None, name: str, gap: str = " ") -> str:
    style = WATCHED[name].style
    if estimate and estimate.value is None and estimate.upper is not None:
        return f"under {with_limits(Estimate(estimate.upper), style)}"
    return with_limits(estimate, style, gap=gap)
