"""`cohortlens update`."""

from typing import Annotated

import typer

from ..output import OutFolder, run_and_save
from ..settings import Settings, option
from .validate import CohortFile, StudyFile, merged_settings, study_options


@study_options
def update(
    settings: Settings,
    out: OutFolder,
    cohort: CohortFile = None,
    study: StudyFile = None,
    name: Annotated[str | None, option("--name", "TEXT", "The new version's name; by default its parent's.")] = None,
) -> None:
    """Validate a model, update it to the cohort, and save the new version. Takes the options of validate."""
    from ....data.errors import InputError
    from ....models.loading import write_model
    from ...assumptions.versions import read_updating, save_new_version, why_nothing_to_save
    from ...study.study import make_study, read_study

    if name and len(name) > 100:
        raise InputError("--name is longer than 100 characters. Shorten it.")
    run_and_save({"update": "auto"} | merged_settings(settings, cohort, study), out)
    results = (out / "results.json").read_bytes()
    if (updating := read_updating(results)) and (reason := why_nothing_to_save(updating)):
        typer.echo(f"No new version was saved. {reason}")
        return
    model, stored = save_new_version(make_study(read_study(out / "study.yaml")), results, name)
    typer.echo(f"Saved {stored.name}:{stored.version}. {stored.note}\nModel: {write_model(model, out)}")
    typer.echo("The new version has not been validated. Validate it on other patients before it is used.")


def register(app: typer.Typer) -> None:
    app.command()(update)
