"""The audit log: each entry's hash covers the one before it, so no entry can change or go without a trace."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from ..sharing.access import current_person, require
from .database import query, transaction

Action = Literal[
    "import", "override", "run", "report", "failure", "export", "decision", "deletion", "change", "backup", "restore"
]
START = "0" * 64

TABLES = {
    "audit_log": "sequence BIGINT, time TEXT, actor TEXT, action TEXT, subject TEXT, detail TEXT, previous TEXT, "
    "hash TEXT",
    # The chain alone cannot show that its last entries are gone.
    "audit_head": "sequence BIGINT, hash TEXT",
}


@dataclass(frozen=True)
class Entry:
    """`time` is UTC in ISO 8601, and `detail` a JSON object."""

    sequence: int
    time: str
    actor: str
    action: str
    subject: str
    detail: str
    previous: str
    hash: str = ""

    def brief(self) -> str:
        """The subject, with identifiers as short as the app shows them."""
        return re.sub(r"\b([0-9a-f]{8})[0-9a-f]{24,}", r"\1", str(self.subject))

    def digest(self) -> str:
        """SHA-256 of every other field, as a JSON list."""
        return seal(astuple(self)[:-1])


def seal(row: Sequence[object]) -> str:
    """The hash of a table's row. Logged beside the action that wrote the row, it shows any later edit."""
    return hashlib.sha256(json.dumps(list(row), default=str).encode()).hexdigest()


def record(action: Action, subject: str, **detail: object) -> Entry:
    """Log what the current person did. Give names, counts and hashes, never a patient's values: this is kept for good.

    Inside a transaction, the entry commits with it.
    """
    time, about = datetime.now(UTC).isoformat(timespec="seconds"), json.dumps(detail, sort_keys=True, default=str)
    with transaction() as connection:
        length, previous = head()
        entry = Entry(length + 1, time, current_person().name, action, subject, about, previous)
        entry = replace(entry, hash=entry.digest())
        connection.execute("INSERT INTO audit_log VALUES (?, ?, ?, ?, ?, ?, ?, ?)", astuple(entry))
        connection.execute("DELETE FROM audit_head")
        connection.execute("INSERT INTO audit_head VALUES (?, ?)", [entry.sequence, entry.hash])
    return entry


def record_patient_export(name: str, content: bytes, **detail: object) -> bytes:
    """Pass a file of patient rows through here before it leaves: only an analyst may take it, and it is logged."""
    require("analyst", "download patient rows")
    record("export", name, patient_rows=True, sha256=hashlib.sha256(content).hexdigest(), **detail)
    return content


def head() -> tuple[int, str]:
    """The number of entries ever made, and the last one's hash."""
    return next(iter(query("SELECT sequence, hash FROM audit_head")), (0, START))


def entries(latest: int | None = None) -> list[Entry]:
    """All entries, or only the latest few, oldest first."""
    require("viewer", "read the audit log")
    return [Entry(*row) for row in query("SELECT * FROM audit_log ORDER BY sequence DESC LIMIT ?", latest)][::-1]
