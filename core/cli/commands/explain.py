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
    from ....data.mapping.rules import Shaping
    from ....data.specifications import specify
    from ....validation.resampling import DEFAULT_SEED
    from ...explanations.standalone import explain_cohort, explanation_document, summary_json
    from ...intake.inputs import checked_inputs
    from ...privacy import Privacy
    from ...report.render.files import render_files
    from ...report.report import write_files
    from ...sources.models import open_model, with_time_unit
    from ...store import audit

    require_writable(out)
    opened = with_time_unit(open_model(model), model_time_unit)
    rows = checked_inputs(cohort, specify(Shaping, settings, "The cohort cannot be read"), [opened])
    summary = explain_cohort(
        opened, rows, horizon, subgroups or (), Privacy(min_cell), DEFAULT_SEED if seed is None else seed
    )
    document = explanation_document(summary, opened, rows)
    write_files(out, render_files(document) | {"explanations.json": summary_json(summary)})
    audit.record("export", f"explanation of {opened.name}", to=out.resolve())
    typer.echo(f"{document.summary}\nReport: {out / 'report.pdf'}")


def register(app: typer.Typer) -> None:
    app.command()(explain)
