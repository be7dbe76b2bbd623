"""`cohortlens store`."""

from pathlib import Path
from typing import Annotated

import typer

from ..output import print_table

Archive = Annotated[Path, typer.Argument(metavar="FILE.zip", show_default=False)]


def backup(file: Archive) -> None:
    """Write the whole store to a new file. It holds patient rows, so keep it as safe as the store."""
    from ...store.backup import back_up

    back_up(file)
    typer.echo(f"Backup: {file}")


def restore(file: Archive) -> None:
    """Unpack and verify a backup, into a store that does not exist yet."""
    from ...store import backup
    from ...store.database import home

    problems = backup.restore(file)
    typer.echo(f"Restored into {home()}.")
    if problems:
        typer.echo("\n- ".join(["The backup did not pass verification:", *problems]), err=True)
        raise typer.Exit(1)


def cohorts() -> None:
    """List the cohorts whose rows the store holds."""
    from ...store.cohorts import list_cohorts

    rows = [[found.digest[:16], found.name, f"{found.rows:,}", f"{found.added:%Y-%m-%d}"] for found in list_cohorts()]
    print_table(["Hash", "Cohort", "Rows", "Added"], rows, "The store holds no cohort.")


def delete_cohort(cohort: Annotated[str, typer.Argument(metavar="HASH|NAME", show_default=False)]) -> None:
    """Remove a cohort's rows for good. Its reports stay."""
    from ...store import cohorts

    typer.echo(f"Deleted the rows of '{cohorts.delete_cohort(cohort).name}'. Earlier backups still hold them.")


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Back up, restore and delete.", no_args_is_help=True, rich_markup_mode=None)
    for command in (backup, restore, cohorts, delete_cohort):
        group.command()(command)
    app.add_typer(group, name="store")
