"""The evidence against each acceptance criterion."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ....data.durations import Duration
from ....validation.estimate import Estimate, not_estimable
from ....validation.measures.decisions import Classification
from ...results import Results
from ...run import Run
from ...study.criteria import Criterion, Verdict
from ..analysis import Analysis
from ..groups.subgroups import Subgroups
from ..measures.tiers import Tiers


@dataclass(frozen=True)
class Judgement:
    """`threshold` is None where the measure has none."""

    criterion: Criterion
    group: str | None
    estimate: Estimate
    verdict: Verdict
    horizon: float | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class Acceptance:
    judgements: list[Judgement]

    def tally(self) -> dict[str, int]:
        counts = Counter(judgement.verdict for judgement in self.judgements)
        return {verdict: counts[verdict] for verdict in ("met", "not met", "inconclusive") if counts[verdict]}


@dataclass(frozen=True)
class CriteriaLock:
    """The criteria in force on the day when the store first held results for this model, outcome and cohort."""

    date: str
    criteria: list[str]
    changed: bool


def _acceptance(run: Run, results: Results) -> Acceptance | None:
    judgements = [found for criterion in run.study.criteria for found in _judge(criterion, results)]
    return Acceptance(judgements) if judgements else None


def _judge(criterion: Criterion, results: Results) -> Iterator[Judgement]:
    """What the study did not measure is inconclusive, never met."""
    horizons, levels = _horizons(criterion, results), _flagging_levels(results)
    groups: list[str | None] = _groups(criterion, results) if criterion.scope == "subgroups" else [None]
    threshold = next(iter(levels), None) if criterion.threshold is None else criterion.threshold
    if reason := _unmeasured(criterion, results, horizons, groups):
        yield Judgement(criterion, None, not_estimable(reason), "inconclusive")
        return
    is_chosen = bool(results.study.thresholds or _is_score(results))
    for group in groups:
        where = (criterion.metric, results.models[0].name, horizons[0], group)
        flagged = None if threshold is None else results.get(*where, threshold)
        estimate = flagged or results.get(*where) or not_estimable("This measure does not apply to the study.")
        if flagged and not is_chosen:
            estimate = not_estimable("Choose a threshold: one taken from the data cannot settle a criterion.")
        at = threshold if flagged and is_chosen else None
        yield Judgement(criterion, group, estimate, criterion.judge(estimate), horizons[0], at)


def _is_score(results: Results) -> bool:
    return not results.models[0].risk_at


def _flagging_levels(results: Results) -> list[float]:
    """The thresholds or, for a score, its cut-offs from the highest tier down. The first leads."""
    if not _is_score(results):
        return results.thresholds
    tiers = results.detail(Tiers)
    return [*tiers.cutoffs[::-1]] if tiers else []


def _unmeasured(
    criterion: Criterion, results: Results, horizons: list[float | None], groups: list[str | None]
) -> str | None:
    levels, is_score = _flagging_levels(results), _is_score(results)
    if not horizons:
        return f"The study has no horizon of {criterion.horizon}."
    if is_score and criterion.metric.removesuffix("_gap") in Classification.metrics:
        if not levels:
            return "A score flags no one until it has a cut-off. Give one."
        if criterion.scope == "subgroups":
            return "A score's rates of flagging are given for all patients together, not by subgroup."
    if criterion.threshold is not None and criterion.threshold not in levels:
        return f"The study has no {'cut-off' if is_score else 'threshold'} of {criterion.threshold:g}."
    if not groups:
        return f"The study has no subgroup {criterion.group}." if criterion.group else "No subgroup was chosen."
    return None


def _horizons(criterion: Criterion, results: Results) -> list[float | None]:
    if criterion.horizon is None:
        return results.horizons
    wanted = Duration.parse(criterion.horizon, results.study.time_unit or "days")
    return [time for time in results.horizons if time is not None and results.study.duration(time).matches(wanted)]


def _groups(criterion: Criterion, results: Results) -> list[str | None]:
    subgroups = results.detail(Subgroups)
    return [
        grouping.name(level)
        for grouping in (subgroups.groupings if subgroups else [])
        for level in grouping.levels
        if criterion.group in (None, grouping.column, grouping.name(level))
        and not (criterion.metric.endswith("_gap") and level == grouping.reference)
    ]


ANALYSIS = Analysis("acceptance", 90, "Applying the criteria", _acceptance)
