"""The main results under other rules: eligibility, missing inputs, censoring, event times and sampling weights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ....data.columns import kind_of, numbers_of
from ....data.errors import InputError, quoted
from ....validation.arrays import Floats
from ....validation.estimate import Estimate, not_estimable
from ....validation.evaluation import Evaluation
from ....validation.measures.calibration import link
from ....validation.outcome import LOST
from ....validation.weights.censoring import CensoringModel, evaluate_with_censoring_model
from ....validation.weights.sampling import control_fraction_for
from ...assumptions.headline import HEADLINE_MEASURES, headline, reviewed_headline
from ...assumptions.predictors import FEWEST_IN_LEVEL, chosen_columns, predictor_of
from ...intake.preparation import prepare
from ...privacy import SUPPRESSED
from ...results import Results
from ...run import Run
from ...study.assumptions import Rerun
from ...study.study import make_study
from ..analysis import Analysis

MAIN = "Main analysis"
MISSING_NAMES = {
    "multiple": "Multiple imputation",
    "median": "Missing inputs set to the median",
    "missforest": "Missing inputs from a random forest",
    "exclude": "Only patients with every input",
}
_PLACES = {"midpoint": "at the middle", "start": "at the start", "end": "at the end"}
# These define the table's columns and what may be shown in it.
_FIXED = {"cohort", "models", "horizons", "time_unit", "thresholds", "min_cell"}
# The main analysis passed these checks. In other rows, as in a subgroup, what they find is a result and no mistake.
_RESULTS = {"no_events", "horizon_beyond_follow_up", "backwards", "swapped_codes", "percent_as_probability"}


@dataclass(frozen=True)
class Variation:
    """`estimates` are by metric, for the model under review at the leading horizon and threshold."""

    name: str
    estimates: dict[str, Estimate]
    note: str = ""


@dataclass(frozen=True)
class Sensitivity:
    variations: list[Variation]


def _reruns(run: Run) -> Iterator[Rerun]:
    study = run.study
    rules = [condition.model_dump() for condition in study.eligibility]
    for rule in study.rerun_only:
        yield Rerun(name=f"Only if {rule}"[:200], settings={"eligibility": [*rules, rule]})
    for rule in study.rerun_without:
        others = [other for other in rules if other["rule"].split() != rule.split()]
        if len(others) == len(rules):
            known = quoted(other["rule"] for other in rules) or "none"
            raise InputError(f"--rerun-without '{rule}' is not an eligibility rule. The study's rules are: {known}.")
        yield Rerun(name=f"Without the rule {rule}"[:200], settings={"eligibility": others})
    for method in dict.fromkeys(study.rerun_missing):
        yield Rerun(name=MISSING_NAMES[method], settings={"missing": method})
    for place, words in _PLACES.items():
        if study.last_event_free and place != study.event_placed_at:
            yield Rerun(name=f"Events {words} of their interval", settings={"event_placed_at": place})
    if study.weight:
        yield Rerun(name="Without the sampling weights", settings={"weight": None})
    yield from study.reruns


def _run_again(run: Run, rerun: Rerun) -> Run:
    if fixed := sorted(_FIXED & set(rerun.settings)):
        raise InputError(f"The re-run '{rerun.name}' changes {quoted(fixed)}, which needs a study of its own.")
    settings: dict[str, Any] = run.study.model_dump() | {"thresholds": [t for t in run.thresholds if t > 0]}
    models = [candidate.model for candidate in run.candidates]
    try:
        study = make_study(settings | rerun.settings)
        if run.study.prevalence is not None and study.prevalence == run.study.prevalence:
            # The prevalence is that of the main analysis's patients. Other rows keep the weights that it gave.
            fraction = control_fraction_for(run.outcome, run.study.prevalence)
            study = study.model_copy(update={"prevalence": None, "control_fraction": fraction})
        prepared = prepare(study, run.preparation.supplied, models)
        return Run(replace(prepared, checks=[check for check in prepared.checks if check.code not in _RESULTS]))
    except InputError as error:
        raise InputError(f"The re-run '{rerun.name}' cannot be done. {error}") from None


def _variation(run: Run, name: str) -> Variation:
    return Variation(name, reviewed_headline(run, run.horizons[0]))


def _covariates(run: Run, horizon: float) -> Floats:
    """Gaps become a level of their own, or the median beside an indicator."""
    lost, parts = run.outcome.state_at(horizon) == LOST, [np.empty((len(run.outcome), 0))]
    for name, column in chosen_columns(run, run.study.censoring_covariates, "--censoring-covariate").items():
        absent = column.isna()
        if kind_of(column) == "category":
            filled = [column.astype(str).astype("category")]
        else:
            filled = [
                pd.Series(numbers_of(column)).fillna(0 if absent.all() else column.median()),
                absent.astype(float),
            ]
        parts += [found.columns() for part in filled if (found := predictor_of(name, part, lost, FEWEST_IN_LEVEL))]
    return np.hstack(parts)


def _censoring_model(run: Run, horizon: float, covariates: Floats) -> CensoringModel:
    prediction = run.predictions(horizon)[0]
    linked = link(prediction.values, run.outcome.kind) if prediction.is_risk else prediction.values
    return CensoringModel(run.outcome.at(horizon), np.column_stack([linked, covariates]))


def _reweighted(run: Run, horizon: float, covariates: Floats) -> Evaluation:
    return evaluate_with_censoring_model(
        run.outcome,
        horizon,
        run.predictions(horizon)[:1],
        _censoring_model(run, horizon, covariates),
        thresholds=run.thresholds[:1],
        resampling=run.resampling,
        measures=HEADLINE_MEASURES,
    )


def _dependent_censoring(run: Run, main: Variation) -> Variation:
    if (horizon := run.horizons[0]) is None:
        raise InputError("--censoring-covariate needs follow-up. Give --time, or leave the option out.")
    name = "Censoring weights from covariates"
    covariates, window = _covariates(run, horizon), run.outcome.at(horizon)
    if not window.lost.any():
        return Variation(name, main.estimates, "No one was lost before the horizon, so censoring changes nothing.")
    model = _censoring_model(run, horizon, covariates)
    counts = {metric: main.estimates[metric] for metric in ("n", "events")}
    if not (model.fit.converged and window.reaches_horizon):
        failed = not_estimable("Loss to follow-up could not be modelled: too few were lost, or followed to the end.")
        return Variation(name, dict.fromkeys(main.estimates, failed) | counts)
    found = run.pool(partial(_reweighted, horizon=horizon, covariates=covariates))
    largest = (model.whole() / window.weight[~window.lost]).max()
    note = f"With censoring weights from covariates, the largest weight is about {float(f'{largest:.2g}'):g}."
    return Variation(name, headline(run, found) | counts, note)


def _protected(run: Run, variations: list[Variation]) -> list[Variation]:
    """Two analyses that differ by a few patients would reveal those few."""
    shown: list[Variation] = []
    known: list[tuple[float, float]] = [(0, 0)]
    for variation in variations:
        rows, events = (variation.estimates[metric].value or 0 for metric in ("n", "events"))
        gaps = [abs(gap) for n, cases in known for gap in (rows - n, events - cases, rows - n - events + cases)]
        if run.privacy.is_small(events, rows - events):
            variation = replace(variation, estimates=dict.fromkeys(variation.estimates, SUPPRESSED))
        elif run.privacy.is_small(*gaps):
            hidden = dict.fromkeys({"n", "events", "oe_ratio"} & set(variation.estimates), SUPPRESSED)
            variation = replace(variation, estimates=variation.estimates | hidden)
        else:
            known.append((rows, events))
        shown.append(variation)
    return shown


def _design_caveats(run: Run) -> Iterator[str]:
    study = run.study
    if study.prevalence is not None:
        yield f"This case-control sample is weighted to a prevalence of {100 * study.prevalence:g}%."
    if study.control_fraction is not None:
        yield f"This case-control sample is weighted for holding {100 * study.control_fraction:g}% of the controls."
    if study.last_event_free:
        yield f"Events found at a visit are placed {_PLACES[study.event_placed_at]} of the time since the one before."


def _sensitivity(run: Run, results: Results) -> Sensitivity | None:
    results.caveats += _design_caveats(run)
    variations = [_variation(_run_again(run, rerun), rerun.name) for rerun in _reruns(run)]
    if not (variations or run.study.censoring_covariates):
        return None
    main = _variation(run, MAIN)
    if run.study.censoring_covariates:
        variations.append(_dependent_censoring(run, main))
    return Sensitivity(_protected(run, [main, *variations]))


# Early, so that a mistyped rule is refused before the long work.
ANALYSIS = Analysis("sensitivity", 28, "Running the study under other rules", _sensitivity)
