"""The evidence against each acceptance criterion."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ....data.durations import Duration
from ....validation.estimate import Estimate, not_estimable
from ...results import Results
from ...run import Run
from ...study.criteria import Criterion, Verdict
from ..analysis import Analysis
from ..groups.subgroups import Subgroups

_RANKING = ("auc", "c_harrell", "c_uno")
_SEPARATED = "No limits: with no pair ranked the other way, the usual ones would claim certainty."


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

    def unmeasured(reason: str) -> Judgement:
        return Judgement(criterion, None, not_estimable(reason), "inconclusive")

    horizons, threshold = _horizons(criterion, results), criterion.threshold or results.thresholds[0]
    groups = _groups(criterion, results) if criterion.scope == "subgroups" else [None]
    if not horizons:
        yield unmeasured(f"The study has no horizon of {criterion.horizon}.")
    elif threshold not in results.thresholds:
        yield unmeasured(f"The study has no threshold of {threshold:g}.")
    elif not groups:
        yield unmeasured(
            f"The study has no subgroup {criterion.group}." if criterion.group else "No subgroup was chosen."
        )
    else:
        for group in groups:
            where = (criterion.metric, results.models[0].name, horizons[0], group)
            flagged = results.get(*where, threshold)
            estimate = flagged or results.get(*where) or not_estimable("This measure does not apply to the study.")
            if flagged and not results.study.thresholds:
                estimate = not_estimable("Choose a threshold: one taken from the data cannot settle a criterion.")
            if criterion.metric in _RANKING and estimate.value in (0, 1):
                estimate = Estimate(estimate.value, reason=_SEPARATED)
            at = threshold if flagged and results.study.thresholds else None
            yield Judgement(criterion, group, estimate, criterion.judge(estimate), horizons[0], at)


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
