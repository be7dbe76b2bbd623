"""A sample of cases and controls, on which the checks ask whether a change of an input would fit the outcome."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...validation.arrays import Flags, Floats, Ints
from ...validation.outcome import Outcome

MOST_CASES, MOST_CONTROLS = 2_000, 3_000
FEWEST = 10
CLEAR, SUGGESTIVE, CHANCE = 25.0, 10.0, 4.0
"""Differences of deviance."""
_CERTAIN = 1e-9


@dataclass(frozen=True)
class Fit:
    """`shift` is what must be added to the log-odds to match the observed risk. `deviance` is that of the risks as
    they are, and `shifted` what remains of it after the shift: the part that an error of level cannot explain."""

    mean: float
    shift: float
    deviance: float
    shifted: float


@dataclass(frozen=True)
class Sample:
    """`rows` are places in the cohort. Weights undo censoring and the sampling, and average 1 among the cases."""

    rows: Ints
    case: Flags
    weight: Floats

    @property
    def observed(self) -> float:
        return float(np.average(self.case, weights=self.weight))

    def enough(self, among: Flags | None = None) -> bool:
        case = self.case if among is None else self.case[among]
        return min(case.sum(), (~case).sum()) >= FEWEST

    def take(self, among: Flags) -> "Sample":
        return Sample(self.rows[among], self.case[among], self.weight[among])

    def fit(self, risks: Floats) -> Fit:
        from scipy.optimize import brentq
        from scipy.special import expit, logit

        odds, observed = logit(np.clip(risks, _CERTAIN, 1 - _CERTAIN)), self.observed
        shift: float = brentq(lambda a: np.average(expit(odds + a), weights=self.weight) - observed, -60, 60, xtol=1e-3)  # pyright: ignore
        signs = np.where(self.case, -1, 1)
        deviances = (2 * float(self.weight @ np.logaddexp(0, signs * (odds + a))) for a in (0, shift))
        return Fit(float(np.average(risks, weights=self.weight)), shift, *deviances)


def draw_sample(outcome: Outcome, rows: Ints, horizon: float | None) -> Sample:
    """`outcome` holds those rows of the cohort."""
    window, random = outcome.at(horizon), np.random.default_rng(0)
    # Without follow-up no one is censored, which spares loading the compiled kernels.
    weight, places = window.weight * (1.0 if horizon is None else window.censoring_weight), []
    for group, most in ((window.case, MOST_CASES), (window.control, MOST_CONTROLS)):
        members = np.flatnonzero(group)
        places.append(random.choice(members, most, replace=False) if len(members) > most else members)
        weight[members] *= max(len(members) / most, 1)
    chosen = np.concatenate(places)
    scale = weight[places[0]].mean() if len(places[0]) else 1.0
    return Sample(rows[window.order[chosen]], window.case[chosen], weight[chosen] / scale)


def separation(values: Floats, case: Flags) -> tuple[float, float]:
    """The unweighted AUC of recorded values as a screen, and its distance from 0.5 in null standard errors."""
    known = ~np.isnan(values)
    cases, controls = int(case[known].sum()), int((~case[known]).sum())
    if min(cases, controls) < FEWEST:
        return 0.5, 0.0
    auc = (pd.Series(values[known]).rank().to_numpy()[case[known]].mean() - (cases + 1) / 2) / controls
    return float(auc), float((auc - 0.5) / np.sqrt((cases + controls + 1) / (12 * cases * controls)))
