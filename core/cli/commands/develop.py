"""`cohortlens develop` and `cohortlens recipes`."""

from pathlib import Path
from typing import Annotated

import typer

from ....data.errors import InputError
from ..options import answers, cluster, evaluation, explanation, outcome, reading, rows
from ..output import OutFolder, print_table, require_writable, shown_progress
from ..settings import Settings, option, with_options
from .claims import claims_options, claims_settings
from .validate import CohortFile, StudyFile, merged_settings

_KEEP_ROWS = "Let KNN or SVM win. The model file then holds patient rows."


def recipe_options(
    recipe: Annotated[str | None, option("--recipe", "NAME", "A recipe, or a file with your own.")] = None,
    budget: Annotated[str | None, option("--budget", "NAME", "quick, default, or paper for the full counts.")] = None,
    candidates: Annotated[list[str] | None, option("--predictor", "COL", "A candidate; by default, all.")] = None,
    exclude: Annotated[list[str] | None, option("--exclude", "COL", "A column unknown when predicting.")] = None,
    external: Annotated[str | None, option("--external", "COHORT", "A second cohort, for validation.")] = None,
    resample: Annotated[str | None, option("--resample", "HOW", "none, smote or undersample.")] = None,
    model_name: Annotated[str | None, option("--name", "TEXT", "What to register the model as.")] = None,
    allow_patient_data: Annotated[bool | None, typer.Option("--allow-patient-data", help=_KEEP_ROWS)] = None,
    severity: Annotated[str | None, option("--severity", "COL", "An ordinal outcome, for admission models.")] = None,
    measured_at: Annotated[str | None, option("--measured-at", "COL", "When each row was measured.")] = None,
    start: Annotated[str | None, option("--start", "COL", "With dates: the one that time runs from.")] = None,
    landmark_step: Annotated[str | None, option("--every", "STEP", "The time between landmarks, like 1d.")] = None,
    censored_value: Annotated[str | None, option("--censored-value", "V", "The code of those still at risk.")] = None,
) -> Settings:
    return dict(locals())


_SHARED = (outcome, evaluation, reading, rows, explanation, answers, cluster)


@with_options(recipe_options, claims_options, *(group.options for group in _SHARED))
def develop(
    settings: Settings,
    out: OutFolder,
    cohort: CohortFile = None,
    study: StudyFile = None,
    example: Annotated[bool, typer.Option("--example", help="Run the recipe on its public stand-in cohort.")] = False,
) -> None:
    """Develop a model by a recipe, judge it on held-out patients, and write the report and the model."""
    from ...development import workflow
    from ...development.examples import example_settings
    from ...development.plan import make_plan
    from ...store import audit
    from ...store.database import refuse_newer_store

    if example and (cohort or study or "recipe" not in settings):
        raise InputError("--example takes a --recipe and brings its own cohort. Give no other cohort or study.")
    typed = settings.pop("claims", {})
    merged = merged_settings(example_settings(settings["recipe"]) | settings if example else settings, cohort, study)
    if typed:
        roles = {"id": merged.get("id"), "outcome_date": merged.get("event")}
        merged["claims"] = claims_settings(merged.get("claims", {}) | typed | roles)
    plan = make_plan(merged)
    require_writable(out)
    refuse_newer_store()
    with shown_progress() as progress:
        report = workflow.develop(plan, progress=progress)
        progress(0.9, "Typesetting the report")
        identifier = workflow.keep(report)
        for own in (report, *report.companions.values()):
            if own.model.holds_patient_data:
                audit.record_patient_export(name := f"model{own.model.suffix}", own.files[name])
        report.save(out)
        audit.record("export", f"run {identifier}", to=out.resolve())
    for warning in (*report.results.findings, *report.results.caveats):
        typer.echo(f"Warning: {warning}", err=True)
    files = f"Report: {out / 'report.pdf'}\nModel: {out / f'model{report.model.suffix}'}"
    typer.echo(f"{report.document.summary}\nRun: {identifier[:8]}\n{files}")


def recipes(name: Annotated[str | None, typer.Argument(help="Print this recipe, to save and edit.")] = None) -> None:
    """List the recipes for developing a model, or print one."""
    from ....models.training.recipe import read_recipe, recipe_files

    if name:
        read_recipe(name)
        typer.echo(recipe_files().get(name, Path(name)).read_text(encoding="utf-8"), nl=False)
    else:
        print_table(["Recipe", "What it makes"], [[own, read_recipe(own).about] for own in recipe_files()], "")


def register(app: typer.Typer) -> None:
    app.command()(develop)
    app.command()(recipes)
