"""Who is served worse? A fixed rule that raises a false alarm in about 5% of studies, however many groups they have."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..estimate import Key, wald
from ..evaluation import Evaluation
from ..measures.calibration import CalibrationSlope, outcome_regression
from ..measures.decisions import NetBenefit
from ..measures.measure import Analytic
from ..measures.overall import ExpectedRisk, ObservedOverExpected
from ..regression.fits import Regression
from .multiplicity import critical_value

FEWEST_EVENTS = 10
# Harm needs two findings at once, which chance seldom gives, so most of the 5% goes to calibration.
CALIBRATION_ALPHA, HARM_ALPHA = 0.045, 0.005
_ONE_SIDED = NormalDist().inv_cdf(0.95)


class JointRatio(ObservedOverExpected):
    """O/E with a standard error that lets E vary with O. Taking E as fixed overstates the error of a model that
    discriminates, and a test built on that would be too slow to speak."""

    metrics = ("oe_joint",)

    def analytic(self, values: Floats) -> list[Analytic]:
        residuals = self.window.derivative(self.window.case) - values[0] * self.subject.values
        influence = residuals / self.subject.values.sum()
        return [Analytic(wald(values[0], float(np.linalg.norm(influence)), "influence function"), influence)]


class ScoreSlope(CalibrationSlope):
    """The log odds or log hazard ratio for one unit of a score that is no risk."""

    needs = "ranking"
    metrics = ("score_slope",)

    def regress(self) -> Regression:
        return outcome_regression(self.window, self.subject.values[:, None])


RULE_MEASURES = (ExpectedRisk, JointRatio, NetBenefit)


@dataclass(frozen=True)
class Disparities:
    """Names of groups: with risks further `too_low` or `too_high` than another group's, `harmed` by acting on the
    model, and those that had enough events, and another such group beside them, to be `judged`."""

    too_low: list[str]
    too_high: list[str]
    harmed: list[str]
    judged: list[str]

    @property
    def alarm(self) -> bool:
        return bool(self.too_low or self.too_high or self.harmed)


class _Point(NamedTuple):
    name: str
    value: float
    error: float


def too_few_events(evaluation: Evaluation, model: str) -> bool:
    """Fewer than ten with, or without, the event, both as seen and as predicted. A group with no events where
    forty were predicted can be judged."""
    rows, events = (evaluation.get(metric).value or 0 for metric in ("n", "events"))
    risk = evaluation.estimates.get(Key("expected_risk", model))
    counts = [events, rows * risk.value] if risk and risk.value is not None else [events]
    return max(counts) < FEWEST_EVENTS or rows - min(counts) < FEWEST_EVENTS


def find_disparities(groupings: Sequence[Mapping[str, Evaluation]], model: str, threshold: float) -> Disparities:
    """Apply the rule to each attribute's groups, evaluated with at least `RULE_MEASURES`.

    Each group with enough events is compared with the largest of its attribute. Where their O/E differ, whichever is
    further from 1 is named if it is clearly off, and the other too if it is about as far off the other way.
    A group is harmed when its gain in net benefit is below zero and below the other's.
    """
    sized = [
        sorted(
            ((name, found) for name, found in grouping.items() if not too_few_events(found, model)),
            key=lambda item: -(item[1].get("n").value or 0),
        )
        for grouping in groupings
    ]
    ratios = [[point for item in groups if (point := _ratio(*item, model))] for groups in sized]
    gains = [[point for item in groups if (point := _gain(*item, model, threshold))] for groups in sized]
    off: dict[str, float] = {}
    z, differing = _differing(ratios, CALIBRATION_ALPHA)
    for pair in differing:
        nearer, further = sorted(pair, key=lambda point: abs(math.log(point.value)))
        if abs(further.value - 1) > _ONE_SIDED * further.error:
            off[further.name] = further.value
        as_far = abs(further.value - 1) - abs(nearer.value - 1) < _ONE_SIDED * math.hypot(nearer.error, further.error)
        if as_far and abs(nearer.value - 1) > z * nearer.error:
            off[nearer.name] = nearer.value
    z, differing = _differing(gains, HARM_ALPHA)
    lower = [min(pair, key=lambda point: point.value) for pair in differing]
    return Disparities(
        too_low=[name for name, value in off.items() if value > 1],
        too_high=[name for name, value in off.items() if value < 1],
        harmed=list(dict.fromkeys(point.name for point in lower if point.value < -z * point.error)),
        judged=[point.name for points in ratios if len(points) > 1 for point in points],
    )


def _differing(groupings: list[list[_Point]], alpha: float) -> tuple[float, list[tuple[_Point, _Point]]]:
    """The critical z, and the pairs of a group and its attribute's first that exceed it."""
    compared = [(points[0], points[1:]) for points in groupings if len(points) > 1]
    z = critical_value([(first.error, [point.error for point in rest]) for first, rest in compared], alpha)
    return z, [
        (point, first)
        for first, rest in compared
        for point in rest
        if abs(point.value - first.value) > z * math.hypot(point.error, first.error)
    ]


def _ratio(name: str, evaluation: Evaluation, model: str) -> _Point | None:
    """O/E on the cube-root scale, on which a count's likelihood is nearest to normal far into its tails (Sprott
    1973). A group without events counts as having half of one."""
    ratio = evaluation.estimates.get(Key("oe_joint", model))
    if ratio is None or ratio.value is None:
        return None
    value, error = ratio.value, ratio.standard_error
    if not value:
        value = 0.5 / ((evaluation.get("n").value or 1) * (evaluation.get("expected_risk", model).value or 1))
        error = value * math.sqrt(2)
    return _Point(name, value ** (1 / 3), error / (3 * value ** (2 / 3))) if error else None


def _gain(name: str, evaluation: Evaluation, model: str, threshold: float) -> _Point | None:
    gain = evaluation.estimates.get(Key("net_benefit_gain", model, threshold))
    if gain is None or gain.value is None or gain.standard_error is None:
        return None
    return _Point(name, gain.value, gain.standard_error)
