"""Stored cohorts: one immutable Parquet file each, named by its content hash.

Anything else that holds a cohort's rows belongs in `cohorts/` under a name that begins with that hash, and is then
deleted with it.
"""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ...data.cohort import Cohort
from ...data.errors import InputError
from ..sharing.access import require
from . import audit
from .database import folder, home, locked, query, scratch
from .recovery import changing, clear_leftovers, flush, remove
from .uploads import discard_uploads_of

TABLES = {"cohorts": "digest TEXT PRIMARY KEY, name TEXT NOT NULL, row_count BIGINT NOT NULL, added TIMESTAMP NOT NULL"}


@dataclass(frozen=True)
class StoredCohort:
    digest: str
    name: str
    rows: int
    added: datetime


def _file(digest: str) -> Path:
    return home() / "cohorts" / f"{digest}.parquet"


def _listed(digest: str) -> bool:
    return bool(query("SELECT 1 FROM cohorts WHERE digest = ?", digest))


def save_cohort(cohort: Cohort) -> str:
    """Keep the cohort, once however often it is given, and return the reference that a study uses for it."""
    require("analyst", "import a cohort")
    if not (_listed(cohort.digest) and _file(cohort.digest).exists()):
        with scratch() as place:
            cohort.write(written := place / "cohort.parquet")
            flush(written)
            with changing(_file(cohort.digest)) as connection:
                folder("cohorts")
                if not _file(cohort.digest).exists():
                    written.replace(_file(cohort.digest))
                if not _listed(cohort.digest):
                    row = [cohort.digest, cohort.name, cohort.rows, datetime.now()]
                    connection.execute("INSERT INTO cohorts VALUES (?, ?, ?, ?)", row)
                    audit.record("import", f"cohort {cohort.name}", data=cohort.digest)
    return f"store:{cohort.digest}"


def list_cohorts() -> list[StoredCohort]:
    require("analyst", "list the cohorts")
    return [
        StoredCohort(*row) for row in query("SELECT digest, name, row_count, added FROM cohorts ORDER BY added DESC")
    ]


def open_stored_cohort(digest: str) -> Cohort:
    require("analyst", "open patient rows")
    if not (digest.isalnum() and _file(digest).is_file()):
        raise InputError("The study's cohort is not in this store. Give the cohort file as well as the study.")
    return Cohort.open(_file(digest))


def delete_cohort(wanted: str) -> StoredCohort:
    """Remove the rows of the cohort with this name or hash, and every draft and job that uses it. Reports stay."""
    require("administrator", "delete a cohort")
    found = [c for c in list_cohorts() if c.name == wanted or (len(wanted) >= 6 and c.digest.startswith(wanted))]
    if len(found) != 1:
        problem = f"{len(found)} cohorts are called" if found else "No cohort in the store is called"
        raise InputError(f"{problem} '{wanted}'. Give a hash from 'cohortlens store cohorts'.")
    digest = found[0].digest
    holding_rows = _models_holding(digest)
    with locked():
        _remove_work_on(digest)
        discard_uploads_of(digest)
        for file in holding_rows:
            remove(file)
        with changing(_file(digest)) as connection:
            connection.execute("DELETE FROM cohorts WHERE digest = ?", [digest])
            audit.record(
                "deletion", f"cohort {found[0].name}", data=digest, models=[file.stem for file in holding_rows]
            )
        clear_leftovers()  # Again, because a file that could not be removed must be reported here.
    return found[0]


def _models_holding(digest: str) -> list[Path]:
    """Some models, such as nearest neighbours, are made of the rows that they learned from."""
    from ...models.loading import load_model

    models = {file: load_model(file) for file in home().glob("models/*.clmodel")}
    made_of_rows = {file: model.description for file, model in models.items() if model.holds_patient_data}
    return [file for file, about in made_of_rows.items() if about and digest in about.model_dump_json()]


def _remove_work_on(digest: str) -> None:
    from ..jobs.jobs import is_alive

    jobs = [order.parent for order in home().glob("jobs/*/job.json") if digest.encode() in order.read_bytes()]
    if any(map(is_alive, jobs)):
        raise InputError("A run on this cohort is in progress. Wait for it or cancel it, then delete the cohort.")
    for path in jobs + [draft for draft in home().glob("drafts/*.json") if digest.encode() in draft.read_bytes()]:
        remove(path)
