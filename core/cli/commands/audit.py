"""`cohortlens audit`."""

from pathlib import Path
from typing import Annotated

import typer

from ....data.errors import InputError
from ..settings import option

ALTERED = 1


def verify(
    report: Annotated[Path | None, typer.Argument(metavar="PDF", help="A report to check against the store.")] = None,
    head: Annotated[str | None, option("--head", "HASH", "The audit log head printed on an earlier report.")] = None,
) -> None:
    """Check that no log entry, run or decision was edited or removed. Exit status 1 means that one was."""
    from ...governance.verification import verify_report, verify_store

    if report and not report.is_file():
        raise InputError(f"The file '{report}' does not exist. Check its name and folder.")
    found = verify_store(head)
    run, foreign = verify_report(report.read_bytes()) if report else (None, [])
    if problems := [*foreign, *found.problems]:
        typer.echo("\n- ".join(["Verification FAILED:", *problems]), err=True)
        raise typer.Exit(ALTERED)
    typer.echo(f"The audit log is intact: {found.entries:,} entries, head {found.head[:16]}.")
    if run:
        typer.echo(
            f"'{report}' is an unchanged file of run {run.id[:8]}, made by {run.author} on {run.finished:%d %b %Y}."
        )


def show(last: Annotated[int, typer.Option("--last", metavar="N", min=1, help="How many entries.")] = 50) -> None:
    """Print the latest entries."""
    from ...store.audit import entries

    for entry in entries(last):
        typer.echo(f"{entry.sequence}\t{entry.time}\t{entry.actor}\t{entry.action}\t{entry.brief()}\t{entry.hash[:16]}")


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Read and verify the audit log.", no_args_is_help=True, rich_markup_mode=None)
    group.command()(verify)
    group.command()(show)
    app.add_typer(group, name="audit")
