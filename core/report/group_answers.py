"""Who is served worse? Groups are judged on calibration and net benefit, never on gaps in rates."""

import math

from ..analyses.subgroups import Grouping, Subgroups
from ..results import Results
from .wording import group_name, listed, number, side


def served_worse(results: Results) -> tuple[str, str]:
    """The answer and its evidence, at the leading horizon and threshold."""
    subgroups, model, horizon = results.detail(Subgroups), results.models[0], results.horizons[0]
    if subgroups is None:
        return "No subgroups were chosen.", ""
    names = [grouping.name(level) for grouping in subgroups.groupings for level in grouping.levels]
    metric, label = ("oe_ratio", "Observed/expected") if horizon in model.risk_at else ("auc", "AUC")
    values = [
        e.value for name in names if (e := results.get(metric, model.name, horizon, name)) and e.value is not None
    ]
    evidence = f"{label} from {number(min(values))} to {number(max(values))} in {len(values)} groups" if values else ""
    if len(values) < len(names):
        evidence += f"{'; ' if values else ''}{len(names) - len(values)} could not be judged"
    if horizon not in model.risk_at:
        return "A ranking alone cannot show this.", evidence
    miscalibrated = [name for grouping in subgroups.groupings for name in _miscalibrated(results, grouping)]
    gains = {name: results.get("net_benefit_gain", model.name, horizon, name, results.thresholds[0]) for name in names}
    harmed = [name for name, gain in gains.items() if side(gain, 0) < 0]
    parts = [
        f"{finding} for {listed([group_name(results, name) for name in groups], 3)}."
        for finding, groups in (("Its risks are further off", miscalibrated), ("It does worse than no model", harmed))
        if groups
    ]
    return " ".join(parts) or "Inconclusive: no group is shown to be.", evidence


def _miscalibrated(results: Results, grouping: Grouping) -> list[str]:
    """Where a group's O/E differs from the reference's, whichever of the two is clearly off and further from 1."""
    model, horizon = results.models[0].name, results.horizons[0]
    ratios = {level: results.get("oe_ratio", model, horizon, grouping.name(level)) for level in grouping.levels}

    def error(level: str) -> float:
        return abs(math.log(getattr(ratios[level], "value", None) or 1e-9))

    differing = [
        lv for lv in grouping.levels if side(results.get("oe_ratio_gap", model, horizon, grouping.name(lv)), 0)
    ]
    worse = dict.fromkeys(max(level, grouping.reference, key=error) for level in differing)
    return [grouping.name(level) for level in worse if side(ratios[level], 1)]
