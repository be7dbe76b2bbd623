"""What follows from flagging every patient whose risk is at or above a threshold."""

from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats, Ints, kernel, ratio, sum_by
from ..estimate import Estimate, reaching, wilson
from ..outcome import CASE, EVENT_FREE, LOST, Draw
from .measure import Measure, Name, Subject
from .overall import through, unanimous_risk


class _AtThresholds(Measure):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.thresholds = self.chosen(subject)
        self.odds = (self.thresholds / (1 - self.thresholds))[:, None]
        self.reached = np.searchsorted(self.thresholds, subject.values, side="right")

    def chosen(self, subject: Subject) -> Floats:
        return subject.thresholds

    def names(self) -> list[Name]:
        return [(metric, float(threshold)) for metric in self.metrics for threshold in self.thresholds]

    def flag_everyone(self, draw: Draw) -> Floats:
        return draw.observed - (1 - draw.observed) * self.odds


def _at_or_above(totals: Floats) -> Floats:
    """From totals by the number of thresholds reached, the total that reaches each threshold."""
    return np.ascontiguousarray(np.cumsum(totals[:0:-1], axis=0)[::-1])


class FlagEveryone(_AtThresholds):
    needs = "outcome"
    metrics = ("net_benefit_all",)

    def compute(self, draw: Draw) -> Floats:
        return self.flag_everyone(draw)

    def refine(self, name: Name, estimate: Estimate) -> Estimate:
        if (observed := unanimous_risk(self.window)) is None:
            return estimate
        threshold = name[1] or 0.0
        return through(observed, lambda risk: (risk - threshold) / (1 - threshold))


class NetBenefit(_AtThresholds):
    """Net benefit with the risk of the flagged estimated among them alone (Vickers et al. 2008), and its gain
    over the better of flagging everyone and flagging no one."""

    metrics = ("net_benefit", "net_benefit_gain")
    undefined = "No flagged patient was followed to the horizon."

    def point(self) -> Floats:
        last = np.full(len(self.thresholds) + 1, -1)
        last[self.reached] = np.arange(len(self.reached))
        last_flagged = np.maximum.accumulate(last[::-1])[::-1][1:]
        unknown = (last_flagged >= 0) & self.window.lost[last_flagged]
        values = np.where(np.tile(unknown, len(self.metrics)), np.nan, super().point())
        self.benefit = values[: len(self.thresholds)]
        return values

    def compute(self, draw: Draw) -> Floats:
        flagged = _at_or_above(sum_by(self.reached, draw.counts, len(self.thresholds) + 1))
        cases = _cases_among_flagged(self.window.state, self.reached, draw.counts, flagged.copy())
        benefit = ratio(cases - (flagged - cases) * self.odds, draw.total)
        return np.vstack([benefit, np.round(benefit - np.maximum(self.flag_everyone(draw), 0), 12)])

    def refine(self, name: Name, estimate: Estimate) -> Estimate:
        """Where the flagged, or the rest, all had one outcome, no resample varies their risk. Wilson's limit does.

        The flagged make the gain over flagging no one, and the rest make that over flagging everyone.
        """
        place = int(np.searchsorted(self.thresholds, name[1] or 0.0))
        ends = [self.benefit[place] + self._reach(place, flagged=True)]
        if name[0] == self.metrics[1]:
            over_everyone = self.benefit[place] - self.flag_everyone(self.window.whole)[place, 0]
            ends.append(over_everyone - self._reach(place, flagged=False)[::-1])
        return reaching(estimate, *np.round(np.min(ends, axis=0), 12))

    @cached_property
    def _known(self) -> list[Ints]:
        """Cases and controls, by the number of thresholds that they reach."""
        sides = self.window.case, self.window.control
        return [np.bincount(self.reached[side], minlength=len(self.thresholds) + 1) for side in sides]

    def _reach(self, place: int, *, flagged: bool) -> Floats:
        """How far the benefit of flagging one side of a threshold falls and rises within the Wilson limits of its
        risk, if that is 0 or 1."""
        cases, controls = (known[place + 1 :].any() if flagged else known[: place + 1].any() for known in self._known)
        if cases == controls:
            return np.zeros(2)
        rows: Flags = (self.reached > place) == flagged
        risk = wilson(float(cases), self.window.patients(rows & ~self.window.lost))
        share = np.average(rows, weights=self.window.weight)
        return (np.array([risk.lower, risk.upper]) - cases) * share / (1 - self.thresholds[place])


class DecisionCurve(NetBenefit):
    """Net benefit over a range of thresholds."""

    metrics = ("decision_curve", "decision_curve_gain")

    def chosen(self, subject: Subject) -> Floats:
        return subject.curve_thresholds


class Classification(_AtThresholds):
    """Rates from the two-by-two table of censoring weights, and the share of patients flagged (the workload)."""

    metrics = ("sensitivity", "specificity", "ppv", "npv", "flag_rate")

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.cells = self.reached + (len(self.thresholds) + 1) * self.window.case

    def compute(self, draw: Draw) -> Floats:
        size = len(self.thresholds) + 1
        controls, cases = np.split(sum_by(self.cells, draw.weights, 2 * size), 2)
        found, false_alarms = _at_or_above(cases), _at_or_above(controls)
        missed, cleared = np.cumsum(cases[:-1], axis=0), np.cumsum(controls[:-1], axis=0)
        everyone = sum_by(self.reached, draw.counts, size)
        flagged, unflagged = _at_or_above(everyone), np.cumsum(everyone[:-1], axis=0)
        tops = np.vstack([found, cleared, found, cleared, flagged])
        return ratio(tops, tops + np.vstack([missed, false_alarms, false_alarms, missed, unflagged]))

    def refine(self, name: Name, estimate: Estimate) -> Estimate:
        if estimate.value is None:
            return Estimate(None, reason=_EMPTY[name[0]])
        if 1e-12 < estimate.value < 1 - 1e-12:
            return estimate
        # Every resample repeats a rate of 0 or 1, which would claim certainty.
        window, flagged = self.window, self.subject.values >= name[1]
        sides = window.case, window.control, flagged & ~window.lost, ~flagged & ~window.lost, np.ones_like(flagged)
        return wilson(round(estimate.value), window.patients(sides[self.metrics.index(name[0])]))


_EMPTY = {
    "sensitivity": "No patient had the event.",
    "specificity": "No one is known to be event-free.",
    "ppv": "No patient with a known outcome is flagged.",
    "npv": "Every patient with a known outcome is flagged.",
    "flag_rate": "There are no patients.",
}


@kernel
def _cases_among_flagged(state: Ints, reached: Ints, counts: Floats, at_risk: Floats) -> Floats:
    """The Aalen-Johansen number of cases among the flagged, keeping one risk set for each threshold."""
    cases, inverse = np.zeros(at_risk.shape), np.ones(at_risk.shape)
    lanes = counts.shape[1]
    for row in range(len(state)):
        if state[row] == EVENT_FREE:
            break
        count, is_case = counts[row], 1.0 if state[row] == CASE else 0.0
        for threshold in range(reached[row]):
            remaining, weight, found = at_risk[threshold], inverse[threshold], cases[threshold]
            if state[row] == LOST:
                for lane in range(lanes):
                    remaining[lane] -= count[lane]
                    weight[lane] *= 1 + count[lane] / max(remaining[lane], 1e-9)
            else:
                for lane in range(lanes):
                    remaining[lane] -= count[lane]
                    found[lane] += is_case * count[lane] * weight[lane]
    return cases
