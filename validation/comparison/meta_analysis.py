"""Random-effects pooling of one measure over sites (Debray et al. 2017; Snell et al. 2018)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..estimate import Estimate, not_estimable
from ..scales import NATURAL, Scale

METHOD = "random effects (REML, Hartung-Knapp)"


@dataclass(frozen=True)
class Pooled:
    """`new_site` holds the 95% prediction interval. `tau_squared` is on the scale of pooling, and `i_squared` is
    the share of the variation that is more than chance."""

    mean: Estimate
    new_site: Estimate
    sites: int
    tau_squared: float | None = None
    i_squared: float | None = None


def pool(estimates: Sequence[Estimate], scale: Scale = NATURAL) -> Pooled:
    """REML with Hartung-Knapp limits, as metafor's rma(test = "knha"), and the prediction interval on k - 2 degrees
    of freedom (Riley et al. 2011). Estimates with no standard error, or at the edge of the scale, are left out."""
    from scipy.special import stdtrit

    usable = [point for estimate in estimates if (point := _to_scale(estimate, scale))]
    if (sites := len(usable)) < 2:
        absent = not_estimable("Pooling needs two sites with an estimate and its limits.")
        return Pooled(absent, absent, sites)
    values, errors = np.array(usable).T
    tau_squared = _between_variance(values, errors**2)
    weights = 1 / (errors**2 + tau_squared)
    mean = float(np.average(values, weights=weights))
    error = math.sqrt(np.average((values - mean) ** 2, weights=weights) / (sites - 1))
    precision = errors**-2.0
    typical = (sites - 1) * precision.sum() / (precision.sum() ** 2 - precision @ precision)

    def interval(spread: float, degrees: int, method: str) -> Estimate:
        half = float(stdtrit(degrees, 0.975)) * spread
        value, lower, upper = scale.back(mean + np.array([0, -half, half])).tolist()
        return Estimate(value, lower, upper, method)

    new_site = (
        interval(math.sqrt(tau_squared + error**2), sites - 2, "prediction interval")
        if sites > 2
        else not_estimable("A prediction interval needs three sites.")
    )
    share = float(tau_squared / (tau_squared + typical))
    return Pooled(interval(error, sites - 1, METHOD), new_site, sites, tau_squared, share)


def _between_variance(values: Floats, variances: Floats) -> float:
    """Maximise the restricted likelihood: over a grid, since it can have two peaks, and then beside the best point."""
    from scipy.optimize import minimize_scalar

    def deviance(tau: float) -> float:
        weights = 1 / (variances + tau**2)
        residuals = values - np.average(values, weights=weights)
        return float(weights @ residuals**2 - np.log(weights).sum() + np.log(weights.sum()))

    if not (span := float(np.ptp(values))):
        return 0.0
    grid = np.append(0, np.geomspace(1e-4, 2, 60) * span)
    best = int(np.argmin([deviance(tau) for tau in grid]))
    if not best:
        return 0.0
    bounds = grid[best - 1], grid[min(best + 1, len(grid) - 1)]
    found = minimize_scalar(deviance, bounds=bounds, method="bounded", options={"xatol": 1e-9 * span})
    return float(found.x) ** 2  # pyright: ignore[reportAttributeAccessIssue]


def _to_scale(estimate: Estimate, scale: Scale) -> tuple[float, float] | None:
    """The value and, by the delta method, its standard error."""
    value, error = estimate.value, estimate.standard_error
    if value is None or not error or error < 1e-12 or not scale.holds(value):
        return None
    return float(scale.to(np.array(value))), error * float(scale.slope(np.array(value)))
