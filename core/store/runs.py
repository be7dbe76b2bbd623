"""Finished runs. Nothing changes or deletes one, and each file is checked against its hash when it is read."""

import hashlib
import json
import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ConfigDict

from ...data.errors import InputError
from ...models.archive import SUFFIX as ARCHIVE
from ..analyses.committee.acceptance import Acceptance
from ..governance.trends import Monitoring, with_history
from ..metrics import METRICS
from ..report.document import Document
from ..report.parts.wording import shown
from ..report.sections.committee.acceptance import tally_in_words
from ..results import Results
from ..sharing.access import require
from ..study.study import Study
from . import audit
from .cohorts import save_cohort
from .criteria import CHANGED, lock_criteria
from .database import folder, home, query, scratch, transaction
from .inventory import enter_model
from .recovery import changing, flush

if TYPE_CHECKING:
    from ..report.report import Report

HEAD_LABEL = "Audit log head"
_DOCUMENT = "document.json"
TABLES = {
    "runs": "id TEXT PRIMARY KEY, title TEXT NOT NULL, cohort_name TEXT NOT NULL, finished TIMESTAMP NOT NULL, "
    "author TEXT NOT NULL, model TEXT NOT NULL, cohort TEXT NOT NULL, series TEXT NOT NULL, study TEXT NOT NULL, "
    "results TEXT NOT NULL, evidence TEXT NOT NULL, files TEXT NOT NULL"
}


@dataclass(frozen=True)
class StoredRun:
    """`model` is the key of the model under review in the inventory."""

    id: str
    title: str
    cohort_name: str
    finished: datetime
    author: str
    model: str


class Evidence(BaseModel):
    """What the dashboard and later extracts need of a run. `hashes` are of the data, model, study and report."""

    model_config = ConfigDict(frozen=True)

    summary: str
    headline: str
    criteria: dict[str, int]
    criteria_changed: bool
    caveats: list[str]
    monitoring: Monitoring | None
    hashes: dict[str, str]

    def in_words(self) -> str:
        criteria = [f"Criteria: {tally_in_words(self.criteria)}."] if self.criteria else []
        return " ".join([self.summary, *criteria, *self.caveats, *(self.monitoring.alerts if self.monitoring else [])])


def save_run(report: "Report", follows: str | None = None) -> str:
    """Log the run, stamp the log's head on its report, and keep that. It is listed only once all files are in place.

    Call this before the report is rendered. `follows` is the run whose study this one repeats on a new extract.
    """
    author, identifier, results = require("analyst", "store a run"), uuid.uuid4().hex, report.results
    hashes = {"data": results.cohort_digest, "model": results.models[0].digest, "study": results.study.digest()}
    save_cohort(report.cohort)
    with transaction():
        for code, reason in results.study.overrides.items():
            audit.record("override", f"check {code}", run=identifier, reason=reason)
        lock_criteria(results)
        series = _field(follows, "series") if follows else identifier
        _add_history(results, series)
        results.stamps[HEAD_LABEL] = audit.record("run", f"run {identifier}", **hashes).hash
    try:
        _keep(report, identifier, author.name, series, hashes)
    except BaseException:
        # The report quotes the run's entry, so that entry must come first and cannot be taken back.
        with suppress(OSError, InputError):
            audit.record("failure", f"run {identifier}", reason="No report was kept")
        raise
    return identifier


