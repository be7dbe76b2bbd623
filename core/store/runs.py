"""Finished runs: their files, and the document that the app draws again."""

import uuid
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from ...data.errors import InputError
from ..report.document import Document
from .cohorts import save_cohort
from .database import folder, home, query, staged, transaction

if TYPE_CHECKING:
    from ..report.report import Report

_DOCUMENT = "document.json"
TABLES = {
    "runs": "id TEXT PRIMARY KEY, title TEXT NOT NULL, cohort TEXT NOT NULL, cohort_name TEXT NOT NULL, "
    "study TEXT NOT NULL, results TEXT NOT NULL, finished TIMESTAMP NOT NULL"
}


@dataclass(frozen=True)
class StoredRun:
    id: str
    title: str
    cohort_name: str
    finished: datetime


def save_run(report: "Report") -> str:
    """Keep the report with its cohort. It is listed only once all of its files are in place."""
    identifier, results, files = uuid.uuid4().hex, report.results, report.files
    save_cohort(report.cohort)
    with staged(folder("runs") / identifier) as path:
        path.mkdir()
        for name, content in {**files, _DOCUMENT: report.document.model_dump_json().encode()}.items():
            (path / name).parent.mkdir(exist_ok=True)
            (path / name).write_bytes(content)
    with transaction() as connection:
        row = [identifier, report.document.title, results.cohort_digest, results.cohort_name]
        row += [results.study.model_dump_json(), files["results.json"].decode(), datetime.now()]
        connection.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    return identifier


def list_runs() -> list[StoredRun]:
    return [
        StoredRun(*row) for row in query("SELECT id, title, cohort_name, finished FROM runs ORDER BY finished DESC")
    ]


def run_file(identifier: str, name: str) -> bytes:
    path = home() / "runs" / identifier / name
    if not (identifier.isalnum() and path.is_file()):
        raise InputError("That run is not in this store. Choose one from the list.")
    return path.read_bytes()


def run_document(identifier: str) -> Document:
    return Document.model_validate_json(run_file(identifier, _DOCUMENT))
