"""The model under review on its development cohort, against this one."""

from dataclasses import dataclass

from ...validation.comparison.significance import Significance, independent_difference
from ...validation.estimate import Estimate, Key
from ...validation.measures.auc import Auc
from ...validation.measures.calibration import CalibrationSlope
from ...validation.measures.concordance import Concordance
from ...validation.measures.overall import Brier, ObservedOverExpected, ObservedRisk
from ..comparisons.development import development_run
from ..privacy import SUPPRESSED
from ..results import Results
from ..run import Run
from .analysis import Analysis
from .publishing import hidden_keys

_MEASURES = (ObservedRisk, Auc, Concordance, ObservedOverExpected, CalibrationSlope, Brier)


@dataclass(frozen=True)
class Change:
    """`difference` is validation minus development. Counts have none."""

    metric: str
    development: Estimate
    validation: Estimate
    difference: Estimate | None
    test: Significance | None


@dataclass(frozen=True)
class DevelopmentComparison:
    """At the leading horizon. `reason` says why there are no changes."""

    cohort: str
    changes: list[Change]
    reason: str | None = None


def _development_comparison(run: Run, results: Results) -> DevelopmentComparison | None:
    if (earlier := development_run(run)) is None:
        return None
    if isinstance(earlier, str):
        return DevelopmentComparison("", [], reason=earlier)
    horizon, changes = run.horizons[0], []
    found = earlier.evaluate(horizon, measures=_MEASURES)
    hidden = hidden_keys(earlier, found, horizon)
    for key, estimate in found.estimates.items():
        if later := results.get(key.metric, key.model, horizon):
            before = SUPPRESSED if key in hidden else estimate
            compared = (None, None) if key in (Key("n"), Key("events")) else independent_difference(later, before)
            changes.append(Change(key.metric, before, later, *compared))
    cohort, column = earlier.preparation.cohort, earlier.study.id
    shared = column is not None and bool(run.cohort.column(column).isin(earlier.cohort.column(column).dropna()).any())
    if shared:
        results.caveats.append(
            "Some ids are also in the development cohort. If they are the same patients, the results flatter the model."
        )
    return DevelopmentComparison(cohort.name, changes)


# Early, so that a development file that cannot be used is refused before the long steps.
ANALYSIS = Analysis("development_comparison", 31, "Reading the development cohort", _development_comparison)
