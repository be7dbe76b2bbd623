"""The model under review, updated to this cohort. Nothing here enters `values`: it is not a validation."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ....data.errors import InputError
from ....validation.arrays import Floats
from ....validation.comparison.significance import Significance
from ....validation.estimate import Estimate
from ....validation.evaluation import Evaluation, Prediction, evaluate
from ....validation.measures.calibration import SmoothCalibration, link
from ....validation.outcome import Window
from ....validation.pooling import pool_tests
from ....validation.regression.inference import independent_columns
from ....validation.updating import (
    Equation,
    Step,
    Update,
    closed_choice,
    closed_tests,
    corrected_performance,
    optimism_resamples,
)
from ...assumptions.headline import HEADLINE_MEASURES, headline, reviewed_headline
from ...assumptions.predictors import fewest_in_level, well_filled
from ...results import Results
from ...run import Run
from ..analysis import Analysis

FEWEST_EVENTS = 10
EVENTS_PER_TERM = 5
MOST_TERMS = 200
NEAREST_TO_CERTAIN = 1e-12
STEP_NAMES: dict[Step, str] = {
    "none": "As supplied",
    "baseline": "New baseline",
    "slope": "New baseline and slope",
    "refit": "Refitted",
}


@dataclass(frozen=True)
class Term:
    """A numeric input, or one level of a category."""

    input: str
    level: str | None = None


@dataclass(frozen=True)
class Stage:
    """`test` asks whether the fullest step fits better. `performance` has its optimism removed."""

    step: Step
    equation: Equation | None
    test: Significance | None
    performance: dict[str, Estimate]


@dataclass(frozen=True)
class Updating:
    """The equations take the model's linked risk, held within `bounds`, or its score if it has no risk. Their
    coefficients belong to the `terms`. `supported` is the closed test's step and `chosen` the one to be saved."""

    horizon: float | None
    has_risk: bool
    bounds: tuple[float, float] = (0.0, 1.0)
    terms: list[Term] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    supported: Step = "none"
    chosen: Step = "none"
    resamples: int = 0
    obstacles: dict[Step, str] = field(default_factory=dict)

    def equation(self) -> Equation | None:
        return next((stage.equation for stage in self.stages if stage.step == self.chosen), None)


def _horizon(run: Run) -> float | None:
    """The first at which the model gives a risk, or else the first."""
    return next((horizon for horizon in run.horizons if run.predictions(horizon)[0].is_risk), run.horizons[0])


def _prediction(run: Run) -> Prediction:
    return run.predictions(_horizon(run))[0]


@dataclass(frozen=True)
class _Recipe:
    """What is settled on the first imputation and then applied to each."""

    window: Window
    bounds: tuple[float, float]
    terms: list[Term]

    def linked(self, run: Run) -> Floats:
        prediction = _prediction(run)
        values = prediction.values[self.window.order]
        return link(np.clip(values, *self.bounds), self.window.kind) if prediction.is_risk else values

    def columns(self, run: Run) -> Floats:
        variables = run.candidates[0].model.inputs
        filled = {name: variables[name].filled(run.inputs[0][name]) for name in {term.input for term in self.terms}}
        columns = [filled[t.input] if t.level is None else filled[t.input] == t.level for t in self.terms]
        return np.array(columns, dtype=float).reshape(-1, len(self.window)).T[self.window.order]

    def update(self, run: Run, step: Step) -> Update:
        free = step != "baseline" and not _prediction(run).is_risk
        return Update(step, self.window, self.linked(run), self.columns(run), free=free)

    def performance(self, run: Run, step: Step) -> Evaluation:
        return corrected_performance(
            run.outcome,
            _horizon(run),
            self.update(run, step),
            threshold=run.thresholds[0],
            resampling=run.resampling,
            measures=HEADLINE_MEASURES,
        )


def _bounds(risks: Floats) -> tuple[float, float]:
    """A risk of exactly 0 or 1 has no logarithm, and moves about halfway to the nearest other."""
    inner = risks[(risks > 0) & (risks < 1)]
    low, high = (
        float(f"{side.min(initial=0.5) / 2:.1g}") if (risks == end).any() else 0.0
        for side, end in ((inner, 0), (1 - inner, 1))
    )
    return max(low, NEAREST_TO_CERTAIN), 1 - max(high, NEAREST_TO_CERTAIN)


def _recipe(run: Run, window: Window) -> _Recipe:
    """Inputs with gaps, rare levels, and terms that the others determine keep the effect they have in the model."""
    model, terms = run.candidates[0].model, []
    for name, variable in model.inputs.items() if model.recomputable else ():
        if not variable.filled(run.inputs[0][name]).isna().any():
            terms += [Term(name, level) for level in variable.levels[1:]] if variable.levels else [Term(name)]
    bounds = _bounds(_prediction(run).values)
    if len(terms) > MOST_TERMS:
        return _Recipe(window, bounds, terms)
    everything, fewest = _Recipe(window, bounds, terms), fewest_in_level(run)
    x = everything.columns(run)
    common = [
        place
        for place, column in enumerate(x.T)
        if len(np.unique(column)) > 2 or well_filled(1 * (column == column[0]), window.case, fewest, 2).all()
    ]
    kept = independent_columns(np.column_stack([everything.linked(run), x[:, common]]))
    return _Recipe(window, bounds, [terms[common[place - 1]] for place in kept if place])


