"""A development plan from what the Develop page asked for."""

from typing import Any

from ...models.training.recipe import Recipe, read_recipe
from ..store.database import scratch
from ..study.data import END_DATES
from .plan import make_plan


def typed_recipe(text: str, name: str) -> Recipe:
    with scratch() as place:
        (path := place / "recipe.yaml").write_text(text, encoding="utf-8")
        return read_recipe(str(path), name)


def job_settings(answers: dict[str, Any]) -> dict[str, Any]:
    """What a 'develop' job takes. An empty answer leaves its setting at the default."""
    plan = make_plan({key: value for key, value in answers.items() if value not in (None, "", [])})
    return {"plan": plan.model_dump(mode="json", exclude_unset=True)}


def why_not_ready(recipe: Recipe, answers: dict[str, Any]) -> str:
    """What is still to be done on the page, or nothing. The plan's own refusals name options of the command line."""
    has_follow_up = any(map(answers.get, ("time", *END_DATES)))
    if recipe.outcome == "binary" and has_follow_up:
        return "This recipe is for a yes or no outcome, and the cohort has follow-up. Choose a survival recipe."
    if recipe.outcome == "survival" and not has_follow_up and not recipe.admission:
        return "This recipe needs follow-up. Give its column on the Cohort page, or choose another recipe."
    return "Say by when the risk is predicted." if has_follow_up and not answers.get("horizons") else ""
