"""A study being put together in the app, kept so that a reload loses nothing. Only its author can open it."""

import json
from typing import Any

from ..sharing.access import require
from .database import folder, home, staged


def load_draft(identifier: str) -> dict[str, Any]:
    person, path = require("viewer", "use this app"), home() / "drafts" / f"{identifier}.json"
    kept = json.loads(path.read_bytes()) if identifier.isalnum() and path.is_file() else {}
    return kept["draft"] if kept.get("author") == person.name else {}


def save_draft(identifier: str, draft: dict[str, Any]) -> None:
    person = require("viewer", "use this app")
    with staged(folder("drafts") / f"{identifier}.json") as path:
        path.write_text(json.dumps({"author": person.name, "draft": draft}), encoding="utf-8")
