"""Numbers and phrases as every section prints them."""

import math
from collections.abc import Iterable

from ....validation.estimate import Estimate
from ...metrics import METRICS, Style
from ...privacy import SUPPRESSED, Count
from ...results import Results

NOT_APPLICABLE = "–"


def number(value: float, style: Style = "number", *, signed: bool = False) -> str:
    """Small values get more places, so that a rare event's risk does not print as zero."""
    scaled, places = {"count": (value, 0), "percent": (100 * value, 1), "number": (value, 2), "fine": (value, 3)}[style]
    if style in ("percent", "fine") and 0 < abs(scaled) < 10.0**-places * (5 if style == "percent" else 1):
        places += 1 if abs(scaled) >= 10.0 ** -(places + 1) else 2
    text = f"{abs(scaled):,.{places}f}" if abs(scaled) < 1e9 else f"{abs(scaled):.2g}"
    sign = "" if not round(scaled, places) else "−" if scaled < 0 else "+" if signed else ""
    return f"{sign}{text}{'%' if style == 'percent' else ''}"


def plain(value: float) -> str:
    """Three significant digits, without an exponent."""
    places = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    text = f"{value:,.{min(places, 8)}f}"
    return (text.rstrip("0").rstrip(".") if "." in text else text).replace("-", "−")


def percent(share: float) -> str:
    """A threshold or a share, as briefly as it can be put."""
    return f"{plain(100 * share)}%"


def with_limits(estimate: Estimate | None, style: Style = "number", *, signed: bool = False, gap: str = " ") -> str:
    """'0.71 (0.66 to 0.76)', or why not. `gap` stands between the value and its limits."""
    if estimate is None:
        return NOT_APPLICABLE
    if estimate.value is None:
        return "suppressed" if estimate == SUPPRESSED else "not estimable"
    value = number(estimate.value, style, signed=signed)
    if estimate.lower is None or estimate.upper is None:
        return value
    return f"{value}{gap}({number(estimate.lower, style)} to {number(estimate.upper, style)})"


def shown(metric: str, estimate: Estimate | None, *, signed: bool = False, gap: str = " ") -> str:
    return with_limits(estimate, METRICS[metric].style, signed=signed, gap=gap)


def with_share(count: Count, total: Count) -> str:
    return f"{count} ({number(count.exact / total.exact, 'percent')})" if count.exact and total.exact else str(count)


def lies_within(estimate: Estimate | None, low: float, high: float) -> bool:
    """Whether it has limits, and both are in that range."""
    return side(estimate, low) == 1 and side(estimate, high) == -1


def side(estimate: Estimate | None, ideal: float) -> int:
    """1 or -1 when the limits lie wholly above or below the ideal, else 0."""
    if estimate is None or estimate.lower is None or estimate.upper is None:
        return 0
    return 1 if estimate.lower > ideal else -1 if estimate.upper < ideal else 0


def within(results: Results, horizon: float | None) -> str:
    """' within 5 years', or nothing for a binary outcome."""
    return "" if horizon is None else f" within {results.study.duration(horizon)}"


def at_horizon(results: Results, horizon: float | None) -> str:
    return "" if horizon is None else f" at {results.study.duration(horizon)}"


def event_name(results: Results) -> str:
    study = results.study
    coded = f" recorded as {study.event_value}" if study.event_value and study.outcome_column() == study.event else ""
    return study.outcome_label or f"{study.outcome_column().replace('_', ' ')}{coded}"


def model_name(results: Results, name: str | None = None) -> str:
    """What a reader should call that model, or the one under review: its title, unless another has the same."""
    titles = {model.name: model.title or model.name.replace("_", " ") for model in results.models}
    name = name or results.models[0].name
    return titles[name] if [*titles.values()].count(titles.get(name, "")) == 1 else name


def unit_of_analysis(results: Results) -> str:
    """What the study's counts are of."""
    return "rows" if results.study.repeated_rows == "all" else "patients"


def measure_label(results: Results, metric: str) -> str:
    return unit_of_analysis(results).capitalize() if metric == "n" else METRICS[metric].label


def counted(count: int, noun: str) -> str:
    """'1 warning', '2 warnings'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def group_name(results: Results, group: str) -> str:
    """'sex=F' as 'Sex: F'."""
    columns = [column for column in results.study.groupings() if group.startswith(f"{column}=")]
    column = max(columns, key=len, default=group.partition("=")[0])
    return f"{results.label(column)}: {group[len(column) + 1 :].replace('_', ' ')}"


def listed(items: list[str], most: int = 6) -> str:
    """'a, b and c'."""
    items = items if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def meanings(metrics: Iterable[str]) -> str:
    """A table's note that explains each of its measures. Counts need no explaining."""
    found = (METRICS[metric] for metric in dict.fromkeys(metrics) if METRICS[metric].style != "count")
    return " ".join(f"{metric.label}: {metric.meaning[0].lower()}{metric.meaning[1:]}" for metric in found)


def table_note(metrics: Iterable[str], estimates: list[Estimate | None]) -> str:
    return f"{meanings(metrics)} {reasons(estimates)}".strip()


def reasons(estimates: list[Estimate | None]) -> str:
    """A table's note on why values or limits are absent."""
    return " ".join(dict.fromkeys(estimate.reason for estimate in estimates if estimate and estimate.reason))
