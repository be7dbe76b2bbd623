"""The main measures again, on other rows or under other weights, to stand beside the primary results."""

from dataclasses import dataclass

from ...validation.arrays import Ints
from ...validation.estimate import Estimate
from ...validation.measures.auc import Auc
from ...validation.measures.calibration import CalibrationSlope
from ...validation.measures.decisions import NetBenefit
from ...validation.measures.overall import Brier, ExpectedRisk, ObservedOverExpected, ObservedRisk
from ..analyses.publishing import FROM_EVENT_COUNT, hidden_keys, outcome_counts, with_benefit_rounded
from ..privacy import SUPPRESSED
from ..run import Run

MAIN_MEASURES = (ObservedRisk, ExpectedRisk, ObservedOverExpected, CalibrationSlope, Auc, Brier, NetBenefit)


@dataclass(frozen=True)
class Rerun:
    metric: str
    model: str | None
    horizon: float | None
    at: float | None
    estimate: Estimate


def rerun(run: Run, rows: Ints | None = None) -> list[Rerun]:
    """The primary results are published too, so what is small among the other rows is hidden as well."""
    found = []
    for horizon in run.horizons:
        evaluation = with_benefit_rounded(run, run.evaluate(horizon, rows, measures=MAIN_MEASURES), horizon, rows)
        hidden = hidden_keys(run, evaluation, horizon, rows)
        rest = [a - b for a, b in zip(outcome_counts(run, horizon), outcome_counts(run, horizon, rows), strict=True)]
        if run.privacy.is_small(*rest):
            counted = FROM_EVENT_COUNT | {"net_benefit"}
            hidden |= {key for key in evaluation.estimates if key.metric in counted or run.privacy.is_small(sum(rest))}
        found += [
            Rerun(key.metric, key.model, horizon, key.at, SUPPRESSED if key in hidden else estimate)
            for key, estimate in evaluation.estimates.items()
        ]
    return found
