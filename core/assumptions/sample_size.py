"""How precise a validation will be, and how many patients it needs: for a cohort in hand, or one being planned."""

import math
from dataclasses import dataclass, field

import numpy as np
from pydantic import Field

from ...data.specifications import Specification
from ...validation.arrays import Floats
from ...validation.outcome import Kind
from ...validation.resampling import DEFAULT_SEED
from ...validation.sample_size import (
    TARGET_WIDTHS,
    FollowUp,
    binary_precision,
    expected_auc,
    normal_risks,
    simulated_precision,
    spread_like,
)
from ..intake.preparation import Preparation
from ..privacy import Privacy

ASSUMED_AUC = 0.75
MOST_PREDICTED = 50_000


class Expectation(Specification):
    """What is expected of a cohort that has not been collected."""

    expected_risk: float = Field(ge=1e-4, le=0.99, description="The share who have the event by the horizon.")
    expected_auc: float = Field(default=ASSUMED_AUC, ge=0.51, le=0.99)
    expected_loss: float = Field(default=0, ge=0, le=0.95, description="The chance of being lost before the horizon.")
    threshold: float | None = Field(default=None, gt=0, lt=1)
    patients: int | None = Field(default=None, ge=1)


@dataclass(frozen=True)
class Criterion:
    """The widths of a 95% interval: the one aimed for, which takes `needed` patients, and the one to expect."""

    metric: str
    target: float
    needed: int
    width: float | None


@dataclass(frozen=True)
class SampleSize:
    """`patients` is the number in hand, where its precision can be told. Without `criteria`, the notes say why."""

    patients: int | None = None
    risk: float = 0.0
    auc: float = 0.0
    threshold: float = 0.0
    simulated: bool = False
    criteria: list[Criterion] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def needed(self) -> int:
        return max(criterion.needed for criterion in self.criteria)


def planned_sample_size(expected: Expectation) -> SampleSize:
    """From a normal linear predictor and, where some are lost, constant rates of the event and of loss."""
    risk, loss = expected.expected_risk, expected.expected_loss
    risks = normal_risks(risk, expected.expected_auc, "survival" if loss else "binary")
    follow_up = FollowUp.steady(risk, loss) if loss else None
    return _sized(risks, follow_up, expected.threshold or risk, expected.patients, DEFAULT_SEED, [])


def cohort_sample_size(prepared: Preparation) -> SampleSize:
    """From the spread of the predictions, the overall risk and the pattern of follow-up. Predictions are never set
    against outcomes, so this can be read before criteria are fixed."""
    prepared.refuse_if_stopped()
    assert prepared.outcome is not None
    study, outcome = prepared.study, prepared.outcome
    horizon = next(iter(study.horizon_times()), None)
    window = outcome.at(horizon)
    events = int(window.case.sum())
    few = Privacy(study.min_cell).is_small(events, len(window) - events)
    if few or not (events and window.control.any() and window.reaches_horizon):
        return SampleSize(notes=["Too few patients have the event, or are followed without it, to plan from."])
    risk, notes = float(window.whole.observed[0]), []
    patients = len(np.unique(outcome.patient))
    if (outcome.weight != 1).any():
        patients = None
        notes.append("The numbers are for a simple random sample, and say nothing of this weighted one's precision.")
    elif patients < len(outcome):
        notes.append("Each patient counts once, so repeated rows may give more precision than is shown.")
    risks = _risks(prepared, horizon, risk, outcome.kind)
    only_auc = risks is None
    if risks is None:
        risks = normal_risks(risk, ASSUMED_AUC, outcome.kind)
        notes.append("The model gives no risks to plan from, so its AUC is supposed.")
    follow_up = None if horizon is None else FollowUp.of(window)
    threshold = next(iter(study.thresholds), risk)
    return _sized(risks, follow_up, threshold, patients, study.seed, notes, only_auc=only_auc)


def _risks(prepared: Preparation, horizon: float | None, risk: float, kind: Kind) -> Floats | None:
    assert prepared.outcome is not None
    candidate, at = prepared.candidates[0], None if horizon is None else prepared.study.duration(horizon)
    if not candidate.has_risk(at):
        return None
    places = np.sort(np.random.default_rng(prepared.study.seed).permutation(len(prepared.outcome))[:MOST_PREDICTED])
    inputs = candidate.model.read_inputs(prepared.cohort.take(np.flatnonzero(prepared.analysed)[places]))
    risks = candidate.predict(inputs, [at])[:, 0]
    known = np.isfinite(risks)
    if not known.any() or not np.ptp(risks[known]):
        return None
    return spread_like(risks[known], prepared.outcome.weight[places][known], risk, kind)


def _sized(
    risks: Floats,
    follow_up: FollowUp | None,
    threshold: float,
    patients: int | None,
    seed: int,
    notes: list[str],
    *,
    only_auc: bool = False,
) -> SampleSize:
    found = simulated_precision(risks, follow_up, threshold, seed) if follow_up else binary_precision(risks, threshold)
    criteria = [
        Criterion(one.metric, target, one.needed(target), one.width(patients) if patients else None)
        for one in found
        if 0 < one.unit_variance < math.inf and (one.metric == "auc" or not only_auc)
        for target in [TARGET_WIDTHS[one.metric]]
    ]
    return SampleSize(patients, float(risks.mean()), expected_auc(risks), threshold, bool(follow_up), criteria, notes)
