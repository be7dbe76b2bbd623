"""A study being put together in the app, kept so that a reload loses nothing."""

import json
from typing import Any

from .database import folder, home, staged


def load_draft(identifier: str) -> dict[str, Any]:
    path = home() / "drafts" / f"{identifier}.json"
    return json.loads(path.read_bytes()) if identifier.isalnum() and path.is_file() else {}


def save_draft(identifier: str, draft: dict[str, Any]) -> None:
    with staged(folder("drafts") / f"{identifier}.json") as path:
        path.write_text(json.dumps(draft), encoding="utf-8")
