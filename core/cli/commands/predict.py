"""`cohortlens predict`."""

from pathlib import Path
from typing import Annotated

import typer

from ....data.errors import InputError
from ..options import reading
from ..options.models import ModelTimeUnit
from ..output import require_writable
from ..settings import Settings, option, with_options


@with_options(reading.options)
def predict(
    settings: Settings,
    cohort: Annotated[str, typer.Argument(metavar="COHORT", help="The cohort file. It needs no outcome.")],
    source: Annotated[str, option("--model", "FILE|NAME", "A model file, or a library or registered model.")],
    out: Annotated[Path, option("--out", "FILE.csv", "Receives the cohort's rows, in order, with a column 'risk'.")],
    horizon: Annotated[list[str] | None, option("--horizon", "H", "Like 5y, or a number on the model's scale.")] = None,
    model_time_unit: ModelTimeUnit = None,
    ranked: Annotated[Path | None, option("--ranked", "FILE.csv", "Also list the rows, highest risk first.")] = None,
    top: Annotated[int | None, option("--top", "N", "List only this many.")] = None,
    threshold: Annotated[float | None, option("--threshold", "P", "List only risks of at least this.")] = None,
) -> None:
    """Predict for every row of a cohort."""
    from ...prediction import api
    from ...prediction.files import csv_bytes, write_patient_file
    from ...store import audit

    if (top is not None or threshold is not None) and ranked is None or (top is not None and top < 1):
        raise InputError("--top (1 or more) and --threshold shorten the ranked list. Name its file with --ranked.")
    require_free([out, *([ranked] if ranked else [])], [Path(cohort), Path(source)])
    found = api.predict(cohort, source, horizons=horizon or (), model_time_unit=model_time_unit, **settings)
    tables = {out: found.table} | ({ranked: found.ranked(top, threshold)} if ranked else {})
    for path, table in tables.items():
        write_patient_file(path, audit.record_patient_export(path.name, csv_bytes(table), model=found.model.digest))
    for warning in found.warnings:
        typer.echo(f"Warning: {warning}", err=True)
    typer.echo(f"{found.summary}\n" + "\n".join(f"Written: {path}" for path in tables))


def require_free(outputs: list[Path], inputs: list[Path]) -> None:
    for place, path in enumerate(outputs):
        others = [*inputs, *outputs[:place]]
        if any(path.resolve() == o.resolve() or (path.exists() and o.exists() and path.samefile(o)) for o in others):
            raise InputError(f"'{path}' is also another file of this command, and would be lost. Choose another name.")
        if path.is_dir() or path.suffix.lower() != ".csv":
            raise InputError(f"'{path}' is not the name of a CSV file. Give one like risks.csv.")
        require_writable(path.parent)


def register(app: typer.Typer) -> None:
    app.command()(predict)
