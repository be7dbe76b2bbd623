"""Every learner, with its default settings and the ranges that tuning searches. A new learner is one entry."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..budget import Budget
from ..fitted import Fitted, Settings
from ..sample import Sample
from .from_rows import fit_kernel_machine, fit_neighbours
from .regressions import fit_penalised, fit_regression
from .trees import fit_forest, fit_lightgbm, fit_xgboost


@dataclass(frozen=True)
class Range:
    default: float
    low: float
    high: float
    log: bool = True
    whole: bool = False


@dataclass(frozen=True)
class Learner:
    """A grid search varies the first two of `ranges`. An `uncalibrated` learner's output must be recalibrated, and
    so must that of one which `counts_rows`, in a leaf or among neighbours, when rows have unequal weights."""

    fit: Callable[[Sample, Settings, int], Fitted]
    ranges: dict[str, Range] = field(default_factory=dict)
    fixed: Settings = field(default_factory=dict)
    uncalibrated: bool = False
    counts_rows: bool = False

    @property
    def defaults(self) -> Settings:
        return self.fixed | {name: span.default for name, span in self.ranges.items()}


def learners(budget: Budget) -> dict[str, Learner]:
    strength = {"strength": Range(0.005, 0.0002, 0.2)}
    rounds = Range(min(budget.rounds // 2, 100), 10, budget.rounds, whole=True)
    rate = Range(min(8 / rounds.default, 0.3), 0.01, 0.3)
    depth, leaf = Range(2, 1, 6, whole=True), Range(20, 10, 100, whole=True)
    shares = {"row_share": Range(0.8, 0.5, 1, log=False), "column_share": Range(0.8, 0.4, 1, log=False)}
    ridge = {"ridge": Range(1, 0.1, 30)}
    pruning = {"lasso": Range(0, 0, 1, log=False), "least_gain": Range(0, 0, 1, log=False)}
    return {
        "regression": Learner(fit_regression),
        "lasso": Learner(fit_penalised, strength, {"mixing": 1}),
        "ridge": Learner(fit_penalised, {"strength": Range(0.05, 0.001, 5)}, {"mixing": 0}),
        "elastic-net": Learner(fit_penalised, strength | {"mixing": Range(0.5, 0.05, 1, log=False)}),
        "tree": Learner(
            fit_forest,
            {"depth": Range(6, 2, 12, whole=True), "leaf": Range(40, 10, 200, whole=True)},
            {"trees": 1, "tried_power": 1},
            counts_rows=True,
        ),
        "forest": Learner(
            fit_forest,
            {"leaf": Range(15, 5, 80, whole=True), "tried_power": Range(0.5, 0.25, 0.85, log=False)},
            {"trees": budget.trees},
            counts_rows=True,
        ),
        "gbm": Learner(
            fit_lightgbm,
            {"depth": depth, "rounds": rounds, "rate": rate, "leaf": leaf},
            {"row_share": 0.5},
            counts_rows=True,
        ),
        "xgboost": Learner(
            fit_xgboost, {"depth": depth, "rounds": rounds, "rate": rate} | shares | ridge | pruning, counts_rows=True
        ),
        "lightgbm": Learner(
            fit_lightgbm,
            {"leaves": Range(6, 2, 48, whole=True), "rounds": rounds, "rate": rate, "leaf": leaf} | shares | ridge,
            counts_rows=True,
        ),
        "knn": Learner(fit_neighbours, {"neighbours": Range(50, 10, 200, whole=True)}, counts_rows=True),
        "svm": Learner(fit_kernel_machine, {"cost": Range(0.5, 0.05, 5), "width": Range(0.3, 0.03, 2)}, {}, True),
    }


def learner_label(name: str, binary: bool) -> str:
    """What a report calls it."""
    if name == "regression":
        return "Logistic regression" if binary else "Cox regression"
    if name == "forest":
        return "Random forest" if binary else "Survival forest"
    penalised = {"lasso": "LASSO", "ridge": "Ridge", "elastic-net": "Elastic net"}
    if name in penalised:
        return penalised[name] + ("" if binary else " Cox")
    others = {"tree": "Decision tree", "xgboost": "XGBoost", "lightgbm": "LightGBM", "stack": "Stacked model"}
    return others.get(name, name.upper())
