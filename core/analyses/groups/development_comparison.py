"""The model under review on its development cohort, against this one."""

from dataclasses import dataclass, field, replace

from ....validation.comparison.significance import Significance, independent_difference
from ....validation.estimate import Estimate, Key
from ....validation.measures.auc import Auc
from ....validation.measures.calibration import CalibrationSlope
from ....validation.measures.concordance import Concordance
from ....validation.measures.overall import Brier, ObservedOverExpected, ObservedRisk
from ...comparisons.development import development_run, unconverted_columns
from ...metrics import METRICS
from ...privacy import SUPPRESSED
from ...results import Results
from ...run import Run
from ..analysis import Analysis
from ..publishing import hidden_keys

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
    """At the leading horizon. `reason` says why there are no changes. `published` figures come from the model's
    file, and `unconverted` columns were already in the model's units."""

    cohort: str
    changes: list[Change]
    reason: str | None = None
    published: bool = False
    unconverted: list[str] = field(default_factory=list)


def _against_published(run: Run, results: Results) -> DevelopmentComparison | None:
    """A published figure has no limits here, so a difference has this cohort's alone, and no test."""
    candidate, changes = run.candidates[0], []
    development = candidate.model.description and candidate.model.description.development
    for metric, value in development.performance.items() if development else ():
        later = results.get(metric, candidate.name, run.horizons[0])
        if metric in METRICS and later and later.value is not None:
            changes.append(Change(metric, Estimate(value), later, later.minus(value), None))
    return DevelopmentComparison("", changes, published=True) if changes else None


def _development_comparison(run: Run, results: Results) -> DevelopmentComparison | None:
    if (earlier := development_run(run)) is None:
        return _against_published(run, results)
    unconverted = unconverted_columns(run)
    if isinstance(earlier, str):
        return replace(
            _against_published(run, results) or DevelopmentComparison("", [], earlier), unconverted=unconverted
        )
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
    return DevelopmentComparison(cohort.name, changes, unconverted=unconverted)


# Early, so that a development file that cannot be used is refused before the long steps.
ANALYSIS = Analysis("development_comparison", 31, "Reading the development cohort", _development_comparison)
