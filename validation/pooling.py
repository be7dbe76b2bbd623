"""Rubin's rules (Rubin 1987), for one estimate and for a whole evaluation repeated on each imputation."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .arrays import Floats
from .comparison.significance import Significance
from .estimate import USABLE_RESAMPLES, Estimate, Key, Z, not_estimable, percentile
from .evaluation import Evaluation
from .scales import LOG, LOGIT, NATURAL, SHARE, Scale

RUBIN = "Rubin's rules"


# As advised by Marshall et al. 2009 and Snell et al. 2018. Rates stay as they are, so that a table of them adds up.
_SHARES = ("expected_risk", "brier", "ici", "e50", "e90", "calibration_curve")
_RATES = ("sensitivity", "specificity", "ppv", "npv", "flag_rate")
SCALES = {
    **dict.fromkeys(("auc", "c_harrell", "c_uno", "observed_risk"), LOGIT),
    "oe_ratio": LOG,
    **dict.fromkeys((*_SHARES, *_RATES), SHARE),
}


def pool_estimates(estimates: Sequence[Estimate], scale: Scale = NATURAL) -> Estimate:
    """The mean on that scale, with t limits from the variance within and between imputations.

    An estimate that is the same in every imputation keeps its own limits.
    """
    if all(estimate == estimates[0] for estimate in estimates):
        return estimates[0]
    usable = [estimate for estimate in estimates if estimate.value is not None]
    if len(usable) < max(USABLE_RESAMPLES * len(estimates), 2):
        reason = next(estimate.reason for estimate in estimates if estimate.value is None)
        return not_estimable(f"In some imputations: {reason}" if usable else reason or "")
    values = np.array([estimate.value for estimate in usable])
    if not scale.holds(values):
        scale = Scale(bounds=scale.bounds)
    scaled = scale.to(values)
    value = float(scale.back(scaled.mean()))
    errors = np.array([_standard_error(estimate) for estimate in usable]) * scale.slope(values)
    if not np.isfinite(errors).all():
        return Estimate(value, reason=next((estimate.reason for estimate in usable if estimate.reason), None))
    total = math.sqrt(np.mean(errors**2) + _between(scaled))
    reach = _t_quantile(scaled, total) * total
    lower, upper = np.clip(scale.back(scaled.mean() + np.array([-reach, reach])), *scale.bounds).tolist()
    error = total / float(scale.slope(np.array(value)))
    usual = min(usable, key=lambda estimate: estimate.has_score_limits)
    return Estimate(value, lower, upper, f"{usual.method}, {RUBIN}", standard_error=error)


def pool_evaluations(evaluations: Sequence[Evaluation]) -> Evaluation:
    """One evaluation from one for each imputation, each with its own share of the resamples.

    A metric's name chooses its scale and bounds, so a difference must not go under the name of what it compares.

    The pooled replicates and influence have Rubin's total variance, and so has any difference between them.
    """
    if len(evaluations) == 1:
        return evaluations[0]
    pooled, absent = Evaluation(), not_estimable("It does not apply.")
    shares = [max(map(len, evaluation.replicates.values()), default=0) for evaluation in evaluations]
    for key in dict.fromkeys(key for evaluation in evaluations for key in evaluation.estimates):
        estimates = [evaluation.estimates.get(key, absent) for evaluation in evaluations]
        scale = SCALES.get(key.metric, NATURAL)
        pooled.estimates[key] = estimate = pool_estimates(estimates, scale)
        if estimate.value is None:
            continue
        values = np.array([np.nan if found.value is None else found.value for found in estimates])
        if all(key in evaluation.influence for evaluation in evaluations):
            within = [evaluation.influence[key] / math.sqrt(len(values)) for evaluation in evaluations]
            pooled.influence[key] = np.concatenate([*within, _departures(values) / math.sqrt(len(values))])
        if any(key in evaluation.replicates for evaluation in evaluations):
            pooled.replicates[key] = _replicates(
                evaluations, shares, key, estimate.value + _departures(values) - values
            )
            if not all(found.has_score_limits for found in estimates):
                pooled.estimates[key] = _resampled(estimate.value, pooled.replicates[key], estimates, scale)
    return pooled


def pool_tests(tests: Sequence[Significance]) -> Significance:
    """One chi-square test from one for each imputation: the D2 rule of Li, Meng, Raghunathan and Rubin 1991.

    The statistic is the chi-square value that has the pooled p-value.
    """
    from scipy.special import chdtri, fdtrc

    if absent := next((test for test in tests if test.statistic is None or not test.degrees), None):
        return absent
    statistics, count = np.maximum([test.statistic or 0.0 for test in tests], 0), len(tests)
    if not np.ptp(statistics):
        return tests[0]
    degrees, increase = max(test.degrees or 0 for test in tests), _between(np.sqrt(statistics))
    ratio = max(statistics.mean() / degrees - (count + 1) / (count - 1) * increase, 0) / (1 + increase)
    p_value = float(fdtrc(degrees, degrees ** (-3 / count) * (count - 1) * (1 + 1 / max(increase, 1e-6)) ** 2, ratio))
    return Significance(float(chdtri(degrees, p_value)) if p_value else degrees * float(ratio), degrees, p_value)


def missing_information(values: Sequence[float], pooled: Estimate) -> float | None:
    """The share of the pooled variance that is due to the missing values."""
    return min(_between(np.array(values)) / pooled.standard_error**2, 1.0) if pooled.standard_error else None


def _standard_error(estimate: Estimate) -> float:
    if estimate.standard_error:
        return estimate.standard_error
    # Without an error of its own, it is a rate of 0 or 1, whose limits lie all on one side.
    return math.nan if estimate.lower is None or estimate.upper is None else (estimate.upper - estimate.lower) / Z


def _between(values: Floats) -> float:
    return float((1 + 1 / len(values)) * values.var(ddof=1))


def _t_quantile(values: Floats, total_error: float) -> float:
    from scipy.special import stdtrit

    share = min(_between(values) / total_error**2, 1.0) if total_error else 0.0
    return float(stdtrit((len(values) - 1) / share**2, 0.975)) if share > 1e-6 else Z


def _departures(values: Floats) -> Floats:
    """From the mean, stretched so that their mean square is (1 + 1/m) times the variance between imputations."""
    count = np.isfinite(values).sum()
    return (values - np.nanmean(values)) * math.sqrt((count + 1) / (count - 1))


def _replicates(evaluations: Sequence[Evaluation], shares: Sequence[int], key: Key, shifts: Floats) -> Floats:
    parts = zip(evaluations, shares, shifts, strict=True)
    return np.concatenate([found.replicates.get(key, np.full(share, np.nan)) + shift for found, share, shift in parts])


def _resampled(value: float, replicates: Floats, estimates: Sequence[Estimate], scale: Scale) -> Estimate:
    """Percentile limits, widened from the normal to the t quantile."""
    methods = (estimate.method for estimate in estimates if estimate.method and not estimate.has_score_limits)
    found = percentile(value, replicates, next(methods, None) or "bootstrap percentile")
    values = np.array([estimate.value for estimate in estimates if estimate.value is not None])
    if found.lower is None or found.upper is None or not np.ptp(values):
        return found
    stretch = _t_quantile(values, found.standard_error or 0.0) / Z
    lower, upper = np.clip(value + stretch * (np.array([found.lower, found.upper]) - value), *scale.bounds).tolist()
    return replace(found, lower=lower, upper=upper, method=f"{found.method}, {RUBIN}")
