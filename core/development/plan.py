"""A development plan: a study that has a recipe in place of a model."""

from pathlib import Path
from typing import Any

from pydantic import Field

from ...data.errors import InputError, quoted
from ...data.mapping.rules import Shaping
from ...data.specifications import specify
from ...models.training.budget import BudgetName
from ...models.training.recipe import KEEPS_ROWS, Recipe, read_recipe
from ..study.models import ModelChoice
from ..study.study import Study, make_study
from .claims.definition import ClaimsSettings

SHAPING = tuple(Shaping.model_fields)
LONG_TABLE = ("measured_at", "start", "landmark_step", "landmarks", "censored_value")
# Training would not see these, and its model would then be judged under other rules than it was made under.
_FOR_VALIDATION_ONLY = ("prevalence", "control_fraction", "last_event_free", "reruns", "update", "tier_search")


class Plan(Study):
    models: tuple[ModelChoice, ...] = Field(default=(ModelChoice(kind="model", source="developed"),), exclude=True)
    recipe: Recipe
    budget: BudgetName = "default"
    model_name: str | None = Field(default=None, max_length=60, description="By default, the recipe's name.")
    candidates: tuple[str, ...] = Field(default=(), description="The columns to choose from; by default, all.")
    exclude: tuple[str, ...] = Field(default=(), description="Columns that are not known when predicting.")
    external: str | None = Field(default=None, description="A second cohort with the same columns.")
    severity: str | None = Field(default=None, description="An ordinal column; each threshold gets an admission model.")
    allow_patient_data: bool = Field(default=False, description="Let KNN or SVM win, and save its patient rows.")
    claims: ClaimsSettings | None = None

    def changed(self, *dropped: str, **changes: Any) -> "Plan":
        """With these settings back at their defaults, and others replaced."""
        return make_plan(self.model_dump(exclude=set(dropped), exclude_unset=True) | changes)

    def study(self, sources: list[str], **changes: Any) -> Study:
        """The validation of these models under the same settings."""
        settings = self.model_dump(include=set(Study.model_fields), exclude_unset=True)
        return make_study(settings | {"models": [{"kind": "model", "source": source} for source in sources]} | changes)


def make_plan(settings: dict[str, Any]) -> Plan:
    """`recipe` may be a name or a file. `resample` replaces the recipe's own choice."""
    settings = {key: value for key, value in settings.items() if key != "models"}
    if "recipe" not in settings:
        raise InputError("No recipe was given. Name one with --recipe; 'cohortlens recipes' lists them.")
    if isinstance(settings["recipe"], str):
        settings["recipe"] = read_recipe(settings["recipe"]).model_dump()
    if resample := settings.pop("resample", None):
        settings["recipe"] = dict(settings["recipe"]) | {"resample": resample}
    for key in ("cohort", "external"):
        if isinstance(settings.get(key), str) and Path(settings[key]).is_file():
            settings[key] = str(Path(settings[key]).resolve())
    plan = specify(Plan, settings, "The model cannot be developed")
    _refuse_mismatch(plan)
    return plan


def _refuse_mismatch(plan: Plan) -> None:
    recipe = plan.recipe
    if unused := [key for key in _FOR_VALIDATION_ONLY if getattr(plan, key)]:
        raise InputError(f"Developing a model has no use for the settings {quoted(unused)}. Remove them.")
    if recipe.outcome == "binary" and plan.time:
        raise InputError(
            f"The recipe '{recipe.name}' is for a yes or no outcome. Leave out --time and --horizon, or choose a "
            "survival recipe, which allows for patients who were lost."
        )
    if recipe.outcome == "survival" and not plan.time and not recipe.admission:
        raise InputError(f"The recipe '{recipe.name}' needs follow-up. Give --time, --time-unit and --horizon.")
    if plan.competing_values and not plan.time:
        raise InputError("--competing-value needs follow-up. Give --time, or recode the outcome as yes or no.")
    if plan.severity and not recipe.admission:
        raise InputError(
            f"The recipe '{recipe.name}' has no admission models. Leave out --severity, or use dynamic-risk."
        )
    if plan.claims and (plan.external or recipe.outcome != "binary"):
        raise InputError(
            "--events needs a recipe for a yes or no outcome, and takes no --external. Build both tables with "
            "'cohortlens claims', and give those."
        )
    for own in filter(None, (recipe, recipe.admission)):
        if set(own.learners) <= set(KEEPS_ROWS) and not plan.allow_patient_data:
            raise InputError("KNN and SVM models hold patient rows. Add another learner, or --allow-patient-data.")
