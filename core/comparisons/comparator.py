"""The simple comparator: a regression on a few columns, such as age and sex, cross-fitted on the cohort itself."""

import hashlib
from collections.abc import Callable

import numpy as np

from ...data.columns import levels_of, numbers_of
from ...data.errors import InputError, nearest, quoted
from ...validation.arrays import Floats, Ints
from ...validation.comparison.cross_fitting import FOLDS, cross_fitted_risk
from ...validation.evaluation import Prediction
from ...validation.outcome import CASE
from ..results import ModelFacts
from ..run import Run, once_per_run

NAME = "simple comparator"
MOST_LEVELS = 50
EVENTS_PER_TERM = 10
REGRESSIONS = {"binary": "logistic regression", "survival": "Cox regression", "competing": "pseudo-value regression"}

Design = Callable[[Ints], Floats]


def simple_comparator(run: Run, time: float | None) -> list[Prediction]:
    """Its risks at a horizon, or its ranking at another time. Empty if there is none, or too few events to fit it."""
    if not (run.study.comparator and (fitted := _fit(run))):
        return []
    return [fitted.get(time) or Prediction(NAME, fitted[run.horizons[0]].values, is_risk=False)]


def comparator_facts(run: Run) -> ModelFacts:
    columns = run.study.comparator
    method = (
        f"A {REGRESSIONS[run.outcome.kind]} on {quoted(columns, 10)} was fitted on this cohort in {FOLDS} folds, each "
        "patient being predicted from the other folds; where events allowed, patients with the same values shared one "
        "risk. Numbers entered as straight lines, and a missing value was not imputed but had a term of its own. "
        "Having been fitted here, it starts with the right average risk. Its limits take the fitted risks as given."
    )
    digest = hashlib.sha256(repr((columns, run.study.seed)).encode()).hexdigest()
    return ModelFacts(NAME, None, None, method, digest, [*columns], None, [*run.horizons])


def indicators(codes: Ints) -> Design:
    """One column for each level but the commonest."""
    sizes = np.bincount(codes)
    others = np.flatnonzero((sizes > 0) & (np.arange(len(sizes)) != sizes.argmax()))
    return lambda rows: 1.0 * (codes[rows, None] == others)


@once_per_run
def _fit(run: Run) -> dict[float | None, Prediction]:
    if any(candidate.name == NAME for candidate in run.candidates):
        raise InputError(f"A model is already called '{NAME}'. Rename it, or leave out --comparator.")
    terms = [_term(run, column) for column in dict.fromkeys(run.study.comparator)]
    fitted, width = {}, sum(term(np.arange(1)).shape[1] for term in terms)
    for horizon in run.horizons:
        risk = cross_fitted_risk(run.outcome, horizon, lambda rows: np.hstack([t(rows) for t in terms]), run.study.seed)
        if risk is None:
            return {}
        fitted[horizon] = Prediction(NAME, _alike_for_alike(run, horizon, risk, width))
    return fitted


def _alike_for_alike(run: Run, horizon: float | None, risk: Floats, terms: int) -> Floats:
    """Patients with the same values share the mean of their risks. A fold rich in events is predicted by a fit poor
    in them, so left apart, such ties would break against the outcome and lower the AUC.

    With few events for each term, that mean would let a patient's own outcome back in, and is not taken.
    """
    cases = int((run.outcome.state_at(horizon) == CASE).sum())
    if min(cases, len(risk) - cases) < EVENTS_PER_TERM * terms:
        return risk
    frame = run.cohort.frame(run.study.comparator)
    pattern = frame.groupby([*frame.columns], dropna=False, observed=True, sort=False).ngroup().to_numpy()
    return (np.bincount(pattern, risk) / np.bincount(pattern))[pattern]


def _term(run: Run, name: str) -> Design:
    study, kinds = run.study, run.cohort.kinds
    if name not in kinds:
        raise InputError(f"--comparator: the cohort has no column '{name}'. {nearest(name, kinds)}")
    if name in (study.id, study.event, study.time) or kinds[name] == "date":
        raise InputError(f"--comparator: '{name}' is an id, a date or the outcome. Use what is known at the start.")
    column = run.cohort.column(name)
    if (distinct := column.nunique()) < 2:
        raise InputError(f"--comparator: '{name}' is the same for every patient. Leave it out.")
    if kinds[name] == "category" or name in study.categorical:
        if distinct > MOST_LEVELS:
            raise InputError(
                f"--comparator: '{name}' has {distinct:,} categories, and at most {MOST_LEVELS} are allowed. If it "
                "holds numbers, remove the text among them."
            )
        return indicators(levels_of(column)[0] + 1)
    values = numbers_of(column)
    absent = np.isnan(values)
    filled, gaps = np.where(absent, np.nanmedian(values), values), indicators(absent.astype(np.int64))
    return lambda rows: np.column_stack([filled[rows], gaps(rows)])
