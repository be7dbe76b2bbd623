"""Do the excluded differ from the analysed (`smd`)? Do the lost (`smd_lost`), or those whose follow-up the extract
date cut short (`smd_administrative`), differ from those still at risk then?"""

from collections.abc import Sequence
from dataclasses import dataclass

from ....data.cohort import Cohort
from ....validation.arrays import Flags, Floats
from ....validation.balance import still_at_risk_weights
from ....validation.estimate import Estimate
from ....validation.tasks import map_here
from ...balance.losses import censored_before
from ...balance.tallies import difference, publishable, tally_groups
from ...privacy import Count
from ...results import Address, Results
from ...run import Run
from ..analysis import Analysis
from .characteristics import described_columns, rows_per_patient


@dataclass(frozen=True)
class Censoring:
    horizon: float
    lost: Count
    administrative: Count


@dataclass(frozen=True)
class Attrition:
    """Kept only where dates tell the two kinds of censoring apart."""

    censoring: list[Censoring]


def _attrition(run: Run, results: Results) -> Attrition | None:
    analysed, censoring = run.preparation.analysed, []
    comparisons: list[tuple[str, float | None, Cohort, Sequence[Flags | Floats]]] = []
    if not analysed.all():
        comparisons.append(("smd", None, run.preparation.cohort, (analysed, ~analysed)))
    for horizon in run.study.horizon_times():
        kinds = censored_before(run, horizon)
        censoring.append(Censoring(horizon, *run.privacy.parts([int(flags.sum()) for flags in kinds])))
        for metric, flags in zip(("smd_lost", "smd_administrative"), kinds, strict=True):
            if flags.any():
                comparisons.append((metric, horizon, run.cohort, still_at_risk_weights(run.outcome, flags)))
    repeats, tabulated = rows_per_patient(run), run.study.attrition_tables
    columns = described_columns(run) if comparisons else {}

    def compare(name: str) -> dict[Address, Estimate]:
        found = {}
        for metric, horizon, cohort, groups in comparisons:
            first, second = tally_groups(cohort.column(name), columns[name], groups, quartiles=False)
            smd = publishable(difference(first, second, repeats), (first, second), run.privacy, tabulated=tabulated)
            found[Address(metric, None, horizon, None, name)] = smd
        return found

    for found in map_here(compare, list(columns)):
        results.values |= found
    return Attrition(censoring) if censoring and run.preparation.potential_follow_up is not None else None


ANALYSIS = Analysis("attrition", 50, "Comparing lost and excluded patients", _attrition)
