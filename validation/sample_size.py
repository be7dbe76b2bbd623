"""The patients needed to validate a model precisely (Riley et al. 2021), by simulation where there is follow-up
(Riley et al. 2022). Both suppose that the model is well calibrated, and neither looks at how it really does."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtri

from .arrays import Flags, Floats
from .estimate import Z
from .evaluation import Prediction, evaluate
from .measures.auc import Auc
from .measures.calibration import CalibrationSlope, inverse_link, link
from .measures.overall import ObservedOverExpected
from .measures.separation import auc_variance
from .outcome import CASE, COMPETING, Kind, Outcome, Window
from .resampling import Resampling

TARGET_WIDTHS = {"oe_ratio": 0.2, "calibration_slope": 0.2, "auc": 0.1, "standardised_net_benefit": 0.2}
SIMULATED_EVENTS = 10_000
MOST_SIMULATED = 300_000
_GRID = 20_000


@dataclass(frozen=True)
class Precision:
    """The variance of an estimate (for O/E, of its logarithm) is `unit_variance` over the number of patients."""

    metric: str
    unit_variance: float

    def width(self, patients: int) -> float:
        """Of the 95% interval."""
        half = Z * math.sqrt(self.unit_variance / patients)
        return 2 * (math.sinh(min(half, 50)) if self.metric == "oe_ratio" else half)

    def needed(self, width: float) -> int:
        half = math.asinh(width / 2) if self.metric == "oe_ratio" else width / 2
        return math.ceil(self.unit_variance * (Z / half) ** 2)


@dataclass(frozen=True)
class FollowUp:
    """Distribution functions at `times`, which end at the horizon: of events and of competing events among those
    who have one, and of being lost. `competing` is the share of those without the event who have a competing one."""

    times: Floats
    events: Floats
    lost: Floats
    competing_events: Floats
    competing: float

    @classmethod
    def of(cls, window: Window) -> "FollowUp":
        """As in this cohort, by Aalen-Johansen and reverse Kaplan-Meier."""
        mass, remaining = window.whole.weights[:, 0], np.cumsum(window.weight[::-1])[::-1]
        events, others = (np.cumsum(mass * (window.state == state)) for state in (CASE, COMPETING))
        lost = 1 - np.cumprod(1 - window.lost * window.weight / remaining)
        competing = float(others[-1] / (window.weight.sum() - events[-1]))
        return cls(window.time, events / events[-1], lost, others / (others[-1] or 1), competing)

    @classmethod
    def steady(cls, risk: float, lost: float) -> "FollowUp":
        """Constant rates of the event and of loss, with this chance of being lost before the horizon."""
        times = np.linspace(0, 1, 1001)[1:]
        return cls(times, (1 - (1 - risk) ** times) / risk, 1 - (1 - lost) ** times, times, 0.0)

    def draw(self, distribution: Floats, chances: Floats) -> Floats:
        return np.append(self.times, np.inf)[np.searchsorted(distribution, chances)]


def expected_auc(risks: Floats) -> float:
    """The AUC that these risks have if they are right."""
    values, counts = np.unique(risks, return_counts=True)
    cases, controls = counts * values, counts * (1 - values)
    return float((cases * (np.cumsum(controls) - controls / 2)).sum() / cases.sum() / controls.sum())


def _root(function: Callable[[float], float], low: float, high: float) -> float:
    return cast(float, brentq(function, low, high, xtol=1e-9))


def with_mean(linked: Floats, risk: float, kind: Kind) -> Floats:
    """Risks from linked values, shifted so that they average this risk."""
    reach = 40 + np.abs(linked).max()
    shift = _root(lambda shift: inverse_link(linked + shift, kind).mean() - risk, -reach, reach)
    return inverse_link(linked + shift, kind)


def spread_like(risks: Floats, weights: Floats, risk: float, kind: Kind) -> Floats:
    """A grid of risks distributed like these, at the level of the cohort's overall risk."""
    grid = np.quantile(risks, (np.arange(_GRID) + 0.5) / _GRID, weights=weights, method="inverted_cdf")
    return with_mean(link(grid, kind), risk, kind)


def normal_risks(risk: float, auc: float, kind: Kind) -> Floats:
    """A grid of risks with this mean and AUC, from a normal linear predictor."""
    normal = ndtri((np.arange(_GRID) + 0.5) / _GRID)
    spread = _root(lambda spread: expected_auc(with_mean(spread * normal, risk, kind)) - auc, 1e-4, 50)
    return with_mean(spread * normal, risk, kind)


