"""`cohortlens app`, which is also what `cohortlens` alone does."""

import runpy
import sys
from pathlib import Path
from typing import Annotated

import typer

Port = Annotated[int | None, typer.Option("--port", metavar="N", min=1, max=65535, help="Default: 8501.")]


def start(port: Port = None) -> None:
    """Start the app. It listens on this computer only."""
    script = Path(__file__).parents[3] / "app.py"
    sys.argv = ["streamlit", "run", str(script), *([f"--server.port={port}"] if port else [])]
    runpy.run_module("streamlit", run_name="__main__")


def _without_command(context: typer.Context, port: Port = None) -> None:
    if context.invoked_subcommand is None:
        start(port)


def register(app: typer.Typer) -> None:
    app.command("app")(start)
    app.callback(invoke_without_command=True)(_without_command)
