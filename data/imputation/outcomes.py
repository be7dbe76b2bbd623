"""The outcome as predictors of a missing input."""

from dataclasses import dataclass

import numpy as np

from ...validation.arrays import Floats, Ints
from ...validation.outcome import Outcome
from ...validation.regression.fits import Fit, fit_cox

_EVENTS, _OTHERS = 5_000, 15_000


def outcome_predictors(outcome: Outcome) -> Floats:
    """One row for each predictor: the indicator of each kind of event and, with follow-up, its Nelson-Aalen hazard
    at the patient's own time (White and Royston 2009)."""
    indicators = [outcome.status == code for code in (1, 2) if (outcome.status == code).any()]
    hazards = []
    if outcome.kind != "binary":
        place = np.unique(outcome.time, return_inverse=True)[1]
        at_risk = np.cumsum(np.bincount(place)[::-1])[::-1]
        hazards = [np.cumsum(np.bincount(place, happened) / at_risk)[place] for happened in indicators]
    return np.array([*indicators, *hazards], dtype=np.float32).reshape(-1, len(outcome))


def hazard_sample(outcome: Outcome) -> tuple[Ints, Floats]:
    """Evenly spaced rows with and without an event, enough for a Cox fit, and how many rows each stands for."""
    rows, weights = [], []
    for side, most in ((outcome.status > 0, _EVENTS), (outcome.status == 0, _OTHERS)):
        step = int(side.sum()) // most + 1
        rows.append(np.flatnonzero(side)[::step])
        weights.append(np.full(len(rows[-1]), float(step)))
    return np.concatenate(rows), np.concatenate(weights)


@dataclass(frozen=True)
class OwnHazard:
    """The hazard that a patient had built up by their own time, given their other inputs.

    Staying event-free says more about an input the higher this is. With the Nelson-Aalen hazard alone, which is the
    same for everyone at one time, strong predictors are imputed too weakly and a true slope of 1 comes out near 0.9.
    """

    fits: dict[int, Fit]
    ceilings: dict[int, float]

    @classmethod
    def of(cls, x: Floats, outcome: Outcome, weights: Floats) -> "OwnHazard":
        """One Cox model for each kind of event, the event of interest last."""
        fits, ceilings = {}, {}
        for code in (2, 1):
            happened = outcome.status == code
            if happened.any() and (fit := fit_cox(x, outcome.time, happened, weights=weights, ridge=5.0)).converged:
                fits[code], ceilings[code] = fit, float(np.quantile(_hazard(fit, x, outcome.time), 0.999))
        return cls(fits, ceilings)

    def predictors(self, x: Floats, outcome: Outcome, rows: Ints) -> list[Floats]:
        """Curves in that hazard, ending in the hazard itself."""
        terms = []
        for code, fit in self.fits.items():
            hazard = np.minimum(_hazard(fit, x, outcome.time[rows]), self.ceilings[code])
            terms += [np.sqrt(hazard) * (outcome.status[rows] == code), np.sqrt(hazard), hazard]
        return terms


def _hazard(fit: Fit, x: Floats, time: Floats) -> Floats:
    return fit.hazard_at(time) * np.exp(np.minimum(x @ fit.coefficients - fit.centre @ fit.coefficients, 30))
