"""What a development report may publish about how its model was made."""

from collections import Counter
from dataclasses import dataclass, field

from ...models.training.budget import BudgetName
from ...models.training.fitted import Settings
from ...models.training.recipe import Recipe
from ...models.training.selection.traces import Selected
from ...validation.comparison.significance import Significance
from ...validation.estimate import Estimate
from ..privacy import Count
from .claims.definition import ClaimsSettings


@dataclass(frozen=True)
class Split:
    """`rows` exceeds `patients` where a patient has several. `events` counts patients, by the first horizon."""

    rows: Count
    patients: Count
    events: Count


@dataclass(frozen=True)
class Companion:
    """An admission model that was developed alongside, with its report in `folder`."""

    outcome: str
    learner: str
    auc: Estimate | None
    oe_ratio: Estimate | None
    folder: str


@dataclass(frozen=True)
class DevelopmentRecord:
    """`fold_scores` is by selection and learner. `rivals` holds each learner's measures on the test rows, and
    `nemenyi` the p-values between learners, both for the winning selection. `wilcoxon` compares the winner's folds
    with those of `runner_up`, the best of the other learners."""

    recipe: Recipe
    budget: BudgetName
    supplied: Count
    exclusions: list[tuple[str, Count]]
    training: Split
    test: Split
    sparse_rows: Count
    searched_rows: Count
    fitted_rows: Count
    candidates: list[str]
    parameters: int
    left_out: dict[str, str]
    selection: str
    learner: str
    metric: str
    fold_scores: dict[str, dict[str, list[float]]]
    fold_variables: dict[str, Counter[str]]
    friedman: Significance
    nemenyi: list[list[float]]
    selected: dict[str, list[Selected]]
    settings: dict[str, Settings]
    inputs: list[str]
    model_parameters: int
    coefficients: list[tuple[str, str | None, float]]
    cutoffs: tuple[float, ...]
    holds_patient_data: bool
    apparent: Estimate
    optimism: Estimate
    rivals: dict[str, dict[str, Estimate]]
    runner_up: str | None = None
    wilcoxon: Significance | None = None
    claims: ClaimsSettings | None = None
    landmarks: bool = False
    companions: list[Companion] = field(default_factory=list)
