"""Chooses a learner's settings by cross-validation within the rows that it is given."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from ...validation.tasks import map_tasks
from .budget import Budget
from .fitted import Settings
from .fitting import Attempt
from .learners.catalogue import Range
from .recipe import Tuning
from .sample import Sample, mean_over_folds
from .splits import Fold, folds_of

# Hyperband gives the best third of the trials three times as many folds.
REDUCTION = 3


def tuned(attempt: Attempt, sample: Sample, tuning: Tuning, budget: Budget) -> Attempt:
    """The defaults are always among the settings tried."""
    if tuning.search == "none" or not attempt.learner.ranges:
        return attempt
    counts = min(tuning.folds, budget.inner_folds), min(tuning.repeats, budget.repeats)
    folds = folds_of(sample.outcome, counts[0], attempt.seed, counts[1])
    search = _grid if tuning.search == "grid" else _bayesian
    return replace(attempt, settings=attempt.settings | search(attempt, sample, folds, budget.trials))


def _score(attempt: Attempt, sample: Sample, trial: tuple[Settings, Fold]) -> float:
    """The Brier score, so that settings which rank well with wrong risks lose; ranking if recalibration follows."""
    settings, fold = trial
    risk = replace(attempt, settings=attempt.settings | settings).held_out_risk(sample, fold)
    return sample.take(fold[1]).scores([risk], "ranking" if attempt.needs_recalibration(sample) else "brier")[0]


def _points(span: Range, count: int) -> list[float]:
    """The middles of equal parts of the range."""
    points = (np.geomspace if span.log else np.linspace)(span.low, span.high, 2 * count + 1)[1::2]
    return np.unique(points.round() if span.whole else points).tolist()


def _grid(attempt: Attempt, sample: Sample, folds: list[Fold], trials: int) -> Settings:
    varied = dict(list(attempt.learner.ranges.items())[:2])
    count = min(max(int((trials - 1) ** (1 / len(varied))), 1), 10)
    points = product(*(_points(span, count) for span in varied.values()))
    grid: list[Settings] = [{}, *(dict(zip(varied, point, strict=True)) for point in points)]
    scores = map_tasks(partial(_score, attempt, sample), list(product(grid, folds)))
    return grid[int(np.argmax(mean_over_folds(np.reshape(scores, (len(grid), -1)).T)))]


def _bayesian(attempt: Attempt, sample: Sample, folds: list[Fold], trials: int) -> Settings:
    """Tree-structured Parzen proposals, stopped early by Hyperband with folds as the resource (Falkner et al. 2018)."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    ranges = attempt.learner.ranges
    study = optuna.create_study(
        # Hyperband deals trials to its brackets by the study's name.
        study_name="tuning",
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=attempt.seed, n_startup_trials=max(trials // 3, 2)),
        pruner=optuna.pruners.HyperbandPruner(1, len(folds), REDUCTION),
    )
    study.enqueue_trial({name: int(span.default) if span.whole else span.default for name, span in ranges.items()})
    rungs = sorted({min(REDUCTION**power, len(folds)) for power in range(6)})
    for _ in range(trials):
        trial, scores, mean = study.ask(), [], 0.0
        settings: Settings = {
            name: trial.suggest_int(name, int(span.low), int(span.high), log=span.log)
            if span.whole
            else trial.suggest_float(name, span.low, span.high, log=span.log)
            for name, span in ranges.items()
        }
        for rung in rungs:
            scores += map_tasks(partial(_score, attempt, sample), [(settings, f) for f in folds[len(scores) : rung]])
            trial.report(mean := float(mean_over_folds(np.array(scores))), rung)
            if rung < len(folds) and trial.should_prune():
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                break
        else:
            study.tell(trial, mean)
    return study.best_params
