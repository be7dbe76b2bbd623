"""Stored model files, named by the hash of the model that they hold."""

import shutil
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ...data.errors import InputError
from ...models.model import Model
from .database import folder, query, staged, transaction


@dataclass(frozen=True)
class StoredModel:
    digest: str
    name: str
    added: datetime


def save_model(model: Model, file: Path) -> str:
    """Keep the file that the model was loaded from, and return the reference that a study uses for it."""
    target = folder("models") / f"{model.digest}{file.suffix.lower()}"
    with staged(target) as path:
        shutil.copyfile(file, path)
    with transaction() as connection:
        row = [model.digest, model.name, target.name, datetime.now()]
        connection.execute("INSERT OR IGNORE INTO models VALUES (?, ?, ?, ?)", row)
    return f"store:{model.digest}"


def list_models() -> list[StoredModel]:
    return [StoredModel(*row) for row in query("SELECT digest, name, added FROM models ORDER BY added DESC")]


def stored_model_file(digest: str) -> Path:
    if not (rows := query("SELECT file FROM models WHERE digest = ?", digest)):
        raise InputError("The study's model is not in this store. Give the model file with --model.")
    return folder("models") / rows[0][0]
