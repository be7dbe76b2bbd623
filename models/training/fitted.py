"""What a learner is given and what it hands back."""

from dataclasses import dataclass

import numpy as np

from ...validation.arrays import Floats
from ..parts.estimators import Hazards, Logistic
from ..parts.part import Estimator
from .learners.likelihood import Likelihood
from .sample import Sample

Settings = dict[str, float]


@dataclass(frozen=True)
class Fitted:
    """`importance` has one value for each column, or none."""

    estimator: Estimator
    importance: Floats | None = None


def with_risk(scorer: Estimator, sample: Sample, scores: Floats | None = None) -> Estimator:
    """Log odds as they are; log hazard ratios with the baseline that these rows give them, for absolute risk."""
    if sample.binary:
        return Logistic(inner=scorer)
    likelihood = Likelihood(sample.outcome)
    scores = scorer.score(sample.x) if scores is None else scores
    hazard = likelihood.baseline_hazard(np.clip(scores[likelihood.order], -50, 50), sample.times)
    return Hazards(inner=scorer, times=sample.times, cumulative_hazard=hazard)