def _keep(report: "Report", identifier: str, author: str, series: str, hashes: dict[str, str]) -> None:
    results = report.results
    # A model's archive can hold patient rows. The registry keeps it, where deleting the cohort reaches it.
    files = {name: content for name, content in report.files.items() if not name.endswith(ARCHIVE)}
    files[_DOCUMENT] = report.document.model_dump_json().encode()
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    acceptance = results.detail(Acceptance)
    evidence = Evidence(
        summary=report.document.summary,
        headline=_headline(results),
        criteria=acceptance.tally() if acceptance else {},
        criteria_changed=CHANGED in results.caveats,
        caveats=results.caveats,
        monitoring=results.detail(Monitoring),
        hashes=hashes | {"report": digests["report.pdf"]},
    )
    with scratch() as place:
        _write(place / identifier, files)
        with changing(folder("runs") / identifier) as connection:
            row = [identifier, report.document.title, results.cohort_name, datetime.now(), author]
            row += [enter_model(results), results.cohort_digest, series, results.study.model_dump_json()]
            row += [files["results.json"].decode(), evidence.model_dump_json(), json.dumps(digests)]
            connection.execute(f"INSERT INTO runs VALUES ({', '.join('?' * len(row))})", row)
            audit.record("report", f"run {identifier}", report=digests["report.pdf"], seal=audit.seal(row))
            (place / identifier).replace(folder("runs") / identifier)


def _headline(results: Results) -> str:
    found = {metric: results.get(metric, results.models[0].name, results.horizons[0]) for metric in ("auc", "oe_ratio")}
    return "; ".join(f"{METRICS[metric].label} {shown(metric, value)}" for metric, value in found.items() if value)


def _write(place: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        (place / name).write_bytes(content)
    flush(place)


def _add_history(results: Results, series: str) -> None:
    """Put the study's other extracts beside this one. Running an extract again does not move it in time."""
    if (monitoring := results.detail(Monitoring)) is None:
        return
    sql = "SELECT cohort, arg_max(evidence, finished) FROM runs WHERE series = ? GROUP BY cohort ORDER BY min(finished)"
    extracts = {cohort: Evidence.model_validate_json(kept).monitoring for cohort, kept in query(sql, series)}
    extracts[results.cohort_digest] = monitoring
    results.details["monitoring"] = with_history(monitoring, [found for found in extracts.values() if found])


def list_runs() -> list[StoredRun]:
    require("viewer", "see reports")
    rows = query("SELECT id, title, cohort_name, finished, author, model FROM runs ORDER BY finished DESC")
    return [StoredRun(*row) for row in rows]


def find_run(wanted: str) -> StoredRun:
    """By its identifier, or the first characters of it."""
    found = [run for run in list_runs() if len(wanted) >= 4 and run.id.startswith(wanted.lower())]
    if len(found) != 1:
        raise InputError(f"'{wanted}' names no single run in this store. 'cohortlens runs' lists them.")
    return found[0]


def _field(identifier: str, column: str) -> str:
    require("viewer", "see reports")
    if not (rows := query(f"SELECT {column} FROM runs WHERE id = ?", identifier)):
        raise InputError("That run is not in this store. Choose one from the list.")
    return rows[0][0]


def run_evidence(identifier: str) -> Evidence:
    return Evidence.model_validate_json(_field(identifier, "evidence"))


def run_settings(identifier: str) -> Study:
    return Study.model_validate_json(_field(identifier, "study"))


def run_files(identifier: str) -> dict[str, str]:
    """The SHA-256 of each file, by name."""
    return json.loads(_field(identifier, "files"))


def run_file(identifier: str, name: str) -> bytes:
    if (digest := run_files(identifier).get(name)) is None:
        raise InputError(f"That run has no file '{name}'.")
    return checked_file(identifier, name, digest)


def run_contents(identifier: str) -> dict[str, bytes]:
    """Every file of the report, by name."""
    files = {name: checked_file(identifier, name, digest) for name, digest in run_files(identifier).items()}
    return {name: content for name, content in files.items() if name != _DOCUMENT}


def checked_file(identifier: str, name: str, digest: str) -> bytes:
    path = home() / "runs" / identifier / name
    if not path.is_file() or hashlib.sha256(content := path.read_bytes()).hexdigest() != digest:
        raise InputError(f"'{name}' of run {identifier[:8]} was changed or removed. Restore a backup.")
    return content


def run_document(identifier: str) -> Document:
    return Document.model_validate_json(run_file(identifier, _DOCUMENT))
