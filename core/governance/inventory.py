"""Where each model stands: its status, latest evidence and review date, with those that need attention first."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from ...data.errors import InputError
from ..sharing.access import current_person, require
from ..store import audit
from ..store.database import query, reading, transaction
from ..store.decisions import APPROVALS, Decision, list_decisions
from ..store.inventory import Listing, listing_of, listings, write_listing
from ..store.models import list_models
from ..store.runs import Evidence, StoredRun, list_runs


@dataclass(frozen=True)
class Standing:
    """`runs` and `decisions` are latest first. `alerts` come from `watched_run`, the latest monitored one."""

    listing: Listing
    runs: list[StoredRun]
    decisions: list[Decision]
    evidence: Evidence | None
    watched_run: str | None
    alerts: list[str]

    @property
    def title(self) -> str:
        return self.listing.name + (f", version {self.listing.version}" if self.listing.version else "")

    @property
    def status(self) -> str:
        submitted = self.listing.submitted
        if self.decisions and not (submitted and submitted > self.decisions[0].time):
            return self.decisions[0].ruling
        return "under review" if submitted else "draft"

    @property
    def review_date(self) -> date | None:
        return self.decisions[0].review_date if self.status in APPROVALS else None

    def overdue(self, today: date) -> bool:
        return self.review_date is not None and self.review_date < today

    def concerns(self, today: date) -> list[str]:
        """Why it needs the committee's attention. A model that is out of use needs none."""
        if self.status in ("rejected", "retired"):
            return []
        late = [f"Its review was due on {self.review_date:%d %b %Y}."] if self.overdue(today) else []
        unsigned = self.status in APPROVALS and self.runs[0].finished > self.decisions[0].time
        failing = unsigned and self.evidence and self.evidence.criteria.get("not met")
        return [*late, *self.alerts, *(["A run since its approval does not meet the criteria."] if failing else [])]


def standings(today: date | None = None) -> list[Standing]:
    """Overdue and deteriorating models first, then those that wait for a decision; models out of use last."""
    today = today or date.today()
    with reading():
        known = {listing.key: listing for listing in [*map(listing_of, list_models()), *listings()]}
        runs, decisions = list_runs(), list_decisions()
        latest, watched = _latest_evidence("true"), _latest_evidence("contains(evidence, '\"compared\":true')")
    found = [
        Standing(
            listing,
            [run for run in runs if run.model == key],
            [decision for decision in decisions if decision.model == key],
            latest[key][1] if key in latest else None,
            watched[key][0] if key in watched else None,
            monitoring.alerts if key in watched and (monitoring := watched[key][1].monitoring) else [],
        )
        for key, listing in known.items()
    ]
    order = ["under review", *APPROVALS, "draft", "rejected", "retired"]
    return sorted(
        found,
        key=lambda s: (
            not s.concerns(today),
            not s.overdue(today),
            order.index(s.status),
            s.review_date or date.max,
            s.title,
        ),
    )


def _latest_evidence(condition: str) -> dict[str, tuple[str, Evidence]]:
    rows = query(f"SELECT DISTINCT ON (model) model, id, evidence FROM runs WHERE {condition} ORDER BY finished DESC")
    return {key: (run, Evidence.model_validate_json(evidence)) for key, run, evidence in rows}


def find_standing(wanted: str) -> Standing:
    """By name, or by the first characters of its key."""
    found = [
        s for s in standings() if s.listing.name == wanted or (len(wanted) >= 4 and s.listing.key.startswith(wanted))
    ]
    if len(found) != 1:
        raise InputError(f"'{wanted}' names no single model. Give a key from 'cohortlens inventory'.")
    return found[0]


def may_describe(standing: Standing) -> bool:
    """An approval is for a named model and use, so only a reviewer changes those afterwards."""
    person = current_person()
    return person.may("reviewer") or (person.may("analyst") and standing.status not in APPROVALS)


def describe(key: str, **changes: str) -> None:
    """Change a model's name, version, owner or intended use."""
    with transaction():
        standing = find_standing(key)
        if not may_describe(standing):
            require("reviewer" if standing.status in APPROVALS else "analyst", "change this model's details")
        before = standing.listing
        changes = {field: text.strip() for field, text in changes.items() if text.strip() != getattr(before, field)}
        if changes.get("name") == "":
            raise InputError("A model needs a name. Give one.")
        if changes:
            write_listing(replace(before, **changes))
            audit.record("change", f"model {standing.title}", key=before.key, **changes)


def submit(key: str) -> None:
    """Put a model before the committee."""
    require("analyst", "submit a model for review")
    with transaction():
        standing = find_standing(key)
        if not standing.runs:
            raise InputError("This model has no evidence to review. Validate it first.")
        if standing.status in APPROVALS:
            raise InputError("This model is approved, and stays so until a reviewer records another decision.")
        write_listing(replace(standing.listing, submitted=datetime.now()))
        audit.record("change", f"model {standing.title}", key=standing.listing.key, status="under review")
