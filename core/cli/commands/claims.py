"""`cohortlens claims`: predictors from coded events, and batch scoring at any date."""

from pathlib import Path
from typing import Annotated

import typer

from ....data.errors import InputError
from ..settings import Settings, option, with_options
from .predict import require_free


def claims_options(
    events: Annotated[Path | None, option("--events", "FILE", "Coded events: id, code and date.")] = None,
    code: Annotated[str | None, option("--code-column", "COL", "The events' codes (default code).")] = None,
    date: Annotated[str | None, option("--date-column", "COL", "The events' dates (default date).")] = None,
    groups: Annotated[Path | None, option("--code-groups", "FILE", "A table of group and code.")] = None,
    look_back_days: Annotated[int | None, option("--look-back-days", "N", "Default 1095.")] = None,
    least_records: Annotated[int | None, option("--least-records", "N", "To confirm a condition (default 3).")] = None,
    as_of: Annotated[str | None, option("--as-of", "DATE", "The index date; by default the latest possible.")] = None,
    outcome_days: Annotated[int | None, option("--outcome-days", "N", "The outcome window (default 365).")] = None,
    design: Annotated[str | None, option("--index-design", "NAME", "calendar (default) or paper.")] = None,
    birth_date: Annotated[str | None, option("--birth-date", "COL", "Gives age at the index date.")] = None,
    observed_until: Annotated[str | None, option("--observed-until", "COL", "The date of death or leaving.")] = None,
) -> Settings:
    return {"claims": {key: value for key, value in locals().items() if value is not None}}


def claims_settings(typed: Settings) -> Settings:
    """With the files that were named read or made absolute."""
    from ...development.claims.definition import read_groups

    if not (typed.get("events") and typed.get("id")):
        raise InputError(
            "Coded events need their file and the column that identifies a person. Give --events and --id."
        )
    events, groups = typed["events"], typed.get("groups")
    typed = typed | {"events": str(events.resolve()) if isinstance(events, Path) else events}
    return typed | ({"groups": read_groups(groups)} if isinstance(groups, Path) else {})


@with_options(claims_options)
def claims(
    settings: Settings,
    people: Annotated[str, typer.Argument(metavar="COHORT", help="One row for each person.", show_default=False)],
    out: Annotated[Path, option("--out", "FILE.csv", "The table, or the risks.")],
    definition: Annotated[Path | None, option("--definition", "FILE", "The claims.yaml saved with a model.")] = None,
    model: Annotated[str | None, option("--model", "MODEL", "Score everyone with this model.")] = None,
    identifier: Annotated[str | None, option("--id", "COL", "The column that identifies a person.")] = None,
    outcome_date: Annotated[str | None, option("--event", "COL", "The column with the outcome's date.")] = None,
) -> None:
    """Build predictors from coded events at a date and, given a model, score everyone at risk."""
    from ....data.specifications import read_mapping, specify
    from ...development.claims.definition import ClaimsSettings
    from ...development.claims.scoring import claims_frame
    from ...prediction.files import csv_bytes, write_patient_file
    from ...sources.cohorts import open_cohort
    from ...sources.models import open_model
    from ...store import audit

    roles = {key: value for key, value in (("id", identifier), ("outcome_date", outcome_date)) if value}
    given = claims_settings((read_mapping(definition) if definition else {}) | settings.get("claims", {}) | roles)
    wanted = specify(ClaimsSettings, given, "The table cannot be built")
    inputs = (people, wanted.events, definition, model, settings.get("claims", {}).get("groups"))
    require_free([out], [Path(name) for name in inputs if name])
    frame, used = claims_frame(open_cohort(people), wanted, open_model(model) if model else None)
    write_patient_file(out, audit.record_patient_export(out.name, csv_bytes(frame)))
    typer.echo(f"People at risk on {used.as_of}, in {out}")


def register(app: typer.Typer) -> None:
    app.command()(claims)
