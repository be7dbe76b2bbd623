"""`cohortlens letterhead`."""

from pathlib import Path
from typing import Annotated

import typer

from ..settings import option


def letterhead(
    name: Annotated[str, typer.Argument(help="The hospital's name; '' for none.")],
    logo: Annotated[Path | None, option("--logo", "FILE", "A PNG or JPEG.")] = None,
) -> None:
    """Set the name and logo at the head of every report."""
    from ...report.letterhead import read_logo, set_letterhead

    if logo is None:
        set_letterhead(name, "")
    else:
        with logo.open("rb") as file:
            set_letterhead(name, read_logo(file))
    typer.echo("The letterhead was saved. Reports made from now on carry it.")


def register(app: typer.Typer) -> None:
    app.command()(letterhead)
