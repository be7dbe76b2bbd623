"""Which inputs are missing with no rule of the model's own, and the values that stand in for them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...data.checks.check import Applied
from ...data.cohort import Cohort
from ...data.columns import levels_of
from ...data.errors import InputError, quoted
from ...data.imputation.features import has_levels
from ...data.imputation.imputer import fit_imputer
from ...data.imputation.multiple import impute_many
from ...models.model import Model
from ...validation.arrays import Flags, Floats, Ints
from ...validation.outcome import Outcome
from ..study.study import Study
from .candidates import Candidate

FEWEST_RECORDED = 20
MOST_INTERACTING_GROUPS = 12
_LEFT_OUT = "These rows are left out, which can bias the results."
_OWN_RULE = "The model has its own rule for them, which is applied."
_FILLED_ONCE = "They are filled in once without the outcome, as they would be in use."
_CONSEQUENCES = {
    "multiple": "They are filled in by multiple imputation, so the results show how the model would do if its inputs "
    "were complete.",
    "median": _FILLED_ONCE,
    "missforest": _FILLED_ONCE,
    "exclude": _LEFT_OUT,
}


@dataclass(frozen=True)
class Gaps:
    """The rows that one model cannot predict for, the inputs that they lack, and those rows' inputs with the median
    or mode in each such gap. Inputs for which the model has a rule stay as they are."""

    rows: Ints
    columns: list[str]
    typical: pd.DataFrame


@dataclass(frozen=True)
class Completion:
    """`fills` holds, for each imputation and each model, the completed inputs of the rows in that model's `gaps`.
    `predictors` are the columns imputed from, and `traces` is imputations by sweeps for each imputed one."""

    incomplete: Flags
    gaps: list[Gaps]
    fills: list[list[pd.DataFrame]]
    predictors: list[str] = field(default_factory=list)
    traces: dict[str, Floats] = field(default_factory=dict)
    categories: frozenset[str] = frozenset()


def _can_impute(column: pd.Series) -> bool:
    return column.count() >= min(FEWEST_RECORDED, len(column) / 2)


def find_gaps(model: Model, inputs: pd.DataFrame, unpredicted: Flags) -> Gaps:
    """A column with too few recorded values to impute from keeps its gaps."""
    rows = np.flatnonzero(unpredicted)
    lacking = inputs.iloc[rows]
    unruled = [name for name, variable in model.inputs.items() if variable.missing == "exclude"]
    names = [name for name in unruled if lacking[name].isna().any() and _can_impute(inputs[name])]
    return Gaps(rows, names, fit_imputer(inputs.loc[:, names]).apply(lacking) if names else lacking)


def without_prediction(
    study: Study, cohort: Cohort, candidates: Sequence[Candidate], applied: Sequence[Applied]
) -> Flags:
    """The rows that some model cannot predict for even after imputation, and that are therefore excluded. A stored
    risk or score is a result, not an input, and is never imputed."""
    lacking = np.zeros(cohort.rows, bool)
    for candidate, found in zip(candidates, applied, strict=True):
        if found.predictions is None:
            continue
        model, unpredicted = candidate.model, np.isnan(found.predictions)
        if model.recomputable and study.missing != "exclude" and unpredicted.any():
            gaps = find_gaps(model, model.read_inputs(cohort), unpredicted)
            unpredicted[gaps.rows] = np.isnan(model.score(gaps.typical))
        lacking |= unpredicted
    return lacking


def missing_consequences(study: Study, cohort: Cohort, candidates: Sequence[Candidate]) -> dict[str, str]:
    """For each model input, a sentence on what becomes of its missing values."""
    sentences: dict[str, list[str]] = {}
    for model in (candidate.model for candidate in candidates):
        for name, variable in model.inputs.items():
            imputable = model.recomputable and name in cohort.kinds and _can_impute(cohort.column(name))
            unruled = _CONSEQUENCES[study.missing] if imputable else _LEFT_OUT
            sentences.setdefault(name, []).append(unruled if variable.missing == "exclude" else _OWN_RULE)
    gravity = [_OWN_RULE, _CONSEQUENCES[study.missing], _LEFT_OUT]
    return {name: max(found, key=gravity.index) for name, found in sentences.items()}


def complete(
    study: Study, cohort: Cohort, outcome: Outcome, models: Sequence[Model], inputs: Sequence[pd.DataFrame]
) -> Completion:
    """Fill in the analysed rows. Models that share a column see the same imputed values."""
    gaps = [find_gaps(model, own, _unpredicted(model, own)) for model, own in zip(models, inputs, strict=True)]
    lacking = np.bincount(np.concatenate([found.rows for found in gaps]), minlength=cohort.rows) > 0
    if not lacking.any():
        return Completion(lacking, gaps, [[found.typical for found in gaps]])
    for model, found in zip(models, gaps, strict=True):
        if len(found.rows) and np.isnan(model.score(found.typical)).any():
            names = quoted([name for name in model.inputs if found.typical[name].isna().any()] or found.columns)
            raise InputError(
                f"Too few of the patients with an outcome have values of {names} to impute the rest. Fill them in, or "
                "give --missing exclude."
            )
    frame, categorical = _predictor_frame(study, cohort, models)
    incomplete = frame.loc[frame.isna().any(axis=1)]
    needed = list(dict.fromkeys(name for found in gaps for name in found.columns))
    traces = {}
    if study.missing == "multiple":
        drawn = impute_many(
            frame,
            study.imputation_count(cohort.rows),
            outcome=outcome,
            further=_design_predictors(study, cohort, outcome),
            learner=study.imputation_learner,
            sweeps=study.imputation_sweeps,
            seed=study.seed,
            categorical=categorical,
        )
        numbers = range(study.imputation_count(cohort.rows))
        filled = (pd.DataFrame({name: drawn.fill(incomplete[name], number) for name in needed}) for number in numbers)
        traces = {name: drawn.traces[name] for name in needed}
    else:
        method = "median" if study.missing == "median" else "missforest"
        filled = [fit_imputer(frame, method, seed=study.seed, categorical=categorical).apply(incomplete)]
    fills = [[_fill(*model, values) for model in zip(models, inputs, gaps, strict=True)] for values in filled]
    categories = frozenset(name for name in needed if name in categorical or has_levels(frame[name]))
    return Completion(lacking, gaps, fills, list(frame.columns), traces, categories)


def _unpredicted(model: Model, inputs: pd.DataFrame) -> Flags:
    unpredicted = inputs.isna().any(axis=1).to_numpy(dtype=bool, copy=True)
    if unpredicted.any():
        unpredicted[unpredicted] = np.isnan(model.score(inputs.loc[unpredicted]))
    return unpredicted


def _predictor_frame(study: Study, cohort: Cohort, models: Sequence[Model]) -> tuple[pd.DataFrame, set[str]]:
    """Every input and the further columns asked for, and which of them are categories. A value that some model
    cannot read counts as missing. Another model's stored prediction helps only to ask about complete inputs."""
    columns: dict[str, pd.Series] = {}
    categorical = set(study.categorical)
    for model in models:
        for name, variable in model.inputs.items() if model.recomputable or study.missing == "multiple" else ():
            read = variable.read(column := columns.get(name, cohort.column(name)))
            columns[name] = column.where(read.notna()) if variable.levels else read
            categorical |= {name} if variable.levels else set()
    for name in study.impute_with:
        if name in (study.id, study.event, study.time) or cohort.kinds[name] == "date":
            raise InputError(f"'{name}' is an id, outcome or date, and cannot be given to --impute-with. Leave it out.")
        columns.setdefault(name, cohort.column(name))
    return pd.DataFrame({name: column for name, column in columns.items() if column.notna().any()}), categorical


