"""A recipe: a short specification that names shared steps."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ...data.errors import InputError, nearest, quoted
from ...data.specifications import Specification, read_mapping, specify

LearnerName = Literal[
    "regression", "lasso", "ridge", "elastic-net", "tree", "forest", "gbm", "xgboost", "lightgbm", "knn", "svm", "stack"
]
Ranker = Literal["lasso", "ridge", "elastic-net", "tree", "forest", "gbm", "xgboost", "lightgbm"]
Resampler = Literal["none", "smote", "undersample"]
Share = Annotated[float, Field(gt=0, le=1)]
Folds = Annotated[int, Field(ge=2, le=20)]
KEEPS_ROWS = ("knn", "svm")
_FOLDER = Path(__file__).parent / "recipes"


class Univariate(Specification):
    step: Literal["univariate"]
    p_below: Share = 0.1


class Correlation(Specification):
    step: Literal["correlation"]
    method: Literal["pearson", "spearman"] = "pearson"
    limit: Share = 0.9


class Penalised(Specification):
    step: Literal["lasso", "adaptive-elastic-net", "scad", "mcp"]
    rule: Literal["best", "one-se"] = "best"
    measure: Literal["likelihood", "ranking"] = "likelihood"
    folds: Folds = 10


class InformationGain(Specification):
    step: Literal["information-gain"]
    p_below: Share = 0.05


class TreeImportance(Specification):
    step: Literal["importance"]
    learner: Ranker
    times_mean: float = Field(default=1.25, gt=0)


class Permutation(Specification):
    step: Literal["permutation"]
    learner: Ranker = "forest"
    keep: int = Field(default=10, ge=1)
    folds: Folds = 5


class TopK(Specification):
    step: Literal["top-k"]
    rankers: tuple[Ranker, ...] = Field(default=("elastic-net", "gbm", "forest", "xgboost"), min_length=1)
    bootstraps: int = Field(default=100, ge=1, le=1000)
    folds: Folds = 5
    most: int = Field(default=10, ge=1, le=100)
    within: float = Field(default=0.005, ge=0, description="The elbow is the fewest variables this near the best.")


SelectionStep = Annotated[
    Univariate | Correlation | Penalised | InformationGain | TreeImportance | Permutation | TopK,
    Field(discriminator="step"),
]
Selections = dict[str, tuple[SelectionStep, ...]]


class Tuning(Specification):
    """Its `folds` also give the out-of-fold predictions on which a stack or a recalibration is fitted."""

    search: Literal["none", "grid", "bayesian"] = "bayesian"
    folds: Folds = 10
    repeats: int = Field(default=1, ge=1, le=10)


class Recipe(Specification):
    name: str = Field(min_length=1, max_length=60)
    about: str = ""
    outcome: Literal["binary", "survival"]
    test_share: float = Field(default=0.3, ge=0.05, le=0.5)
    outliers_to_missing: bool = False
    drop_columns_over: float = Field(default=0.5, ge=0, le=0.95, description="The share missing.")
    drop_rows_over: Share = 1
    impute: Literal["median", "regression", "cart", "forest"] = "median"
    selections: Selections = Field(default={"all variables": ()}, min_length=1, max_length=10)
    checks: Selections = Field(default={}, max_length=10, description="Selections that are compared but cannot win.")
    resample: Resampler = "none"
    learners: tuple[LearnerName, ...] = Field(min_length=1)
    tuning: Tuning = Tuning()
    folds: Folds = 5
    risk_groups: int = Field(default=0, ge=0, le=3)
    shap: bool = False
    admission: "Recipe | None" = Field(default=None, description="For each threshold of an ordinal severity.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.outcome == "survival" and (self.resample != "none" or set(KEEPS_ROWS) & set(self.learners)):
            raise ValueError("resampling, knn and svm need a yes or no outcome; leave them out of a survival recipe")
        if len(set(self.learners)) < len(self.learners):
            raise ValueError("a learner is listed twice")
        if "stack" in self.learners and len(self.stacked) < 2:
            raise ValueError("a stack needs two other learners, besides regression, knn and svm")
        if shared := set(self.selections) & set(self.checks):
            raise ValueError(f"{quoted(shared)} names both a selection and a check; rename one")
        if self.admission and (self.admission.outcome != "binary" or self.admission.admission):
            raise ValueError("'admission' is one recipe for a binary outcome")
        return self

    @property
    def stacked(self) -> list[LearnerName]:
        return [name for name in self.learners if name not in ("regression", "stack", *KEEPS_ROWS)]


def recipe_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.yaml"))}


def read_recipe(source: str, name: str | None = None) -> Recipe:
    """A built-in recipe by its name, or a file. `name` is what to call the file in messages."""
    path = recipe_files().get(source, Path(source))
    if not path.is_file():
        raise InputError(f"--recipe '{source}' is neither a recipe nor a file. {nearest(source, recipe_files())}")
    return specify(Recipe, read_mapping(path, name), f"The recipe '{name or path.name}'")
