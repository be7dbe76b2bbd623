"""What was imputed, whether the chains settled, and the complete-case results."""

from dataclasses import dataclass

import numpy as np

from ....data.imputation.convergence import is_drifting, scale_reduction
from ....validation.estimate import Key
from ....validation.measures.auc import Auc
from ....validation.pooling import missing_information
from ...balance.reruns import Rerun, rerun
from ...privacy import Count
from ...results import Results
from ...run import Run
from ..analysis import Analysis

TRACED_CHAINS = 5


@dataclass(frozen=True)
class ImputedColumn:
    """`traces` holds, for a few chains, the mean imputed value after each sweep. For a category it is the share
    imputed at another level than the commonest."""

    column: str
    imputed: Count
    is_category: bool
    traces: list[list[float]]
    scale_reduction: float | None
    drifting: bool


@dataclass(frozen=True)
class Imputation:
    """`missing_information` is the share of the variance of the leading AUC that the missing values cause."""

    imputations: int
    incomplete: Count
    complete: Count
    predictors: list[str]
    columns: list[ImputedColumn]
    missing_information: float | None
    complete_cases: list[Rerun]

    @property
    def unsettled(self) -> list[str]:
        return [found.column for found in self.columns if found.drifting]


def _imputation(run: Run, results: Results) -> Imputation | None:
    completion = run.completion
    if not completion.incomplete.any():
        return None
    rows = np.flatnonzero(~completion.incomplete)
    incomplete, complete = run.privacy.parts([len(run.outcome) - len(rows), len(rows)])
    record = Imputation(
        len(run.imputations),
        incomplete,
        complete,
        completion.predictors,
        [_column(run, name) for name in dict.fromkeys(name for gaps in completion.gaps for name in gaps.columns)],
        _missing_information(run, results),
        rerun(run.first_imputation(), rows) if len(rows) else [],
    )
    fraction = (incomplete.exact or 0) / len(run.outcome)
    share = f" ({fraction:.0%})" if fraction >= 0.01 else ""
    how = (
        "They were imputed, so results are as if inputs were complete."
        if run.study.missing == "multiple"
        else "They were filled in without the outcome, as they would be in use."
    )
    results.caveats.append(f"Model inputs were missing for {incomplete} patients{share}. {how}")
    if record.unsettled:
        results.caveats.append("The imputation had not settled: run it again with more sweeps.")
    return record


def _column(run: Run, name: str) -> ImputedColumn:
    imputed = np.zeros(len(run.outcome), bool)
    for gaps, inputs in zip(run.completion.gaps, run.recorded_inputs, strict=True):
        if name in gaps.columns:
            imputed[gaps.rows] |= inputs[name].isna().to_numpy()[gaps.rows]
    count = run.privacy.parts([int(imputed.sum()), int((~imputed).sum())])[0]
    traces, is_category = run.completion.traces.get(name), name in run.completion.categories
    if traces is None or traces.shape[1] < 2 or count.exact is None:
        return ImputedColumn(name, count, is_category, [], None, False)
    shown = [[float(f"{value:.4g}") for value in chain] for chain in traces[:TRACED_CHAINS]]
    return ImputedColumn(
        name, count, is_category, shown, scale_reduction(traces), is_drifting(traces, len(run.completion.traces))
    )


def _missing_information(run: Run, results: Results) -> float | None:
    key, horizon = Key("auc", run.candidates[0].name), run.horizons[0]
    pooled = results.get(key.metric, key.model, horizon)
    if len(run.imputations) < 2 or not len(run.completion.gaps[0].rows) or pooled is None or pooled.value is None:
        return None
    each = (one.evaluate(horizon, models=slice(1), measures=[Auc], resampled=False) for one in run.imputations)
    return missing_information([evaluation.estimates[key].value or 0.0 for evaluation in each], pooled)


ANALYSIS = Analysis("imputation", 48, "Repeating the analysis on complete cases", _imputation)
