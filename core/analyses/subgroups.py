"""The model under review in each subgroup, with censoring estimated within it, and gaps from the largest group."""

from dataclasses import dataclass

from ...validation.contrasts import gap
from ...validation.estimate import Key
from ...validation.evaluation import Evaluation
from ..results import Results
from ..run import Group, Run
from .analysis import Analysis
from .publishing import FROM_EVENT_COUNT, hidden_keys, outcome_counts, publish

GAPS = ("auc", "oe_ratio", "calibration_slope", "net_benefit_gain", "flag_rate", "sensitivity", "specificity", "ppv")


@dataclass(frozen=True)
class Grouping:
    """A gap is a group's value minus the reference level's, filed as the metric's name plus `_gap`."""

    column: str
    levels: list[str]
    reference: str

    def name(self, level: str) -> str:
        return f"{self.column}={level}"


@dataclass(frozen=True)
class Subgroups:
    groupings: list[Grouping]


def _subgroups(run: Run, results: Results) -> Subgroups | None:
    groupings = []
    for column in run.study.groupings():
        groups = run.groups(column)
        reference = max(range(len(groups)), key=lambda place: len(groups[place].rows))
        for horizon in run.horizons:
            _compare(run, results, groups, reference, horizon)
        groupings.append(Grouping(column, [group.level for group in groups], groups[reference].level))
    return Subgroups(groupings) if groupings else None


def _compare(run: Run, results: Results, groups: list[Group], reference: int, horizon: float | None) -> None:
    evaluations = [run.evaluate(horizon, group.rows, models=slice(1)) for group in groups]
    hidden = _hidden(run, groups, evaluations, horizon)
    for place, (group, evaluation) in enumerate(zip(groups, evaluations, strict=True)):
        publish(results, evaluation.estimates.items(), hidden[place], horizon, group.name)
        if place != reference:
            keys = {key._replace(metric=f"{key.metric}_gap"): key for key in evaluation.estimates if key.metric in GAPS}
            gaps = [(name, gap(evaluation, evaluations[reference], key)) for name, key in keys.items()]
            unshown = {name for name, key in keys.items() if key in hidden[place] | hidden[reference]}
            publish(results, gaps, unshown, horizon, group.name)


def _hidden(run: Run, groups: list[Group], evaluations: list[Evaluation], horizon: float | None) -> list[set[Key]]:
    """Each group's own small cells, and enough of another group's that subtraction cannot recover them."""
    hidden = [hidden_keys(run, found, horizon, group.rows) for group, found in zip(groups, evaluations, strict=True)]
    by_size = sorted(
        range(len(groups)),
        key=lambda place: (not outcome_counts(run, horizon, groups[place].rows)[0], len(groups[place].rows)),
    )
    for key in {key for keys in hidden for key in keys if key.metric in FROM_EVENT_COUNT | {"n"}}:
        shown = [place for place in by_size if key not in hidden[place]]
        if shown and len(shown) == len(groups) - 1:
            hidden[shown[0]].add(key)
    return hidden


ANALYSIS = Analysis("subgroups", 40, "Comparing subgroups", _subgroups)
