"""Progress and the finished report, on the command line."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...data.errors import InputError
from ..jobs.progress import Progress
from .settings import option

if TYPE_CHECKING:
    from ..report.report import Report

CRITERIA_FAILED = 3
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
        # On Windows, tempfile takes a refusal for a name in use, and tries others without end.
        (probe := existing / uuid.uuid4().hex).touch()
        probe.unlink()
    except OSError:
        raise InputError(f"--out '{out}' is not a folder that can be written to. Choose another.") from None


def print_table(columns: list[str], rows: list[list[str]], if_empty: str) -> None:
    widths = [max(map(len, cells)) for cells in zip(columns, *rows, strict=True)]
    lines = ("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in (columns, *rows))
    typer.echo("\n".join(lines) if rows else if_empty)


def run_and_save(settings: dict[str, Any], out: Path, follows: str | None = None) -> "Report":
    """Run a study, keep it in the store and write its files. `fail_on` among the settings chooses the exit status."""
    from ..analyses.committee.acceptance import Acceptance
    from ..governance.trends import Monitoring
    from ..report.sections.committee.acceptance import tally_in_words
    from ..sources.models import open_choice, with_time_unit
    from ..sources.references import with_absolute_paths
    from ..store import audit
    from ..store.database import refuse_newer_store
    from ..store.models import register_model
    from ..store.runs import save_run
    from ..study.study import make_study
    from ..workflow import run_study

    study = with_absolute_paths(make_study({key: value for key, value in settings.items() if key != "fail_on"}))
    failing = _failing_verdicts(settings.get("fail_on"), bool(study.criteria))
    require_writable(out)
    refuse_newer_store()
    with shown_progress() as progress:
        models = [with_time_unit(open_choice(choice), study.model_time_unit) for choice in study.models]
        report = run_study(study, models=models, progress=progress)
        for model in filter(lambda model: model.suffix, models):
            register_model(model)
        progress(0.88, "Typesetting the report")
        identifier = save_run(report, follows)
        audit.record("export", f"run {identifier}", to=out.resolve())
        report.save(out)
    acceptance, monitoring = report.results.detail(Acceptance), report.results.detail(Monitoring)
    for warning in (*report.results.findings, *report.results.caveats):
        typer.echo(f"Warning: {warning}", err=True)
    for alert in monitoring.alerts if monitoring else []:
        typer.echo(f"Alert: {alert}", err=True)
    criteria = f"\nCriteria: {tally_in_words(acceptance.tally())}." if acceptance else ""
    typer.echo(f"{report.document.summary}{criteria}\nRun: {identifier[:8]}\nReport: {out / 'report.pdf'}")
    if acceptance and failing & acceptance.tally().keys():
        raise typer.Exit(CRITERIA_FAILED)
    return report


def _failing_verdicts(fail_on: str | None, has_criteria: bool) -> set[str]:
    choices = {None: set(), "not-met": {"not met"}, "inconclusive": {"not met", "inconclusive"}}
    if fail_on not in choices:
        raise InputError(f"--fail-on '{fail_on}' is not known. Choose not-met or inconclusive.")
    if fail_on and not has_criteria:
        raise InputError("--fail-on needs criteria to judge. Give --policy or --criterion.")
    return choices[fail_on]
