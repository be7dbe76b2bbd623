"""`cohortlens validate`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from ....data.discovery import discover
from ....data.errors import InputError
from .. import options
from ..output import OutFolder, run_and_save
from ..settings import Settings, option, with_options

CohortFile = Annotated[str | None, typer.Argument(metavar="COHORT", help="The cohort file.", show_default=False)]
StudyFile = Annotated[Path | None, option("--study", "FILE", "A saved study. Other options override its settings.")]
_FIRST = ("outcome", "models", "evaluation", "reading", "rows")


def _place_in_help(group: Callable[..., Settings]) -> int:
    name = group.__module__.rpartition(".")[2]
    return _FIRST.index(name) if name in _FIRST else len(_FIRST)


study_options = with_options(*sorted(discover(options.__name__, "options"), key=_place_in_help))


def _overlaid(saved: Settings, typed: Settings) -> Settings:
    """Mappings merge key by key, so that typing one conversion or answer keeps the study's others."""
    both = [key for key in typed if isinstance(typed[key], dict) and isinstance(saved.get(key), dict)]
    return saved | typed | {key: _overlaid(saved[key], typed[key]) for key in both}


def merged_settings(settings: Settings, cohort: str | None, study: Path | None) -> Settings:
    """The study file's settings, if there is one, under those typed."""
    from ...study.study import read_study

    saved = read_study(study) if study else {}
    merged = _overlaid(saved, settings) | ({"cohort": cohort} if cohort else {})
    if "cohort" not in merged:
        raise InputError("No cohort was given. Name its file, or a saved study with --study.")
    if not merged.keys() & {"event", "event_date"}:
        raise InputError("No outcome was given. Name its column with --event.")
    return {"models": [], **merged}


@study_options
def validate(settings: Settings, out: OutFolder, cohort: CohortFile = None, study: StudyFile = None) -> None:
    """Validate a model on a cohort and write the report. Options for columns and values can be repeated."""
    run_and_save(merged_settings(settings, cohort, study), out)


def register(app: typer.Typer) -> None:
    app.command()(validate)
