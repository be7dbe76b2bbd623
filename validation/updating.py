"""Model updating in three nested steps, a closed test to choose between them, and their optimism.

Each step regresses the outcome on the model's own linked risk (or score), as the calibration slope does: logistic,
Cox, or for competing risks least squares on pseudo-values.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from .arrays import Floats
from .comparison.significance import Significance, chi_square
from .estimate import USABLE_RESAMPLES, Estimate, Key
from .evaluation import Evaluation, Prediction, evaluate
from .measures.calibration import inverse_link
from .measures.measure import Measure, Subject
from .outcome import Outcome, Window
from .regression.fits import Fit, Regression
from .regression.inference import all_zero, by_patient, fit_window, wald_test
from .regression.newton import CLOGLOG, COX, LOGISTIC
from .regression.risk_sets import RiskSets
from .resampling import Resampling, poisson_counts
from .tasks import map_tasks

Step = Literal["none", "baseline", "slope", "refit"]
SIGNIFICANCE = 0.05
FEWEST_RESAMPLES, MOST_RESAMPLES = 10, 200
# Optimism shrinks as the cohort grows, and so does the number of resamples that pins it down.
RESAMPLED_ROWS = 1_000_000
_FAMILIES = {"binary": LOGISTIC, "survival": COX, "competing": CLOGLOG}


@dataclass(frozen=True)
class Equation:
    """link(new risk) = intercept + slope z + coefficients . x, z being the old linked risk or score."""

    intercept: float
    slope: float
    coefficients: list[float]

    def linked(self, z: Floats, x: Floats) -> Floats:
        return self.intercept + self.slope * z + x[:, : len(self.coefficients)] @ np.array(self.coefficients)


class Update:
    """One step, fitted. `z` and `x` are in the window's order; no column of x may be a combination of z and others.

    z is always an offset as well, unless `free` (a score on no known scale), so that coefficients are corrections.
    """

    def __init__(self, step: Step, window: Window, z: Floats, x: Floats, *, free: bool = False) -> None:
        self.step: Step = step
        self.window, self.z, self.x = window, z, x
        self.design = np.column_stack([z, x])[:, : {"baseline": 0, "slope": 1}.get(step)]
        self.family, self.held = _FAMILIES[window.kind], 0.0 if free else 1.0
        self.centre = float(z.mean()) * self.held if self.family == COX else 0.0
        self.offset = z * self.held - self.centre
        self.fit: Fit = fit_window(window, self.design, family=self.family, offset=self.offset)

    def equation(self) -> Equation:
        return self._equation(self.fit.equation)

    def resampled_equations(self, counts: Floats) -> list[Equation | None]:
        """The step refitted under each column of counts; None where that fails."""
        y = self.window.pseudo_values() if self.family == CLOGLOG else self.window.case
        regression = Regression(self.family, self.design, y, offset=self.offset, time=self.window.time)
        regression.fit(self.window.weight)
        return [self._equation(own) if np.isfinite(own).all() else None for own in regression.refit(counts).T]

    def _equation(self, corrections: Floats) -> Equation:
        intercept, *slopes = corrections.tolist()
        return Equation(intercept - self.centre, self.held + sum(slopes[:1]), slopes[1:])

    def risks(self, equation: Equation) -> Floats:
        return inverse_link(equation.linked(self.z, self.x), self.window.kind)


def _level_test(baseline: Update) -> float:
    """The Wald chi-square for the local Cox baseline at the horizon being the model's own, on the log scale."""
    window = baseline.window
    sets = RiskSets(window, baseline.design, baseline.offset)
    if window.independent:
        variance = (sets.hazard / sets.at_risk).sum() / sets.hazard.sum() ** 2
    else:
        variance = (by_patient(window, sets.baseline_influence()[:, None]) ** 2).sum()
    return float(baseline.equation().intercept ** 2 / variance)


