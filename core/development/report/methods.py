"""The recipe as it was really run, in sentences."""

from ....models.training.budget import BUDGETS, Budget
from ....models.training.learners.catalogue import learners
from ....models.training.recipe import (
    Correlation,
    InformationGain,
    Penalised,
    Permutation,
    SelectionStep,
    TreeImportance,
    Univariate,
)
from ...report.parts.wording import listed
from ...results import Results
from ..claims.definition import ClaimsSettings
from ..record import DevelopmentRecord
from .figures import label_of, score_name

PENALTIES = {"lasso": "LASSO", "adaptive-elastic-net": "adaptive elastic net", "scad": "SCAD", "mcp": "MCP"}
_IMPUTERS = {
    "median": "the median or commonest level",
    "regression": "chained regressions",
    "cart": "chained regression trees (CART)",
    "forest": "chained random forests",
}


def step_in_words(step: SelectionStep, record: DevelopmentRecord, budget: Budget) -> str:
    if isinstance(step, Univariate):
        return f"Score test of each variable alone, p < {step.p_below:g}"
    if isinstance(step, Correlation):
        return f"One of each pair with a {step.method.title()} correlation of {step.limit:g} or more"
    if isinstance(step, InformationGain):
        return f"Information gain beyond chance, p < {step.p_below:g}"
    if isinstance(step, Penalised):
        rule = "one standard error from the best" if step.rule == "one-se" else "the best"
        name = PENALTIES[step.step]
        return f"{name[0].upper()}{name[1:]} at {rule} penalty over {min(step.folds, budget.inner_folds)} folds"
    if isinstance(step, TreeImportance):
        return f"{label_of(record, step.learner)} importance above {step.times_mean:g} times the mean"
    if isinstance(step, Permutation):
        return f"{label_of(record, step.learner)}: top {step.keep} by permutation importance"
    return f"Mean rank over {min(step.bootstraps, budget.bootstraps)} bootstraps, cut at the elbow of the top-k curves"


def methods(results: Results) -> dict[str, str]:
    if (record := results.detail(DevelopmentRecord)) is None:
        return {}
    parts = {"Predictors from coded events": _claims(record.claims)} if record.claims else {}
    return parts | {"Preparing the predictors": _preparation(record), "Developing the model": _fitting(results, record)}


def _claims(claims: ClaimsSettings) -> str:
    design = (
        f"Everyone still observed and free of the outcome was indexed on {claims.as_of}, and the outcome counted in "
        f"the {claims.outcome_days:,} days from then. Those who left during that window counted as free of it."
        if claims.design == "calendar"
        else "Cases were indexed on the date of their outcome, and all others on a random date."
    )
    return (
        f"{design} Each of {len(claims.groups)} conditions counted as present with at least {claims.least_records} "
        f"records in the {claims.look_back_days:,} days before the index date."
    )


def _preparation(record: DevelopmentRecord) -> str:
    recipe = record.recipe
    sentences = [
        "Each patient gave one row for each landmark, holding the last values measured by then." * record.landmarks,
        "Numbers entered as they are, and categories as indicators against their first level.",
        "A value beyond the 1st or 99th percentile by more than the distance between them was treated as missing."
        * recipe.outliers_to_missing,
        f"Columns with more than {recipe.drop_columns_over:.0%} missing in the training rows were left out.",
        f"So were training rows, but never test rows, with more than {recipe.drop_rows_over:.0%} missing."
        * (recipe.drop_rows_over < 1),
        f"Gaps were filled by {_IMPUTERS[recipe.impute]}, learned on training rows without the outcome. The model "
        "carries that imputer, learned from its own inputs alone.",
    ]
    return " ".join(filter(None, sentences))


def _fitting(results: Results, record: DevelopmentRecord) -> str:
    recipe, budget, tuning = record.recipe, BUDGETS[record.budget], record.recipe.tuning
    folds, repeats = len(record.fold_scores[record.selection][record.learner]), min(tuning.repeats, budget.repeats)
    search = {"grid": "a grid search", "bayesian": "a Bayesian search with Hyperband"}.get(tuning.search)
    resampler = {"smote": "SMOTE", "undersample": "undersampling"}.get(recipe.resample)
    cut = {1: "the maximally selected log-rank statistic", 2: "the largest chi-square"}.get(len(record.cutoffs))
    counting = {name for name, learner in learners(budget).items() if learner.counts_rows}
    sentences = [
        f"The recipe '{recipe.name}' was run at the {record.budget} budget. A random {recipe.test_share:.0%} of "
        "patients, stratified by the event, was held out and used only to judge the finished models.",
        "Follow-up was cut at the longest horizon for fitting." * (results.kind != "binary"),
        "Patients with a competing event stayed at risk until a censoring time drawn for them, so that the risks are "
        "cumulative incidences." * (results.kind == "competing"),
        f"The learners were {listed([label_of(record, name) for name in recipe.learners], 20)}.",
        f"Settings were chosen by {search} of at most {budget.trials} trials over "
        f"{min(tuning.folds, budget.inner_folds)} folds{f', repeated {repeats} times' * (repeats > 1)}, on the Brier "
        "score (on discrimination for a learner that is then recalibrated)."
        if search
        else "Learners kept their default settings.",
        f"Training rows were balanced by {resampler}; intercept and slope were then recalibrated on out-of-fold "
        "predictions for rows that were never resampled." * bool(resampler),
        "With unequal sampling weights, learners made of trees or neighbours are recalibrated on out-of-fold "
        "predictions." * bool(results.study.weight and counting & set(recipe.learners)),
        f"The winner had the best mean {score_name(record)} over {folds} folds of {record.searched_rows} training "
        "rows. Imputation, selection and tuning were repeated inside every fold"
        f"{', with fewer trials and bootstraps' * bool(budget.lighter)}. It was then fitted on "
        f"{record.fitted_rows} rows.",
        f"Risk groups were cut at {cut} on out-of-fold risks in the training rows." * bool(cut),
    ]
    return " ".join(filter(None, sentences))
