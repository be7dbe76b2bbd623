"""The registry: every model that was added, as a numbered version of its name. A version never changes."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ...data.errors import InputError
from ...models.loading import write_model
from ...models.model import Model
from ..sharing.access import require
from . import audit
from .database import folder, home, query, reading, scratch, transaction
from .recovery import flush

TABLES = {
    "models": "digest TEXT PRIMARY KEY, name TEXT NOT NULL, added TIMESTAMP NOT NULL, version INTEGER NOT NULL, "
    "title TEXT, parent TEXT, note TEXT, file TEXT NOT NULL"
}


@dataclass(frozen=True)
class StoredModel:
    """`parent` is the digest of the model that it was made from, and `note` says how."""

    digest: str
    name: str
    added: datetime
    version: int
    title: str | None
    parent: str | None
    note: str | None

    @property
    def source(self) -> str:
        """The reference that a study uses for it."""
        return f"store:{self.digest}"

    @property
    def label(self) -> str:
        return f"{self.title or self.name}, version {self.version}"


def register_model(model: Model, *, parent: Model | None = None, note: str | None = None) -> StoredModel:
    """Keep the model as the next version of its name, once however often it is given. A parent is kept too."""
    require("analyst", "add a model")
    if parent is not None and parent.suffix:
        register_model(parent)
    if (known := find_model(model.digest)) and stored_model_file(model.digest).exists():
        return known
    with scratch() as place:
        flush(written := write_model(model, place, model.digest))
        with transaction() as connection:
            written.replace(target := folder("models") / written.name)
            if not find_model(model.digest):
                version = 1 + query("SELECT coalesce(max(version), 0) FROM models WHERE name = ?", model.name)[0][0]
                row = [model.digest, model.name, datetime.now(), version, model.title, parent and parent.digest, note]
                connection.execute("INSERT INTO models VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [*row, target.name])
                audit.record("import", f"model {model.name}", model=model.digest, version=version)
            return _select("WHERE digest = ?", model.digest)[0]


def save_model(model: Model) -> str:
    """Register the model, and give the reference that a study uses for it."""
    return register_model(model).source


def list_models() -> list[StoredModel]:
    """Newest first."""
    return _select("")


def find_model(reference: str) -> StoredModel | None:
    """By digest, by 'name:2' for a version, or by name alone for the latest."""
    matching = "WHERE ? IN (digest, name, name || ':' || version)"
    return next(iter(_select(matching, reference)), None)


def stored_model_file(reference: str) -> Path:
    with reading():
        if not (found := find_model(reference)):
            raise InputError("The study's model is not in this store. Give the model file with --model.")
        return home() / "models" / query("SELECT file FROM models WHERE digest = ?", found.digest)[0][0]


def _select(condition: str, *parameters: object) -> list[StoredModel]:
    sql = f"SELECT * EXCLUDE (file) FROM models {condition} ORDER BY added DESC, version DESC"
    return [StoredModel(*row) for row in query(sql, *parameters)]