def _against(fullest: Update, simpler: Update | None, baseline: Update | None) -> Significance:
    """Likelihood ratio where there is a likelihood and rows are independent; otherwise Wald, with the sandwich.

    `simpler` is None for the model as it stands. Cox's partial likelihood cannot see the baseline, whose test is
    asymptotically independent of it, and is added.
    """
    size, fit = fullest.design.shape[1], fullest.fit
    by_likelihood = fullest.window.independent and fullest.family != CLOGLOG
    if simpler is not None:
        kept = simpler.design.shape[1]
        if by_likelihood:
            return chi_square(2 * (fit.log_likelihood - simpler.fit.log_likelihood), size - kept)
        return wald_test(fit, range(kept, size))
    assert baseline is not None
    if fullest.family == COX:
        slopes = _against(fullest, baseline, None).statistic if size else 0.0
        return chi_square((slopes or 0.0) + _level_test(baseline), size + 1)
    if by_likelihood:
        as_given = (fullest.window.case * fullest.z - np.logaddexp(0, fullest.z)).sum()
        return chi_square(2 * (fit.log_likelihood - as_given), size + 1)
    return all_zero(fit.coefficients, fit.covariance)


def closed_tests(updates: Sequence[Update], *, has_risk: bool) -> dict[Step, Significance]:
    """The fullest step against each simpler one, simplest first (Vergouwe et al. 2017)."""
    tests: dict[Step, Significance] = {}
    if has_risk and updates[0].step == "baseline":
        tests["none"] = _against(updates[-1], None, updates[0])
    for update in updates[:-1]:
        tests[update.step] = _against(updates[-1], update, None)
    return tests


def closed_choice(tests: dict[Step, Significance], fullest: Step) -> Step:
    """The first step that the fullest does not significantly improve on."""
    for step, test in tests.items():
        if test.p_value is None or test.p_value >= SIGNIFICANCE:
            return step
    return fullest


def optimism_resamples(resamples: int, rows: int) -> int:
    return max(min(resamples, MOST_RESAMPLES, RESAMPLED_ROWS // rows), FEWEST_RESAMPLES)


def corrected_performance(
    outcome: Outcome,
    horizon: float | None,
    update: Update,
    *,
    threshold: float,
    resampling: Resampling,
    measures: Sequence[type[Measure]],
) -> Evaluation:
    """Apparent performance less its optimism: how much better each resample's update does on that resample than
    on the cohort (Harrell et al. 1996). Limits move with the estimate (Noma et al. 2021). The model's name is the
    step's."""
    window, risks = update.window, np.empty(len(outcome))
    risks[window.order] = update.risks(update.equation())
    apparent = evaluate(
        outcome,
        horizon,
        [Prediction(update.step, risks)],
        thresholds=[threshold],
        resampling=resampling,
        measures=measures,
    )
    blocks = replace(resampling, resamples=optimism_resamples(resampling.resamples, len(window))).blocks(len(window))
    task = partial(_optimism, update, threshold, measures, resampling.seed)
    found = [one for block in map_tasks(task, blocks) for one in block]
    corrected = Evaluation()
    for key, estimate in apparent.estimates.items():
        if key.model is not None:
            optimism = np.array([one.get(key, np.nan) for one in found])
            usable = np.isfinite(optimism).mean() >= USABLE_RESAMPLES
            shift = float(np.nanmean(optimism)) if usable else np.nan
            corrected.estimates[key] = _shifted(estimate, shift)
            if key in apparent.replicates:
                corrected.replicates[key] = apparent.replicates[key] - shift
    return corrected


def _optimism(
    update: Update, threshold: float, measures: Sequence[type[Measure]], seed: int, numbers: range
) -> list[dict[Key, float]]:
    """The cohort's own update gains on each resample too, by luck alone. Taking that off removes most of the
    simulation error, and leaves none where a step cannot change a measure."""
    window = update.window
    counts = poisson_counts(window.patient, seed, numbers) * window.weight[:, None]

    def gains(equation: Equation, columns: Floats) -> dict[Key, Floats]:
        subject, draw, found = Subject(window, update.risks(equation), np.array([threshold])), window.draw(columns), {}
        for measure in (kind(subject) for kind in measures):
            if not measure.obstacle() and np.isfinite(on_cohort := measure.point()).all():
                keys = [Key(metric, update.step, at) for metric, at in measure.names()]
                found.update(zip(keys, measure.compute(draw) - on_cohort[:, None], strict=True))
        return found

    luck = gains(update.equation(), counts)
    return [
        {key: gain[0] - luck[key][lane] for key, gain in gains(equation, counts[:, [lane]]).items() if key in luck}
        if equation
        else {}
        for lane, equation in enumerate(update.resampled_equations(counts))
    ]


def _shifted(estimate: Estimate, shift: float) -> Estimate:
    if estimate.value is None:
        return estimate
    if np.isnan(shift):
        return Estimate(None, reason="Optimism could not be estimated: the update failed in too many resamples.")
    return estimate.minus(shift)
