"""`cohortlens explain`."""

from typing import Annotated

import typer

from ..options import reading
from ..options.models import ModelTimeUnit
from ..output import OutFolder, require_writable
from ..settings import Settings, option, with_options


@with_options(reading.options)
def explain(
    settings: Settings,
    cohort: Annotated[str, typer.Argument(metavar="COHORT", help="The cohort file.", show_default=False)],
    model: Annotated[str, option("--model", "FILE|NAME", "A model file or a library model.")],
    out: OutFolder,
    horizon: Annotated[str | None, option("--horizon", "H", "Like 5y (default: the model's last time).")] = None,
    subgroups: Annotated[list[str] | None, option("--subgroup", "COL", "A column whose groups are compared.")] = None,
    model_time_unit: ModelTimeUnit = None,
    seed: Annotated[int | None, typer.Option(metavar="N", min=0, help="Seeds the choice of patients.")] = None,
    min_cell: Annotated[int, typer.Option(metavar="N", min=0, help="Hide smaller groups (0 is off).")] = 5,
) -> None:
    """Report which inputs drive a model's predictions, and when. No outcome is needed, and no patient is shown."""
    from ....validation.resampling import DEFAULT_SEED
    from ...explanations import api
    from ...store import audit

    require_writable(out)
    report = api.explain(
        cohort,
        model,
        horizon=horizon,
        subgroups=subgroups or (),
        model_time_unit=model_time_unit,
        seed=DEFAULT_SEED if seed is None else seed,
        min_cell=min_cell,
        **settings,
    )
    report.save(out)
    audit.record("export", f"explanation of {report.model.name}", to=out.resolve())
    for warning in report.warnings:
        typer.echo(f"Warning: {warning}", err=True)
    typer.echo(f"{report.document.summary}\nReport: {out / 'report.pdf'}")


def register(app: typer.Typer) -> None:
    app.command()(explain)
