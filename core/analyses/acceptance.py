"""The evidence against each acceptance criterion, at the leading horizon and threshold."""

from dataclasses import dataclass

from ...validation.estimate import Estimate, not_estimable
from ..results import Results
from ..run import Run
from ..study.criteria import Criterion, Verdict
from .analysis import Analysis
from .subgroups import Subgroups


@dataclass(frozen=True)
class Judgement:
    criterion: Criterion
    group: str | None
    estimate: Estimate
    verdict: Verdict


@dataclass(frozen=True)
class Acceptance:
    judgements: list[Judgement]


def _acceptance(run: Run, results: Results) -> Acceptance | None:
    subgroups = results.detail(Subgroups)
    groups = [
        grouping.name(level) for grouping in (subgroups.groupings if subgroups else []) for level in grouping.levels
    ]
    judgements = []
    for criterion in run.study.criteria:
        for group in groups if criterion.scope == "subgroups" else [None]:
            where = (criterion.metric, run.candidates[0].name, run.horizons[0], group)
            estimate = results.get(*where) or results.get(*where, run.thresholds[0])
            estimate = estimate or not_estimable("This measure does not apply to the study.")
            judgements.append(Judgement(criterion, group, estimate, criterion.judge(estimate)))
        if criterion.scope == "subgroups" and not groups:
            judgements.append(Judgement(criterion, None, not_estimable("No subgroup was chosen."), "inconclusive"))
    return Acceptance(judgements) if judgements else None


ANALYSIS = Analysis("acceptance", 90, "Applying the criteria", _acceptance)
