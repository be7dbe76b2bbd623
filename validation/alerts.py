"""What a rule that alerts at a threshold would have asked of a ward, and how early it would have warned."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from .arrays import Flags, Floats, ratio, weighted_sum
from .estimate import Estimate, not_estimable, percentile
from .evaluation import evaluate
from .measures.overall import ObservedRisk
from .outcome import CASE, Outcome
from .resampling import Resampling, poisson_counts
from .tasks import map_tasks


@dataclass(frozen=True)
class Alerts:
    """One entry for each patient. An alert is true when the event follows within the window, and a patient with a
    true alert was warned. Lead times run from the first alert, or first true alert, to the event."""

    checks: Floats
    alerts: Floats
    warned: Flags
    event: Flags
    lead_time: Floats
    lead_time_within_window: Floats

    @classmethod
    def of(cls, outcome: Outcome, alerted: Flags, window: float) -> "Alerts":
        """`outcome` has a row for each check, with the time left from then."""
        patient = np.unique(outcome.patient, return_inverse=True)[1]
        true = alerted & (outcome.state_at(window) == CASE)
        earliest = np.zeros((2, patient.max() + 1))
        for longest, rows in zip(earliest, (alerted, true), strict=True):
            np.maximum.at(longest, patient[rows], outcome.time[rows])
        checks, alerts, true_alerts, event = (
            np.bincount(patient, counted) for counted in (None, alerted, true, outcome.status == CASE)
        )
        return cls(checks, alerts, true_alerts > 0, event > 0, earliest[0], earliest[1])

    def measures(self, counts: Floats) -> dict[str, Floats]:
        """Each measure under each column of patient counts."""
        total: Callable[[Floats], Floats] = partial(weighted_sum, weights=counts)
        alerts, warned, alerted = total(self.alerts), total(self.warned), self.alerts > 0
        return {
            "patients_alerted": ratio(total(alerted), counts.sum(axis=0)),
            "alerted_without_event": ratio(total(alerted & ~self.event), total(~self.event)),
            "alert_rate": ratio(alerts, total(self.checks)),
            "events_warned": ratio(warned, total(self.event)),
            "alerts_per_event": ratio(alerts, warned),
            "lead_time": _median(self.lead_time[self.warned], counts[self.warned]),
            "lead_time_within_window": _median(self.lead_time_within_window[self.warned], counts[self.warned]),
        }


def alert_burden(alerts: Alerts, resampling: Resampling) -> dict[str, Estimate]:
    """What was seen during follow-up, with limits from resampling patients."""
    patients = len(alerts.checks)
    blocks = map_tasks(partial(_resampled, alerts, resampling.seed), resampling.blocks(patients))
    return {
        name: percentile(value[0], np.concatenate([np.empty(0), *(block[name] for block in blocks)]))
        if np.isfinite(value[0])
        else not_estimable("No one was alerted or warned, or everyone had the same outcome.")
        for name, value in alerts.measures(np.ones((patients, 1))).items()
    }


def true_alert_share(outcome: Outcome, alerted: Flags, window: float, resampling: Resampling) -> Estimate:
    """The share of alerts that the event follows within the window, by Kaplan-Meier or Aalen-Johansen.

    A plain count would take every alert whose window was cut short by censoring for a false one."""
    if not alerted.any():
        return not_estimable("No one was alerted.")
    return evaluate(outcome.take(alerted), window, [], resampling=resampling, measures=[ObservedRisk]).get(
        "observed_risk"
    )


def _resampled(alerts: Alerts, seed: int, numbers: range) -> dict[str, Floats]:
    return alerts.measures(poisson_counts(np.arange(len(alerts.checks)), seed, numbers))


def _median(values: Floats, counts: Floats) -> Floats:
    """The median of the values, each repeated as often as a column says."""
    if not len(values):
        return np.full(counts.shape[1], np.nan)
    order = np.argsort(values)
    reached = np.cumsum(counts[order], axis=0)
    half = reached[-1] / 2
    middles = values[order][[(reached >= half).argmax(axis=0), (reached > half).argmax(axis=0)],]
    return np.where(half > 0, middles.mean(axis=0), np.nan)
