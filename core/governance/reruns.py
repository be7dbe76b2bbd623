"""A stored run's study, pointed at a new extract."""

from pathlib import Path
from typing import Any

from ...data.errors import InputError
from ..store.models import find_model
from ..store.runs import StoredRun, find_run, run_evidence, run_settings
from .verification import verify_report


def run_named(wanted: str) -> StoredRun:
    """By its identifier, or by one of the files that it wrote."""
    if not Path(wanted).is_file():
        return find_run(wanted)
    if (run := verify_report(Path(wanted).read_bytes())[0]) is None:
        raise InputError(
            f"'{wanted}' was edited, or no run in this store wrote it, so there is nothing to compare with. Run it on "
            "the first extract with 'cohortlens validate --study', then give that run."
        )
    return run


def rerun_settings(identifier: str, cohort: str, extract_date: str | None = None) -> dict[str, Any]:
    from ..sources.models import open_choice, with_time_unit

    run = find_run(identifier)
    study, digest = run_settings(run.id), run_evidence(run.id).hashes["model"]
    if study.closing_day() and not extract_date:
        raise InputError(
            f"This study closed follow-up on {study.closing_day()}, which would cut the new extract short. Give the "
            "new extract's closing date (--extract-date)."
        )
    settings: dict[str, Any] = (
        study.model_dump(mode="json") | {"cohort": cohort} | ({"extract_date": extract_date} if extract_date else {})
    )
    first = study.models[0]
    if stored := find_model(digest):
        settings["models"][0]["source"] = stored.source
    elif first.kind == "model" and with_time_unit(open_choice(first), study.model_time_unit).digest != digest:
        raise InputError(
            f"The model '{first.source}' has changed since run {run.id[:8]}, so the two cannot be compared. "
            "Put the earlier file back, or validate this one as a new version."
        )
    return settings