def _obstacles(run: Run, recipe: _Recipe, events: int) -> dict[Step, str]:
    model, found = run.candidates[0].model, {}
    if not _prediction(run).is_risk and model.link != ("logistic" if run.outcome.kind == "binary" else "cox"):
        found["baseline"] = "A score on a scale of its own needs a slope as well as a baseline."
    if not model.recomputable:
        found["refit"] = "A column of predictions has no inputs to refit."
    elif not recipe.terms:
        found["refit"] = "No input adds anything that the slope does not."
    elif len(recipe.terms) > min(MOST_TERMS, events / EVENTS_PER_TERM - 1):
        found["refit"] = f"A refit needs {EVENTS_PER_TERM} events for each term, and at most {MOST_TERMS} terms."
    return found


def _mean_equation(equations: list[Equation]) -> Equation:
    intercept, slope, *coefficients = np.mean(
        [[e.intercept, e.slope, *e.coefficients] for e in equations], axis=0
    ).tolist()
    return Equation(intercept, slope, coefficients)


def _updating(run: Run, results: Results) -> Updating | None:
    if (wanted := run.study.update) is None:
        return None
    horizon = _horizon(run)
    window, has_risk = run.outcome.at(horizon), run.predictions(horizon)[0].is_risk
    events, fewest = int(min(window.case.sum(), window.control.sum())), max(FEWEST_EVENTS, run.privacy.min_cell)
    if events < fewest or not window.reaches_horizon:
        why = f"Updating needs {fewest} patients with the event, and {fewest} known to be without it at the horizon."
        return Updating(horizon, has_risk, obstacles={"baseline": why})
    recipe = _recipe(run, window)
    obstacles = _obstacles(run, recipe, int(min(window.case.sum(), (~window.case).sum())))
    steps: list[Step] = [step for step in ("baseline", "slope", "refit") if step not in obstacles]
    equations, tests = _fit_steps(run, recipe, steps, obstacles)
    if wanted != "auto" and wanted in obstacles:
        raise InputError(f"--update {wanted} cannot be done. {obstacles[wanted]} Use --update auto.")
    if not equations:
        return Updating(horizon, has_risk, obstacles=obstacles)
    supported = closed_choice(tests, next(reversed(equations)))
    before = reviewed_headline(run, horizon)
    stages = [Stage("none", None, tests.get("none"), before)] + [
        Stage(step, equation, tests.get(step), headline(run, run.pool(partial(recipe.performance, step=step))))
        for step, equation in equations.items()
    ]
    chosen = supported if wanted == "auto" else wanted
    if chosen != "none":
        _add_curve(run, results, recipe.update(run, chosen), equations[chosen])
    resamples = sum(optimism_resamples(one.resampling.resamples, len(window)) for one in run.imputations)
    terms = recipe.terms if "refit" in equations else []
    return Updating(horizon, has_risk, recipe.bounds, terms, stages, supported, chosen, resamples, obstacles)


def _fit_steps(
    run: Run, recipe: _Recipe, steps: list[Step], obstacles: dict[Step, str]
) -> tuple[dict[Step, Equation], dict[Step, Significance]]:
    """Each step's equation, averaged over imputations, and the closed tests. A step that fails joins `obstacles`."""
    equations, tests = [], []
    for one in run.imputations:
        updates = [recipe.update(one, step) for step in steps]
        if failed := next((update for update in updates if not update.fit.converged), None):
            obstacles[failed.step] = f"The {failed.step} could not be estimated: its regression did not converge."
            return _fit_steps(run, recipe, [step for step in steps if step != failed.step], obstacles)
        equations.append({update.step: update.equation() for update in updates})
        tests.append(closed_tests(updates, has_risk=_prediction(one).is_risk) if steps else {})
    return (
        {step: _mean_equation([found[step] for found in equations]) for step in steps},
        {step: pool_tests([found[step] for found in tests]) for step in tests[0]},
    )


def _add_curve(run: Run, results: Results, update: Update, equation: Equation) -> None:
    risks = np.empty(len(run.outcome))
    risks[update.window.order] = update.risks(equation)
    prediction, horizon = Prediction("updated", risks), _horizon(run)
    unresampled = replace(run.resampling, resamples=0)
    found = evaluate(run.outcome, horizon, [prediction], resampling=unresampled, measures=[SmoothCalibration])
    points = [(key.at, estimate) for key, estimate in found.estimates.items() if key.at is not None]
    results.add_curve("updated_calibration", run.candidates[0].name, horizon, None, points)


ANALYSIS = Analysis("updating", 65, "Updating the model", _updating)
