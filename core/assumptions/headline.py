"""The few measures by which two versions of an analysis, or of a model, are set side by side."""

from ...validation.estimate import Estimate
from ...validation.evaluation import Evaluation
from ...validation.measures.auc import Auc
from ...validation.measures.calibration import CalibrationSlope
from ...validation.measures.decisions import NetBenefit
from ...validation.measures.overall import Brier, ObservedOverExpected
from ..analyses.publishing import with_benefit_rounded
from ..run import Run

HEADLINE_MEASURES = (Auc, ObservedOverExpected, CalibrationSlope, Brier, NetBenefit)
HEADLINE_METRICS = ("auc", "oe_ratio", "calibration_slope", "brier", "net_benefit")


def reviewed_headline(run: Run, horizon: float | None) -> dict[str, Estimate]:
    """Of the model under review, as it stands."""
    found = run.evaluate(horizon, models=slice(1), measures=HEADLINE_MEASURES)
    return headline(run, with_benefit_rounded(run, found, horizon))


def headline(run: Run, evaluation: Evaluation) -> dict[str, Estimate]:
    """By metric, from an evaluation of one model: its counts, and its measures at the leading threshold."""
    return {
        key.metric: estimate
        for key, estimate in evaluation.estimates.items()
        if key.metric in ("n", "events", *HEADLINE_METRICS) and key.at in (None, run.thresholds[0])
    }
