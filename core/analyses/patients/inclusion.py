"""The main results again, with each analysed patient standing in for the excluded patients like them."""

from dataclasses import dataclass, field

import numpy as np

from ....data.imputation.features import Feature
from ....validation.arrays import Floats
from ....validation.balance import effective_size
from ....validation.weights.inclusion import inclusion_probability
from ...balance.reruns import Rerun, rerun
from ...results import Results
from ...run import Run
from ..analysis import Analysis
from .characteristics import described_columns

LARGEST_WEIGHT = 20.0
EXCLUDED_PER_TERM, FEWEST_TERMS, MOST_TERMS = 5, 10, 60


@dataclass(frozen=True)
class InclusionWeighting:
    """`reason` says why there are no `values`. `capped` is whether some patients had almost no chance of inclusion."""

    reason: str | None = None
    predictors: list[str] = field(default_factory=list)
    effective_size: int | None = None
    capped: bool = False
    values: list[Rerun] = field(default_factory=list)


def _terms(run: Run) -> dict[str, Floats]:
    """The outcome if everyone has it, the model's inputs, then other characteristics as far as the excluded allow.

    A column that only excluded patients lack is no use: no analysed patient could stand in for them.
    """
    cohort, analysed, study = run.preparation.cohort, run.preparation.analysed, run.study
    room = np.clip(min(analysed.sum(), (~analysed).sum()) // EXCLUDED_PER_TERM, FEWEST_TERMS, MOST_TERMS)
    outcome = {name: name == study.event for name in (study.event, study.time) if name}
    known = outcome if all(cohort.column(name).notna().all() for name in outcome) else {}
    terms = {}
    for name, is_category in (known | described_columns(run)).items():
        gaps = cohort.column(name).isna().to_numpy()
        if gaps[analysed].all() or (gaps.any() and not gaps[analysed].any()):
            continue
        feature = Feature.of(cohort.column(name), is_category=is_category)
        x = feature.encode(np.where(gaps, feature.typical, feature.values(cohort.column(name))))
        if 0 < len(x := np.vstack([x, gaps]) if gaps.any() else x) <= room:
            terms[name], room = x, room - len(x)
    return terms


def _inclusion(run: Run, results: Results) -> InclusionWeighting | None:
    analysed = run.preparation.analysed
    if not run.study.weight_for_inclusion:
        return None
    if analysed.all() or run.privacy.is_small(int((~analysed).sum())):
        return InclusionWeighting(f"{'No' if analysed.all() else 'Almost no'} eligible patient was excluded.")
    if not (terms := _terms(run)):
        return InclusionWeighting("Nothing is recorded for both the excluded and the analysed patients.")
    if (chance := inclusion_probability(np.vstack([*terms.values()]).T, analysed, run.study.seed)) is None:
        return InclusionWeighting("The model of who was analysed did not converge.")
    weights = 1 / np.maximum(chance[analysed], 1 / LARGEST_WEIGHT)
    capped = bool(np.mean(chance < 1 / LARGEST_WEIGHT) > 0.01)
    size = round(effective_size(weights * run.outcome.weight))
    return InclusionWeighting(None, [*terms], size, capped, rerun(run.weighted(weights)))


ANALYSIS = Analysis("inclusion_weighting", 52, "Weighting for the probability of inclusion", _inclusion)
