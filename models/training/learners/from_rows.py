"""The learners whose model is a set of patients' rows: nearest neighbours and the kernel support vector machine."""

from typing import Any

import numpy as np

from ....validation.arrays import Floats
from ...parts.combining import Prepared
from ...parts.estimators import Logistic, Probability
from ...parts.learned import KernelSum, Neighbours
from ...parts.steps import Scale
from ..fitted import Fitted, Settings
from ..sample import Sample
from ..splits import share_of

# Their time grows with the square of the rows.
NEIGHBOUR_ROWS, KERNEL_ROWS = 20_000, 3_000


def standardiser(x: Floats) -> Scale:
    return Scale(centre=x.mean(axis=0), scale=np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0))


def _at_most(sample: Sample, rows: int, seed: int) -> tuple[Scale, Floats, Floats]:
    kept, scale = share_of(sample.outcome, min(rows / len(sample.x), 1), seed), standardiser(sample.x)
    return scale, scale.apply(sample.x[kept]), (sample.outcome.status[kept] == 1).astype(float)


def fit_neighbours(sample: Sample, settings: Settings, seed: int) -> Fitted:
    scale, x, event = _at_most(sample, NEIGHBOUR_ROWS, seed)
    neighbours = Neighbours(rows=x, values=event, count=min(int(settings["neighbours"]), max(len(x) // 3, 1)))
    return Fitted(Probability(inner=Prepared(step=scale, inner=neighbours)))


def fit_kernel_machine(sample: Sample, settings: Settings, seed: int) -> Fitted:
    """Its margin is no log odds until it has been recalibrated."""
    from sklearn.svm import SVC

    scale, x, event = _at_most(sample, KERNEL_ROWS, seed)
    gamma: Any = settings["width"] / x.shape[1]
    margin = KernelSum(rows=x[:1], values=np.zeros(1), gamma=gamma, intercept=0.0)
    if np.ptp(event):
        machine: Any = SVC(C=settings["cost"], gamma=gamma, class_weight="balanced").fit(x, event)
        rows, values = machine.support_vectors_, machine.dual_coef_[0]
        margin = KernelSum(rows=rows, values=values, gamma=gamma, intercept=float(machine.intercept_[0]))
    return Fitted(Logistic(inner=Prepared(step=scale, inner=margin)))
