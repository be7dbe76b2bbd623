"""Follows a recipe on the training rows. Nothing here ever sees a test row."""

from dataclasses import dataclass

import numpy as np

from ....data.cohort import Cohort
from ....data.errors import InputError
from ....data.variables import Variable
from ....models.composed import ComposedModel, input_matrix
from ....models.training.budget import BUDGETS
from ....models.training.contest import Contest, fit_all, hold_contest, tune_all
from ....models.training.fitted import Settings
from ....models.training.learners.catalogue import learner_label
from ....models.training.preparing import encoded, learn_steps
from ....models.training.sample import Sample, mean_over_folds
from ....models.training.selection.chains import kept_by, select
from ....models.training.selection.traces import Selected
from ....models.training.splits import patients_with_event, seed_of, share_of
from ....validation.arrays import Floats, Ints
from ....validation.comparison.cutoffs import chi_square_cutoffs, maximally_selected
from ....validation.outcome import Outcome
from ...jobs.progress import Progress
from ..plan import Plan
from ..rows.dividing import Part
from ..rows.predictors import LeftOut, remaining, unusable
from .describing import describe, of_learner, with_tiers
from .follow_up import learning_outcome, risk_times

FEWEST_EVENTS = 10
_CROSS_VALIDATING = "Cross-validating the whole recipe"


@dataclass(frozen=True)
class Trained:
    """`models` are by learner, all on the winning selection. `searched` holds the rows that compared the candidates,
    one column for each candidate variable, and `fitted` the outcome of those that the models were fitted on."""

    models: dict[str, ComposedModel]
    selection: str
    learner: str
    contest: Contest
    selected: dict[str, list[Selected]]
    settings: dict[str, Settings]
    cutoffs: tuple[float, ...]
    left_out: LeftOut
    sparse_rows: int
    searched: Sample
    fitted: Outcome
    apparent: Floats

    @property
    def model(self) -> ComposedModel:
        return self.models[self.learner]


def train(plan: Plan, training: Part, variables: dict[str, Variable], progress: Progress) -> Trained:
    recipe, budget, times, cohort = plan.recipe, BUDGETS[plan.budget], risk_times(plan), training.cohort
    target, horizon = learning_outcome(training.outcome, times[-1], plan.seed), next(iter(plan.horizon_times()), 0.0)

    def read(most: int, wanted: dict[str, Variable], among: Ints) -> Sample:
        rows = among[share_of(target.take(among), min(most / len(among), 1), seed_of(plan.seed, 1))]
        x, part = np.empty((len(rows), len(wanted))), cohort.take(rows)
        for place, (name, variable) in enumerate(wanted.items()):
            x[:, place] = input_matrix(variable.read(part.column(name)).to_frame(name), {name: variable})[:, 0]
        return Sample(x, np.arange(len(wanted)), wanted, target.take(rows), times, horizon)

    left_out = unusable(read(budget.search_rows, variables, np.arange(len(target))), plan)
    variables = remaining(variables, left_out)
    usable = _complete_enough(cohort, variables, recipe.drop_rows_over)
    _require_events(target.take(usable), horizon)
    searched = read(budget.search_rows, variables, usable)
    _require_events(searched.outcome, horizon)

    progress(0.0, _CROSS_VALIDATING)
    contest = hold_contest(searched, recipe, budget, plan.seed, lambda done: progress(0.6 * done, _CROSS_VALIDATING))
    places = contest.winner(recipe, plan.allow_patient_data)
    selection, winner = list(recipe.selections)[places[0]], recipe.learners[places[1]]

    progress(0.6, "Choosing variables on all training rows")
    whole = encoded(searched, learn_steps(searched, recipe, plan.seed))
    selected = select(recipe, whole, budget, plan.seed)
    names = kept_by(selected[selection], whole)

    progress(0.8, "Tuning and fitting the final models")
    final = read(budget.final_rows, {name: variables[name] for name in names}, usable)
    sampled = len(final.x) > len(searched.x)
    learners = [name for name in recipe.learners if not sampled or name in (winner, "regression")]
    attempts = tune_all(whole.only(names), recipe, budget, plan.seed)
    steps = learn_steps(final, recipe, plan.seed)
    ready = encoded(final, steps)
    estimators = dict(zip(learners, fit_all(ready, learners, attempts, recipe, budget), strict=True))

    cutoffs = _cutoffs(searched, contest.risks[places], recipe.risk_groups)
    scores = dict[str, float](zip(recipe.learners, mean_over_folds(contest.scores)[places[0]].tolist(), strict=True))
    about, models = describe(plan, cohort, target, final), {}
    for name, estimator in estimators.items():
        label = learner_label(name, final.binary)
        own = of_learner(about, label, final.binary, scores[name])
        own = with_tiers(own, cutoffs, final) if name == winner else own.model_copy(update={"name": f"plain {name}"})
        models[name] = ComposedModel(own, steps.steps, estimator, f"a developed model ({label})")
    return Trained(
        models=models,
        selection=selection,
        learner=winner,
        contest=contest,
        selected=selected,
        settings={name: attempt.settings for name, attempt in attempts.items()},
        cutoffs=cutoffs,
        left_out=left_out,
        sparse_rows=len(target) - len(usable),
        searched=searched,
        fitted=final.outcome,
        apparent=ready.risk_from(estimators[winner]),
    )


def _complete_enough(cohort: Cohort, variables: dict[str, Variable], limit: float) -> Ints:
    if limit >= 1:
        return np.arange(cohort.rows)
    gaps = sum(variable.read(cohort.column(name)).isna().to_numpy(int) for name, variable in variables.items())
    return np.flatnonzero(gaps <= limit * len(variables) + 1e-9)


def _require_events(outcome: Outcome, horizon: float) -> None:
    window = outcome.at(horizon or None)
    event_free = len(np.unique(window.patient[window.control]))
    if min(patients_with_event(outcome.take(outcome.time <= horizon)), event_free) < FEWEST_EVENTS:
        raise InputError(
            f"The training rows need at least {FEWEST_EVENTS} patients with the event and {FEWEST_EVENTS} known to be "
            "free of it, and have fewer. Use a larger cohort or another horizon; for a very rare event, --budget paper."
        )


def _cutoffs(sample: Sample, risk: Floats, groups: int) -> tuple[float, ...]:
    """From out-of-fold risks, since a model's risks for its own training rows are spread too widely."""
    search = {2: maximally_selected, 3: chi_square_cutoffs}.get(groups)
    found = search(sample.outcome, risk, None if sample.binary else sample.horizon) if search else None
    return tuple(sorted({float(f"{value:.3g}") for value in found.values} - {0, 1})) if found else ()