def binary_precision(risks: Floats, threshold: float) -> list[Precision]:
    """Riley's closed forms: the information matrix for the slope, and Marsh et al. (2020) for net benefit."""
    risk, auc, linked = float(risks.mean()), expected_auc(risks), link(risks, "binary")
    spread = expit(linked) * expit(-linked)
    centred = linked - np.average(linked, weights=spread)
    wanted = (TARGET_WIDTHS["auc"] / 2 / Z) ** 2
    patients = _root(lambda n: auc_variance(auc, n * risk, n * (1 - risk)) - wanted, 1e-3, 1e15)
    flagged = risks >= threshold
    sensitivity, false_rate = risks[flagged].sum() / risks.sum(), (1 - risks[flagged]).sum() / (1 - risks).sum()
    cost = (1 - risk) / risk * threshold / (1 - threshold)
    of_cases = sensitivity * (1 - sensitivity) / risk
    of_controls = cost**2 * false_rate * (1 - false_rate + false_rate / risk) / (1 - risk)
    return [
        Precision("oe_ratio", (1 - risk) / risk),
        Precision("calibration_slope", 1 / float((spread * centred**2).mean())),
        Precision("auc", wanted * patients),
        Precision("standardised_net_benefit", float(of_cases + of_controls)),
    ]


def simulate_outcome(risks: Floats, follow_up: FollowUp, random: np.random.Generator) -> Outcome:
    """Events under proportional hazards with exactly these risks by the horizon, and losses unrelated to them."""
    chance, other, when, loss = random.random((4, len(risks)))
    risks = np.clip(risks, 1e-12, 1 - 1e-12)
    share_of_hazard = np.log1p(-chance) / np.log1p(-risks)
    time = follow_up.draw(follow_up.events, _share_of_events(risks, share_of_hazard))
    competing = np.isinf(time) & (other < follow_up.competing)
    time = np.where(competing, follow_up.draw(follow_up.competing_events, when), time)
    lost = np.minimum(follow_up.draw(follow_up.lost, loss), follow_up.times[-1])
    return Outcome.of((1 + competing) * (time <= lost), np.minimum(time, lost), competing=follow_up.competing > 0)


def _share_of_events(risks: Floats, share_of_hazard: Floats) -> Floats:
    """The share of all events that have happened once the baseline has reached this share of its last value."""
    steps, sample = np.linspace(0, 1, 101), np.quantile(risks, (np.arange(500) + 0.5) / 500)
    happened = -np.expm1(np.outer(steps, np.log1p(-sample))).sum(axis=1) / sample.sum()
    return np.where(share_of_hazard <= 1, np.interp(share_of_hazard, steps, np.minimum(happened, 1)), 2.0)


def simulated_precision(risks: Floats, follow_up: FollowUp, threshold: float, seed: int) -> list[Precision]:
    """The standard errors of the one evaluation in a large simulated cohort, which shrink as 1 / sqrt(patients)."""
    size = int(np.clip(SIMULATED_EVENTS / risks.mean() / (1 - follow_up.lost[-1]), len(risks), MOST_SIMULATED))
    risks, horizon = np.tile(risks, size // len(risks)), float(follow_up.times[-1])
    outcome = simulate_outcome(risks, follow_up, np.random.default_rng(seed))
    measures = (ObservedOverExpected, CalibrationSlope, Auc)
    found = evaluate(outcome, horizon, [Prediction("", risks)], resampling=Resampling(0), measures=measures)
    errors = {name: found.get(name, "").standard_error for name in ("oe_ratio", "calibration_slope", "auc")}
    errors["standardised_net_benefit"] = _benefit_error(outcome.at(horizon), risks >= threshold, threshold)
    return [Precision(metric, error**2 * len(risks)) for metric, error in errors.items() if error is not None]


def _benefit_error(window: Window, flagged: Flags, threshold: float) -> float | None:
    """The standard error of net benefit over observed risk, from its influence function."""
    flagged, odds = flagged[window.order], threshold / (1 - threshold)
    if not (flagged.any() and window.case.any()):
        return None
    among, benefit = window.take(flagged), np.zeros(len(window))
    benefit[flagged] = (1 + odds) * among.derivative(among.case) - odds
    cases = window.derivative(window.case)
    return float(np.linalg.norm(benefit - cases * benefit.sum() / cases.sum()) / cases.sum())
