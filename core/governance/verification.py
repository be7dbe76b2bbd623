"""Checks the audit log against itself, the store against the log, and a report against both."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...data.errors import InputError
from ..sharing.access import require
from ..store import audit
from ..store.audit import Entry
from ..store.database import query, reading
from ..store.runs import StoredRun, checked_file, find_run


@dataclass(frozen=True)
class Verification:
    entries: int
    head: str
    problems: list[str]


def verify_store(earlier_head: str | None = None) -> Verification:
    """Someone who can write to the store can also compute a whole new chain. Only `earlier_head`, taken from a
    report kept elsewhere, shows that."""
    require("viewer", "verify the audit log")
    earlier_head = earlier_head and earlier_head.strip().lower()
    if earlier_head is not None and not re.fullmatch(r"[0-9a-f]{16,64}", earlier_head):
        raise InputError(
            f"'{earlier_head}' is not an audit log head. Copy its 16 characters from page one of a report."
        )
    with reading():
        entries, (length, head) = audit.entries(), audit.head()
        problems = [*_chain_problems(entries, length, head), *_row_problems(entries)]
        logged = {detail.get("seal") for _, detail in _details(entries, "report")}
        runs = [(row[0], row[-1]) for row in query("SELECT * FROM runs") if audit.seal(row) in logged]
    problems += _file_problems(runs)
    if earlier_head and not any(str(entry.hash).startswith(earlier_head) for entry in entries):
        problems.append(
            f"No entry has the hash {earlier_head}: the log was rewritten or shortened, or is another store's."
        )
    return Verification(len(entries), head, problems)


def _chain_problems(entries: list[Entry], length: int, head: str) -> Iterator[str]:
    number, previous = 0, audit.START
    for entry in entries:
        if entry.hash != entry.digest():
            yield f"Entry {entry.sequence} was edited."
        elif entry.sequence > number + 1:
            yield _removed(number + 1, entry.sequence - 1)
        elif entry.previous != previous:
            yield f"Entry {entry.sequence} does not follow from the one before it."
        number, previous = entry.sequence or number, entry.hash
    if number < length:
        yield _removed(number + 1, length)
    elif (number, previous) != (length, head):
        yield "The log does not end at its recorded head."


def _removed(first: int, last: int) -> str:
    return f"Entry {first} was removed." if first == last else f"Entries {first} to {last} were removed."


def _details(entries: list[Entry], action: str) -> list[tuple[Entry, dict]]:
    return [(e, json.loads(e.detail)) for e in entries if e.action == action and e.hash == e.digest()]


def _row_problems(entries: list[Entry]) -> Iterator[str]:
    for action, table in (("report", "runs"), ("decision", "decisions")):
        logged = {detail.get("seal"): entry.subject for entry, detail in _details(entries, action)}
        kept = {audit.seal(row): f"run {row[0]}" for row in query(f"SELECT * FROM {table}")}
        for seal in logged.keys() - kept.keys():
            yield f"The {action} of {logged[seal][:12]} was changed or removed after it was logged."
        for seal in kept.keys() - logged.keys():
            yield f"A stored {action} of {kept[seal][:12]} is not the one in the log."


def _file_problems(runs: list[tuple]) -> Iterator[str]:
    for identifier, files in runs:
        for name, digest in json.loads(files).items():
            try:
                checked_file(identifier, name, digest)
            except InputError as error:
                yield str(error)


def verify_report(content: bytes) -> tuple[StoredRun | None, list[str]]:
    """The run that this PDF, or other file of a report, belongs to byte for byte, or why there is none."""
    require("viewer", "verify a report")
    digest = hashlib.sha256(content).hexdigest()
    if found := query("SELECT id FROM runs WHERE contains(files, ?) ORDER BY finished", digest):
        return find_run(found[0][0]), []
    logged = [entry for entry, detail in _details(audit.entries(), "export") if detail.get("record") == digest]
    if logged:
        return find_run(logged[0].subject.split()[-1]), []
    unknown = "This file is not a report from this store: it was changed or saved again, or the store lost its run."
    return None, [unknown]