def _design_predictors(study: Study, cohort: Cohort, outcome: Outcome) -> Floats:
    """Sampling weights and groups. Each of a few groups gets its own link between inputs and event, or
    imputation would pull the groups' results together."""
    rows = [np.empty((0, cohort.rows))]
    if np.ptp(outcome.weight):
        rows.append(np.log(np.maximum(outcome.weight, 1e-9))[None])
    for name in study.groupings():
        codes = levels_of(cohort.column(name))[0] + 1
        sizes = np.bincount(codes)
        members = codes == np.argsort(-sizes, kind="stable")[1 : min(np.count_nonzero(sizes), 30), None]
        rows += [members, members & (outcome.status == 1)] if len(members) < MOST_INTERACTING_GROUPS else [members]
    return np.vstack(rows, dtype=np.float32)


def _fill(model: Model, inputs: pd.DataFrame, gaps: Gaps, values: pd.DataFrame) -> pd.DataFrame:
    """A drawn combination that is impossible in the model's formula gives way to the median and mode."""
    if not len(gaps.rows):
        return gaps.typical
    lacking, drawn = inputs.iloc[gaps.rows], {}
    for name in gaps.columns:
        column = model.inputs[name].read(values[name].loc[gaps.rows]).set_axis(lacking.index)
        drawn[name] = lacking[name].where(lacking[name].notna(), column)
    filled = _with_columns(lacking, drawn)
    if (impossible := np.isnan(model.score(filled))).any():
        filled = _with_columns(filled, {name: drawn[name].where(~impossible, gaps.typical[name]) for name in drawn})
    return filled


def _with_columns(frame: pd.DataFrame, columns: dict[str, pd.Series]) -> pd.DataFrame:
    return pd.DataFrame({name: columns.get(name, frame[name]) for name in frame.columns}, index=frame.index)
