"""Are hazards proportional? The Schoenfeld test, and two models that do without the assumption."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints
from ..comparison.significance import Significance
from ..estimate import Estimate
from ..outcome import EVENT_FREE, Window
from .fits import Fit
from .inference import all_zero, by_patient, exponentiated, fit_window
from .risk_sets import RiskSets

Transform = Literal["km", "rank", "identity"]
FEWEST_EVENTS_IN_PERIOD = 30
MOST_PERIODS = 3


def _transformed_time(window: Window, transform: Transform) -> Floats:
    first, after = (np.searchsorted(window.time, window.time, side=side) for side in ("left", "right"))
    if transform == "km":
        remaining = np.cumsum(window.weight[::-1])[::-1]
        return 1 - np.append(1.0, np.cumprod(1 - window.case * window.weight / remaining))[first]
    return (first + after + 1) / 2 if transform == "rank" else window.time


def schoenfeld_tests(
    window: Window, x: Floats, fit: Fit, terms: Sequence[Ints | range], transform: Transform = "km"
) -> list[Significance]:
    """For each set of columns, the exact score test for adding x g(t) to the Cox fit, as in R's cox.zph
    (Grambsch and Therneau 1994). Unless rows are independent, the score's variance is taken over patients."""
    sets = RiskSets(window, x, (x - fit.centre) @ fit.coefficients)
    g, ones = _transformed_time(window, transform), np.ones(len(x))
    g = g - g[window.case].mean()
    scores, cross = sets.scores(g), sets.information(g)
    explained = np.linalg.solve(sets.information(ones), cross)
    if window.independent:
        variance = sets.information(g * g) - cross @ explained
    else:
        efficient = by_patient(window, scores - sets.scores(ones) @ explained)
        variance = efficient.T @ efficient
    score = scores.sum(axis=0)
    return [all_zero(score[columns], variance[columns][:, columns]) for columns in terms]


def period_ends(window: Window, fewest_events: int = FEWEST_EVENTS_IN_PERIOD) -> list[float]:
    """Round times that cut follow-up into up to three periods with about equal numbers of events."""
    times = window.time[window.case]
    for periods in range(min(len(times) // fewest_events, MOST_PERIODS), 1, -1):
        cuts = [float(f"{cut:.2g}") for cut in np.quantile(times, np.arange(1, periods) / periods)]
        if np.bincount(np.searchsorted(cuts, times), minlength=periods).min() >= fewest_events / 2:
            return [*cuts, float(window.time[-1])]
    return []


def fits_by_period(window: Window, x: Floats, ends: Sequence[float]) -> list[Fit]:
    """Coefficients that change at the given times, as R's survSplit with x:strata(period). The partial likelihood
    factorises, so each period is a fit of its own on those who entered it."""
    fits = []
    for start, end in zip([-np.inf, *ends], ends, strict=False):
        entered = window.time > start
        part = window.take(entered)
        part = replace(part, state=np.where(part.time > end, EVENT_FREE, part.state), time=np.minimum(part.time, end))
        fits.append(fit_window(part, x[entered]))
    return fits


@dataclass(frozen=True)
class AcceleratedFit:
    """A time ratio above 1 means that the event comes later. `aic` holds each distribution that converged."""

    distribution: str
    aic: dict[str, float]
    time_ratios: list[Estimate]


def accelerated_failure(window: Window, x: Floats, units: Floats) -> AcceleratedFit | None:
    """The Weibull, log-normal or log-logistic model with the lowest AIC, as R's survreg; ratios are per `units`.

    A time of 0 becomes half of the shortest other. Weighted or repeated rows get no limits.
    """
    import pandas as pd
    from lifelines import LogLogisticAFTFitter, LogNormalAFTFitter, WeibullAFTFitter
    from lifelines.exceptions import ConvergenceError

    spread, size = x.std(axis=0), x.shape[1]
    frame = pd.DataFrame((x - x.mean(axis=0)) / spread).add_prefix("x")
    frame["time"] = np.maximum(window.time, window.time[window.time > 0].min(initial=np.inf) / 2)
    frame["event"], frame["weight"] = window.case, window.weight / window.weight.mean()
    kinds = {"Weibull": WeibullAFTFitter, "log-normal": LogNormalAFTFitter, "log-logistic": LogLogisticAFTFitter}
    fitted = {}
    for name, kind in kinds.items():
        # lifelines warns of weights that are not whole, and of overflow on the way to a maximum.
        with warnings.catch_warnings(action="ignore"):
            try:
                fitted[name] = kind().fit(frame, "time", "event", weights_col="weight")
            except ConvergenceError:
                continue
    if not fitted:
        return None
    aic = {name: float(fit.AIC_) for name, fit in fitted.items()}
    best = min(aic, key=aic.__getitem__)
    values, errors = (
        np.array([part.xs(f"x{column}", level=1).iloc[0] for column in range(size)]) * units / spread
        for part in (fitted[best].params_, fitted[best].standard_errors_)
    )
    found = [exponentiated(value, error) for value, error in zip(values, errors, strict=True)]
    if not window.independent:
        reason = "Time ratios have no limits when rows repeat or carry weights."
        found = [Estimate(ratio.value, reason=ratio.reason or reason) for ratio in found]
    return AcceleratedFit(best, aic, found)
