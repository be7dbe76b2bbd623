"""The models to judge."""

from typing import Annotated

import typer

from ..settings import Settings, option

Columns = list[str] | None
ModelTimeUnit = Annotated[
    str | None,
    option("--model-time-unit", "UNIT", "The unit of time that the model was fitted in, if it does not say."),
]


def options(
    context: typer.Context,
    risk: Annotated[Columns, option("--risk", "COL[@H]", "A column of risks from 0 to 1.")] = None,
    score: Annotated[Columns, option("--score", "COL", "A column that only ranks; higher is worse.")] = None,
    model: Annotated[Columns, option("--model", "FILE|NAME", "A model file, or a library or registered model.")] = None,
    percent: Annotated[Columns, option("--percent", "COL", "This --risk column runs from 0 to 100.")] = None,
    percentile: Annotated[Columns, option("--percentile", "COL", "This --score column is a percentile.")] = None,
    lower_is_worse: Annotated[Columns, option("--lower-is-worse", "COL", "This --score falls as risk rises.")] = None,
    model_time_unit: ModelTimeUnit = None,
) -> Settings:
    from ...study.models import ModelChoice, ModelKind, declared

    given: dict[ModelKind, Columns] = {"risk": risk, "score": score, "model": model}
    # The context lists options in the order typed, and the first model typed is the one under review.
    kinds = sorted(given, key=list(context.params).index)
    choices = [ModelChoice.parse(kind, text) for kind in kinds for text in given[kind] or []]
    choices = declared(choices, percent or [], percentile or [], lower_is_worse or [])
    return {"models": choices, "model_time_unit": model_time_unit}
