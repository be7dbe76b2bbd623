"""`cohortlens`. Exit status 0 means done, 1 a fault or a failed verification, 2 refused input, 3 unmet criteria."""

import sys
from io import TextIOWrapper
from typing import cast

import typer

from ...data.discovery import discover
from ...data.errors import InputError
from ..failures import explain_failure
from ..jobs.startup import tune_process


def build() -> typer.Typer:
    app = typer.Typer(
        help="Does this prediction model work on our patients? With no command, starts the app.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
    )
    for register in discover(f"{__package__}.commands", "register"):
        register(app)
    return app


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        tune_process()
        for stream in (sys.stdout, sys.stderr):
            # On Windows, redirected output is in a local code page, which cannot hold every column's name.
            cast(TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        build()(arguments, prog_name="cohortlens")
    except Exception as error:
        typer.echo(explain_failure(error), err=True)
        sys.exit(2 if isinstance(error, InputError | OSError) else 1)
