"""The one evaluation: every measure of every model on one set of rows at one horizon."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from .arrays import Flags, Floats, Ints
from .estimate import Estimate, Key, not_estimable, percentile
from .measures.auc import Auc
from .measures.calibration import CalibrationIntercept, CalibrationSlope, SmoothCalibration
from .measures.concordance import Concordance
from .measures.decisions import Classification, FlagEveryone, NetBenefit
from .measures.measure import Measure, Subject
from .measures.overall import Brier, ExpectedRisk, ObservedOverExpected, ObservedRisk, ScaledBrier
from .outcome import Outcome, Window
from .resampling import Plan, Resampling
from .tasks import map_tasks

MEASURES: tuple[type[Measure], ...] = (
    ObservedRisk,
    FlagEveryone,
    Auc,
    Concordance,
    ExpectedRisk,
    ObservedOverExpected,
    CalibrationIntercept,
    CalibrationSlope,
    SmoothCalibration,
    Brier,
    ScaledBrier,
    NetBenefit,
    Classification,
)
CURVE_POINTS = 41
DEFAULT_RESAMPLING = Resampling()


@dataclass(frozen=True)
class Prediction:
    """A model's risk at the horizon for each row or, when `is_risk` is false, only a ranking (higher is worse).

    `curve_from` sets the points of the calibration curve in place of `values`, so that imputations share them.
    """

    name: str
    values: Floats
    is_risk: bool = True
    curve_from: Floats | None = None

    def take(self, rows: Ints | Flags) -> "Prediction":
        return Prediction(
            self.name, self.values[rows], self.is_risk, None if self.curve_from is None else self.curve_from[rows]
        )


@dataclass(frozen=True)
class Evaluation:
    """Estimates, with the resampled values or influence behind their limits, from which differences are made."""

    estimates: dict[Key, Estimate] = field(default_factory=dict)
    replicates: dict[Key, Floats] = field(default_factory=dict)
    influence: dict[Key, Floats] = field(default_factory=dict)

    def get(self, metric: str, model: str | None = None, at: float | None = None) -> Estimate:
        return self.estimates[Key(metric, model, at)]


@dataclass(frozen=True)
class _Pending:
    """A measure whose limits await resampling."""

    measure: Measure
    keys: list[Key]
    values: Floats


def evaluate(
    outcome: Outcome,
    horizon: float | None,
    predictions: Sequence[Prediction],
    *,
    thresholds: Sequence[float] = (),
    curve_thresholds: Sequence[float] = (),
    resampling: Resampling = DEFAULT_RESAMPLING,
    measures: Sequence[type[Measure]] = MEASURES,
) -> Evaluation:
    """Estimate each measure that applies, with analytic limits where they hold and resampled ones otherwise."""
    window = outcome.at(horizon)
    result = Evaluation()
    result.estimates[Key("n")] = Estimate(float(len(window)))
    result.estimates[Key("events")] = Estimate(float(window.case.sum()))
    pending: list[_Pending] = []
    for prediction in (None, *predictions):
        subject = replace(_subject(window, prediction, thresholds, curve_thresholds), paired=len(predictions) > 1)
        needs = ("outcome",) if prediction is None else ("ranking", "risk") if prediction.is_risk else ("ranking",)
        for kind in measures:
            if kind.needs in needs and window.kind in kind.kinds:
                pending += _estimate(kind(subject), prediction.name if prediction else None, result)
    if pending:
        _resample(pending, resampling, window, result)
    return result


def _subject(
    window: Window, prediction: Prediction | None, thresholds: Sequence[float], curve_thresholds: Sequence[float]
) -> Subject:
    values = np.zeros(len(window)) if prediction is None else np.asarray(prediction.values, float)[window.order]
    risks = np.empty(0)
    if prediction is not None and prediction.is_risk and len(values):
        # Rounded, evenly spaced points within the bulk of the risks: none of them is a patient's own value.
        low, high = np.quantile(values if prediction.curve_from is None else prediction.curve_from, [0.01, 0.99])
        risks = np.unique(np.linspace(low, high, CURVE_POINTS).round(5))
        risks = risks[(risks > 0) & (risks < 1)]
    return Subject(window, values, np.unique(np.array(thresholds, float)), np.unique(curve_thresholds), risks)


def _estimate(measure: Measure, model: str | None, result: Evaluation) -> list[_Pending]:
    keys = [Key(metric, model, at) for metric, at in measure.names()]
    if not keys:
        return []
    obstacle = measure.obstacle() if len(measure.window) else "There are no patients."
    result.estimates.update(dict.fromkeys(keys, not_estimable(obstacle or measure.undefined)))
    if obstacle or not np.isfinite(values := measure.point()).any():
        return []
    limits = measure.analytic(values) if measure.window.independent else None
    if limits is None:
        return [_Pending(measure, keys, values)]
    for key, found in zip(keys, limits, strict=True):
        result.estimates[key] = measure.refine((key.metric, key.at), found.estimate)
        if found.influence is not None:
            result.influence[key] = found.influence
    return []


def _resample(pending: list[_Pending], resampling: Resampling, window: Window, result: Evaluation) -> None:
    plan = resampling.plan(window) if resampling.resamples else Plan(window, resampling.seed, None, None)
    stand_ins = [_stand_in(item, plan) for item in pending]
    measures = [measure for measure, _ in stand_ins]
    blocks = map_tasks(partial(_compute_block, plan, measures), resampling.blocks(len(plan.window)))
    method = "bootstrap percentile" if plan.kept is None else "m-out-of-n bootstrap"
    for place, (item, (_, shift)) in enumerate(zip(pending, stand_ins, strict=True)):
        replicates = np.hstack([np.empty((len(item.keys), 0)), *(block[place] for block in blocks)]) + shift[:, None]
        for key, value, row in zip(item.keys, item.values, replicates, strict=True):
            estimate = percentile(value, row, method) if np.isfinite(value) else result.estimates[key]
            result.estimates[key] = item.measure.refine((key.metric, key.at), estimate)
            result.replicates[key] = row


def _stand_in(item: _Pending, plan: Plan) -> tuple[Measure | int, Floats]:
    """The measure on the rows to be resampled, and the shift that centres its replicates on the full estimate.

    Where the thinned rows allow no estimate, the number of names stands in for the measure.
    """
    if plan.kept is None:
        return item.measure, np.zeros(len(item.keys))
    measure = type(item.measure)(item.measure.subject.within(plan.window, plan.kept))
    if measure.obstacle() or not np.isfinite(values := measure.point()).any():
        return len(item.keys), np.zeros(len(item.keys))
    return measure, item.values - values


def _compute_block(plan: Plan, measures: list[Measure | int], numbers: range) -> list[Floats]:
    draw = plan.window.draw(plan.counts(numbers))
    return [
        np.full((measure, len(numbers)), np.nan) if isinstance(measure, int) else measure.compute(draw)
        for measure in measures
    ]
