"""Progress and the finished report, on the command line."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from ...data.errors import InputError
from ..progress import Progress
from .settings import option

OutFolder = Annotated[Path, option("--out", "DIR", "The folder that receives the report.")]


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """A bar that appears only in a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    columns = BarColumn(), TextColumn("{task.description}", markup=False)
    with Bar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda done, activity: bar.update(task, completed=done, description=activity)


def require_writable(out: Path) -> None:
    """Fail before the work, not after it."""
    existing = next(path for path in (out.resolve(), *out.resolve().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError:
        raise InputError(f"--out '{out}' is not a folder that can be written to. Choose another.") from None


def run_and_save(settings: dict[str, Any], out: Path) -> None:
    """Run a study, keep it in the store and write its files."""
    from ..sources.references import with_absolute_paths
    from ..store.runs import save_run
    from ..study.study import make_study
    from ..workflow import run_study

    study = with_absolute_paths(make_study(settings))
    require_writable(out)
    with shown_progress() as progress:
        report = run_study(study, progress=progress)
        progress(0.88, "Typesetting the report")
        save_run(report)
        report.save(out)
    for finding in report.results.findings:
        typer.echo(f"Warning: {finding}", err=True)
    typer.echo(f"{report.document.summary}\nReport: {out / 'report.pdf'}")
