"""`cohortlens app`, which is also what `cohortlens` alone does."""

import os
import runpy
import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from ..settings import option

Port = Annotated[int | None, typer.Option("--port", metavar="N", min=1, max=65535, help="Default: 8501.")]
Host = Annotated[
    str,
    typer.Option("--host", metavar="ADDRESS", envvar="STREAMLIT_SERVER_ADDRESS", help="Any other needs --sign-in."),
]
SignIn = Annotated[Path | None, option("--sign-in", "FILE", "How people sign in, and their roles.")]


def start(port: Port = None, host: Host = "127.0.0.1", sign_in: SignIn = None) -> None:
    """Start the app. Without sign-in, it listens on this computer only."""
    from ...sharing.deployment import VARIABLE, deployment, refuse_open_server
    from ...store.database import refuse_newer_store

    if sign_in:
        os.environ[VARIABLE] = str(sign_in.resolve())
    refuse_open_server(host)
    refuse_newer_store()
    flags = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    if shared := deployment():
        # Told its public name, Streamlit does not ask an outside service for its address.
        flags += [f"--browser.serverAddress={urlsplit(shared.url).hostname}", "--server.headless=true"]
        flags += ["--server.baseUrlPath="]
    sys.argv = ["streamlit", "run", str(Path(__file__).parents[3] / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")


def _without_command(
    context: typer.Context, port: Port = None, host: Host = "127.0.0.1", sign_in: SignIn = None
) -> None:
    if context.invoked_subcommand is None:
        start(port, host, sign_in)


def register(app: typer.Typer) -> None:
    app.command("app")(start)
    app.callback(invoke_without_command=True)(_without_command)
