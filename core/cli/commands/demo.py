"""`cohortlens demo`."""

from typing import Annotated

import typer

from ..output import OutFolder, run_and_save


def demo(out: OutFolder, name: Annotated[str, typer.Argument(help="gbsg, flchain or pbcseq.")] = "gbsg") -> None:
    """Validate a built-in example."""
    from ...examples import example

    run_and_save(example(name).settings, out)


def register(app: typer.Typer) -> None:
    app.command()(demo)
