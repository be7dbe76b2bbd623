"""Fits a learner with what surrounds it: resampling, recalibration and stacking."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...validation.arrays import Floats
from ...validation.outcome import Outcome
from ...validation.tasks import map_tasks
from ..parts.combining import Recalibrated, RiskScale, on_scale
from ..parts.estimators import Hazards, Linear, Logistic
from ..parts.learned import Blend
from ..parts.part import Estimator
from ..parts.trees import TreeSum
from .fitted import Settings, with_risk
from .learners.catalogue import Learner
from .learners.from_rows import standardiser
from .learners.regressions import RESCUE_RIDGE, linear_fit
from .recipe import Resampler
from .sample import Sample
from .splits import Fold, folds_of


@dataclass(frozen=True)
class Attempt:
    """One learner with its settings."""

    learner: Learner
    settings: Settings
    resampler: Resampler = "none"
    seed: int = 0

    def needs_recalibration(self, sample: Sample) -> bool:
        weighted = bool(np.ptp(sample.outcome.weight))
        return self.resampler != "none" or self.learner.uncalibrated or (self.learner.counts_rows and weighted)

    def fit(self, sample: Sample) -> Estimator:
        return self.learner.fit(resampled(sample, self.resampler, self.seed), self.settings, self.seed).estimator

    def held_out_risk(self, sample: Sample, fold: Fold) -> Floats:
        """The held-out rows are never resampled."""
        return sample.take(fold[1]).risk_from(self.fit(sample.take(fold[0])))

    def out_of_fold(self, sample: Sample, folds: int) -> Floats:
        parts, risk = folds_of(sample.outcome, folds, self.seed), np.empty(len(sample.x))
        for (_, held), found in zip(parts, map_tasks(partial(self.held_out_risk, sample), parts), strict=True):
            risk[held] = found
        return risk

    def calibrated(self, sample: Sample, folds: int) -> Estimator:
        """If need be, with the intercept and slope that its out-of-fold predictions call for."""
        estimator = self.fit(sample)
        if not self.needs_recalibration(sample):
            return estimator
        if not sample.binary:
            return _with_new_baseline(estimator, sample, self.out_of_fold(sample, folds))
        line = linear_fit(on_scale(self.out_of_fold(sample, folds), "logit")[:, None], sample.outcome)
        intercept, slope = line.intercept, float(line.coefficients[0])
        inner = estimator.inner if isinstance(estimator, Logistic) else None
        if isinstance(inner, Linear):
            shift = intercept + slope * inner.intercept
            return Logistic(inner=Linear(coefficients=slope * inner.coefficients, intercept=shift))
        if isinstance(inner, TreeSum):
            shift = intercept + slope * inner.intercept
            return Logistic(inner=TreeSum(trees=inner.trees, values=slope * inner.values, intercept=shift))
        return Recalibrated(inner=estimator, scale="logit", intercepts=np.array([intercept]), slopes=np.array([slope]))


def _with_new_baseline(estimator: Estimator, sample: Sample, out_of_fold: Floats) -> Estimator:
    """A Cox model of the out-of-fold risks sets the slope and the baseline. Boosted trees stay a sum of trees, which
    is quick to explain."""
    column = on_scale(out_of_fold, "cloglog")[:, None]
    line = linear_fit(column, sample.outcome)
    if isinstance(estimator, Hazards) and isinstance(inner := estimator.inner, TreeSum):
        hazard = np.interp(sample.horizon, estimator.times, estimator.cumulative_hazard)
        slope, start = float(line.coefficients[0]), inner.intercept + float(np.log(max(hazard, 1e-12)))
        scorer = TreeSum(trees=inner.trees, values=slope * inner.values, intercept=line.intercept + slope * start)
    else:
        scorer = Blend(
            members=(estimator,),
            weights=line.coefficients,
            intercept=line.intercept,
            time=sample.horizon,
            scale="cloglog",
        )
    return with_risk(scorer, sample, line.score(column))


def resampled(sample: Sample, resampler: Resampler, seed: int) -> Sample:
    """As many rows with the event as without."""
    rarer = np.bincount(sample.outcome.status == 1, minlength=2).min()
    if resampler == "none" or rarer < 2:
        return sample
    from imblearn.over_sampling import SMOTE
    from imblearn.under_sampling import RandomUnderSampler

    if resampler == "undersample":
        numbers = np.arange(len(sample.x))[:, None]
        kept: Any = RandomUnderSampler(random_state=seed).fit_resample(numbers, sample.outcome.status)
        return sample.take(kept[0][:, 0])
    scale, smote = standardiser(sample.x), SMOTE(k_neighbors=int(min(5, rarer - 1)), random_state=seed)
    made: Any = smote.fit_resample(scale.apply(sample.x), sample.outcome.status)
    x = np.vstack([sample.x, made[0][len(sample.x) :] * scale.scale + scale.centre])
    return replace(sample, x=x, outcome=Outcome.of(made[1]))


def fit_stack(sample: Sample, members: list[Attempt], folds: int) -> Estimator:
    """A regression on the members' out-of-fold predictions, which also sets the baseline (Wolpert 1992)."""
    scale: RiskScale = "logit" if sample.binary else "cloglog"
    columns = np.column_stack([on_scale(member.out_of_fold(sample, folds), scale) for member in members])
    line = linear_fit(columns, sample.outcome, RESCUE_RIDGE)
    fitted = tuple(member.fit(sample) for member in members)
    blend = Blend(members=fitted, weights=line.coefficients, intercept=line.intercept, time=sample.horizon, scale=scale)
    return with_risk(blend, sample, line.score(columns))
