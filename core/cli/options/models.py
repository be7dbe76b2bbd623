"""The models to judge."""

from typing import Annotated

import typer

from ..settings import Settings, option


def options(
    context: typer.Context,
    risk: Annotated[list[str] | None, option("--risk", "COL[@H]", "A column of risks from 0 to 1.")] = None,
    score: Annotated[list[str] | None, option("--score", "COL", "A column that only ranks; higher is worse.")] = None,
    model: Annotated[list[str] | None, option("--model", "FILE|NAME", "A model file or a library model.")] = None,
) -> Settings:
    from ...study.models import ModelChoice, ModelKind

    given: dict[ModelKind, list[str] | None] = {"risk": risk, "score": score, "model": model}
    # The context lists options in the order typed, and the first model typed is the one under review.
    kinds = sorted(given, key=list(context.params).index)
    return {"models": [ModelChoice.parse(kind, text) for kind in kinds for text in given[kind] or []]}
