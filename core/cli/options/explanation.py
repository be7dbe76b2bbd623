"""Whether the report explains the model's predictions."""

from typing import Annotated

import typer

from ..settings import Settings

_HELP = "Add SHAP values to the report. By default they are added where exact and quick."


def options(
    explain: Annotated[bool | None, typer.Option("--explain/--no-explain", help=_HELP, show_default=False)] = None,
) -> Settings:
    return {"explain": explain}
