"""The Brier score and the AUC averaged over follow-up, from one evaluation at each of several times."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, ratio
from ..curves import cumulative_risk
from ..estimate import Estimate, Key, not_estimable, percentile
from ..evaluation import Evaluation
from ..measures.auc import Auc
from ..measures.overall import Brier
from ..outcome import Outcome


class ResampledBrier(Brier):
    """Every time sees the same resamples, which gives limits for an average over times."""

    def analytic(self, values: Floats) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        return None


class ResampledAuc(Auc):
    def analytic(self, values: Floats) -> None:  # pyright: ignore[reportIncompatibleMethodOverride]
        return None


def span_weights(times: Sequence[float] | Floats) -> Floats:
    """The trapezium rule from the first time to the last, divided by that span (Graf et al. 1999)."""
    steps = np.diff(np.asarray(times, float))
    return ratio(np.append(steps, 0) + np.append(0, steps), np.array(2 * steps.sum()))


def event_weights(outcome: Outcome, times: Sequence[float] | Floats) -> Floats:
    """Each time's share of the events since the time before (Lambert and Chevret 2016)."""
    risk = cumulative_risk(outcome, np.asarray(times, float))
    return ratio(np.diff(risk, prepend=0), risk[-1])


def average(evaluations: Sequence[Evaluation], key: Key, weights: Floats) -> tuple[Estimate, Floats]:
    """The weighted mean of one measure over the evaluations, and its resampled values. The weights are fixed."""
    if not np.isfinite(weights).all():
        return not_estimable("It needs events, and at least two times."), np.empty(0)
    used = [found for found, weight in zip(evaluations, weights, strict=True) if weight]
    estimates = [found.estimates.get(key) or not_estimable("It needs a risk at every time.") for found in used]
    if absent := next((estimate for estimate in estimates if estimate.value is None), None):
        return absent, np.empty(0)
    weights = weights[weights != 0]
    replicates = weights @ np.array([found.replicates.get(key, np.empty(0)) for found in used])
    value = float(weights @ np.array([estimate.value for estimate in estimates]))
    return percentile(value, replicates), replicates
