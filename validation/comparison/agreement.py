"""Accuracy, F1 and the confusion matrix. They hang on how common the event is, so they never judge a model here."""

import numpy as np

from ..arrays import Floats, ratio, weighted_sum
from ..measures.measure import ContrastMeasure, Name
from ..outcome import Draw

RATES = ("accuracy", "f1", "youden_index")
CELLS = ("true_positives", "false_negatives", "false_positives", "true_negatives")


class Agreement(ContrastMeasure):
    """From the two-by-two table of censoring weights, at each of the curve thresholds. Cells are shares of all."""

    needs = "ranking"
    metrics = (*RATES, *CELLS)

    def names(self) -> list[Name]:
        return [(metric, float(threshold)) for threshold in self.subject.curve_thresholds for metric in self.metrics]

    def compute(self, draw: Draw) -> Floats:
        rows = []
        for threshold in self.subject.curve_thresholds:
            flagged = self.subject.values >= threshold
            found, missed, false_alarms, cleared = (
                ratio(weighted_sum(side & choice, draw.weights), draw.total)
                for side in (self.window.case, self.window.control)
                for choice in (flagged, ~flagged)
            )
            f1 = ratio(2 * found, 2 * found + missed + false_alarms)
            youden = ratio(found, found + missed) - ratio(false_alarms, false_alarms + cleared)
            rows += [found + cleared, f1, youden, found, missed, false_alarms, cleared]
        return np.array(rows)
