"""The area under the ROC curve: cumulative cases against dynamic controls, weighted for censoring."""

import math

import numpy as np

from ..arrays import Floats, Ints, kernel, ratio, sum_after
from ..estimate import Estimate, wald
from ..outcome import CASE, Draw
from . import delong
from .measure import Analytic, ContrastMeasure, Name
from .separation import is_separated, score_limits


class Auc(ContrastMeasure):
    """The weighted share of case-control pairs in which the case ranks higher; equal predictions count a half.

    Limits: DeLong et al. 1988 for a binary outcome, and otherwise the influence function of Blanche et al. 2013,
    with its term for estimating the censoring curve.
    """

    needs = "ranking"
    metrics = ("auc",)

    def point(self) -> Floats:
        self.alone = None
        if self.window.kind == "binary" and self.window.independent and not self.subject.paired:
            self.alone = delong.auc(self.window.case, self.subject.values)
            return np.array([self.alone.value])
        self.order = np.argsort(self.subject.values)
        self.sorted_values = self.subject.values[self.order]
        return super().point()

    def compute(self, draw: Draw) -> Floats:
        concordant, pairs = _case_control_pairs(self.order, self.sorted_values, self.window.state, draw.weights)
        return ratio(concordant, pairs)[None]

    def analytic(self, values: Floats) -> list[Analytic]:
        if self.alone:
            return [Analytic(self.alone)]
        window, auc = self.window, values[0]
        rank = np.empty(len(window), np.int64)
        rank[self.order] = np.append(0, np.cumsum(np.diff(self.sorted_values) != 0))
        cases = np.bincount(rank, window.censoring_weight * window.case)
        controls = np.bincount(rank, window.censoring_weight * window.control)
        case_total, control_total = cases.sum(), controls.sum()
        beaten = (np.cumsum(controls) - controls / 2) / control_total - auc
        beating = (sum_after(cases) + cases / 2) / case_total - auc
        if window.kind == "binary":
            case_scale, control_scale = (math.sqrt(n * (n - 1)) or math.nan for n in (case_total, control_total))
        else:
            case_scale, control_scale = np.array([case_total, control_total]) * math.sqrt(1 - 1 / len(window))
        influence = window.derivative(np.where(window.case, beaten[rank] / case_scale, beating[rank] / control_scale))
        method = "DeLong" if window.kind == "binary" else "influence function"
        return [Analytic(wald(auc, float(np.linalg.norm(influence)), method, (0, 1)), influence)]

    def refine(self, name: Name, estimate: Estimate) -> Estimate:
        if not is_separated(estimate):
            return estimate
        return score_limits(estimate, *map(self.window.patients, (self.window.case, self.window.control)))


@kernel
def _case_control_pairs(order: Ints, sorted_values: Floats, state: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """The weight of concordant pairs and of all pairs, in one pass from the lowest prediction up."""
    lanes = weights.shape[1]
    concordant, cases, controls = np.zeros(lanes), np.zeros(lanes), np.zeros(lanes)
    tied = np.zeros((2, lanes))
    for place in range(len(order)):
        row = order[place]
        side = 1 if state[row] == CASE else 0
        for lane in range(lanes):
            tied[side, lane] += weights[row, lane]
        if place + 1 == len(order) or sorted_values[place + 1] != sorted_values[place]:
            for lane in range(lanes):
                concordant[lane] += tied[1, lane] * (controls[lane] + tied[0, lane] / 2)
                cases[lane] += tied[1, lane]
                controls[lane] += tied[0, lane]
                tied[0, lane] = tied[1, lane] = 0.0
    for lane in range(lanes):
        cases[lane] *= controls[lane]
    return concordant, cases
