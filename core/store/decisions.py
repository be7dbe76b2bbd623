"""Reviewers' decisions. Each is bound to one run's hashes, and is never edited: a later one takes its place."""

from dataclasses import astuple, dataclass
from datetime import date, datetime
from typing import Literal, cast, get_args

from ...data.errors import InputError, nearest
from ..sharing.access import AccessError, Person, require
from . import audit
from .database import query, transaction
from .inventory import listings
from .runs import StoredRun, find_run, run_contents, run_evidence

Ruling = Literal["approved", "approved with conditions", "rejected", "retired"]
RULINGS: tuple[Ruling, ...] = get_args(Ruling)
APPROVALS = RULINGS[:2]
LONGEST_TEXT = 10_000

TABLES = {
    "decisions": "run TEXT, model TEXT, ruling TEXT, reasons TEXT, conditions TEXT, intended_use TEXT, "
    "review_date DATE, reviewer TEXT, signed_in BOOLEAN, time TIMESTAMP, data_hash TEXT, model_hash TEXT, "
    "study_hash TEXT, report_hash TEXT"
}


@dataclass(frozen=True)
class Decision:
    """Unless `signed_in`, the reviewer's name was typed and not proved."""

    run: str
    model: str
    ruling: Ruling
    reasons: str
    conditions: str
    intended_use: str
    review_date: date | None
    reviewer: str
    signed_in: bool
    time: datetime
    data_hash: str
    model_hash: str
    study_hash: str
    report_hash: str


def decide(
    run: str, ruling: str, reasons: str, *, conditions: str = "", review_date: date | None = None, reviewer: str = ""
) -> Decision:
    """Sign a run. `reviewer` is needed, and heeded, only where no one is signed in."""
    person, stored = require("reviewer", "record a decision"), find_run(run)
    chosen = cast(Ruling, ruling.lower().replace("-", " "))
    if chosen not in RULINGS:
        raise InputError(f"There is no decision '{ruling}'. {nearest(ruling, RULINGS)}")
    reasons, conditions, signer = reasons.strip(), conditions.strip(), _signer(person, reviewer, stored, chosen)
    _check(chosen, reasons, conditions, review_date)
    with transaction() as connection:
        run_contents(stored.id)  # Refuses a run whose files are no longer those that were hashed.
        use = next(listing.intended_use for listing in listings() if listing.key == stored.model)
        hashes = {f"{name}_hash": digest for name, digest in run_evidence(stored.id).hashes.items()}
        terms = (reasons, conditions, use, review_date, signer, person.signed_in, datetime.now())
        decision = Decision(stored.id, stored.model, chosen, *terms, **hashes)
        row = astuple(decision)
        connection.execute(f"INSERT INTO decisions VALUES ({', '.join('?' * len(row))})", row)
        audit.record("decision", f"run {stored.id}", ruling=chosen, reviewer=signer, seal=audit.seal(row), **hashes)
    return decision


def _signer(person: Person, typed: str, run: StoredRun, ruling: Ruling) -> str:
    signer = person.name if person.signed_in else " ".join(typed.split())
    if not signer:
        raise InputError("No one is signed in, so the decision needs the reviewer's name. Give it (--reviewer).")
    if ruling in APPROVALS and signer.casefold() == run.author.casefold():
        raise AccessError(f"{run.author} made this run, and no one approves their own. Another reviewer must decide.")
    return signer


def _check(ruling: Ruling, reasons: str, conditions: str, review_date: date | None) -> None:
    if not reasons:
        raise InputError("A decision needs its reasons. Write them down.")
    if max(len(reasons), len(conditions)) > LONGEST_TEXT:
        raise InputError(f"Reasons and conditions can each have {LONGEST_TEXT:,} characters. Shorten them.")
    if bool(conditions) != (ruling == "approved with conditions"):
        raise InputError(
            "Conditions belong with 'approved with conditions', which needs them. Change one or the other."
        )
    if ruling in APPROVALS and (review_date is None or review_date < date.today()):
        raise InputError("An approval needs a date, today or later, by which it is reviewed. Give one (--review-by).")


def list_decisions(model: str | None = None) -> list[Decision]:
    """Latest first; for one entry of the inventory, or for all."""
    require("viewer", "see decisions")
    rows = query("SELECT * FROM decisions WHERE model = coalesce(?, model) ORDER BY rowid DESC", model)
    return [Decision(*row) for row in rows]
