"""Who is served worse? Groups are judged on calibration and net benefit, never on gaps in rates."""

from collections.abc import Sequence

from ...analyses.groups.subgroups import Subgroups
from ...results import Results
from ..parts.wording import counted, group_name, listed, number

_INCONCLUSIVE = "Inconclusive: none is shown to be, but that does not prove that all are served alike."


def served_worse(results: Results) -> tuple[str, str]:
    """The answer and its evidence, at the leading horizon and threshold."""
    subgroups, model, horizon = results.detail(Subgroups), results.models[0], results.horizons[0]
    if subgroups is None:
        return "Not examined: no subgroups were chosen.", ""
    evidence, found = _evidence(results, subgroups), subgroups.disparities
    if horizon not in model.risk_at:
        return "Cannot be judged: it gives a score, not a risk.", evidence
    findings = (
        ("Its risks are too low", found.too_low),
        ("Its risks are too high", found.too_high),
        ("Acting on it does worse than no model", found.harmed),
    )
    parts = [
        f"{finding} in the {'groups' if groups[1:] else 'group'} {_quoted(results, groups)}."
        for finding, groups in findings
        if groups
    ]
    if parts:
        named = {*found.too_low, *found.too_high, *found.harmed}
        return " ".join([f"{counted(len(named), 'group')}.", *parts]), evidence
    if found.judged:
        return _INCONCLUSIVE, evidence
    if all(len(grouping.levels) < 2 for grouping in subgroups.groupings):
        return "Cannot be judged: every patient is in the same group.", evidence
    if any(grouping.too_few for grouping in subgroups.groupings):
        return "Too few events to judge.", evidence
    return "Cannot be shown: the groups' results have no limits.", evidence


def _quoted(results: Results, groups: Sequence[str]) -> str:
    return listed([f"“{group_name(results, name)}”" for name in groups], 3)


def _evidence(results: Results, subgroups: Subgroups) -> str:
    model, horizon = results.models[0], results.horizons[0]
    metric, label = ("oe_ratio", "O/E ratio") if horizon in model.risk_at else ("auc", "AUC")
    names = [g.name(level) for g in subgroups.groupings for level in g.levels if level not in g.too_few]
    estimates = [results.get(metric, model.name, horizon, name) for name in names]
    values = [estimate.value for estimate in estimates if estimate and estimate.value is not None]
    few = sum(len(grouping.too_few) for grouping in subgroups.groupings)
    parts = (
        (f"{label} from {number(min(values))} to {number(max(values))} in {len(values)} groups" if values[1:] else ""),
        (f"{few} {'group has' if few == 1 else 'groups have'} too few events to judge" if few else ""),
        (f"{len(names) - len(values)} suppressed or not estimable" if len(values) < len(names) else ""),
    )
    return "; ".join(filter(None, parts))
