"""The models that the committee knows: one entry for each model and version."""

from dataclasses import dataclass
from datetime import datetime

from ..results import Results
from ..sharing.access import current_person, require
from . import audit
from .database import query, transaction
from .models import StoredModel, find_model

TABLES = {
    "inventory": "key TEXT PRIMARY KEY, name TEXT NOT NULL, version TEXT NOT NULL, owner TEXT NOT NULL, "
    "intended_use TEXT NOT NULL, submitted TIMESTAMP"
}


@dataclass(frozen=True)
class Listing:
    """`submitted` is when it was last put before the committee."""

    key: str
    name: str
    version: str = ""
    owner: str = ""
    intended_use: str = ""
    submitted: datetime | None = None


def model_key(results: Results) -> str:
    """A model file is known by its hash. A column of predictions says nothing of what made it, so it is known by
    the name and version given, or else by its column, outcome and title."""
    study, digest = results.study, results.models[0].digest
    if study.models[0].kind == "model":
        return digest
    unnamed = [digest, study.outcome_column(), study.title]
    return audit.seal([*([study.model_name] if study.model_name else unnamed), study.model_version])


def listing_of(model: StoredModel) -> Listing:
    return Listing(model.digest, model.title or model.name, str(model.version))


def enter_model(results: Results) -> str:
    """List the model under review, unless it is listed already, and return its key."""
    study, model, key = results.study, results.models[0], model_key(results)
    if not query("SELECT 1 FROM inventory WHERE key = ?", key):
        column = f"{model.name} (for {study.outcome_label or study.outcome_column()})"
        name = model.title or model.name if study.models[0].kind == "model" else study.title or column
        version = study.model_version or (str(registered.version) if (registered := find_model(key)) else "")
        write_listing(Listing(key, study.model_name or name, version, current_person().name))
    return key


def write_listing(listing: Listing) -> None:
    with transaction() as connection:
        connection.execute("INSERT OR REPLACE INTO inventory VALUES (?, ?, ?, ?, ?, ?)", list(vars(listing).values()))


def listings() -> list[Listing]:
    require("viewer", "see the inventory")
    return [Listing(*row) for row in query("SELECT * FROM inventory")]
