"""Small things that the store remembers by key, as JSON."""

import hashlib
import json
from typing import Any

from ..sharing.access import Role, require
from . import audit
from .database import query, transaction

TABLES = {"settings": "key TEXT PRIMARY KEY, value TEXT NOT NULL"}


def read_setting(key: str, default: Any = None) -> Any:
    return next((json.loads(value) for (value,) in query("SELECT value FROM settings WHERE key = ?", key)), default)


def read_settings(prefix: str = "") -> dict[str, Any]:
    """Those whose keys begin with the prefix, by the rest of the key."""
    rows = query("SELECT key, value FROM settings WHERE starts_with(key, ?) ORDER BY key", prefix)
    return {key.removeprefix(prefix): json.loads(value) for key, value in rows}


def write_setting(key: str, value: Any, role: Role = "analyst") -> None:
    """Remember the value, or forget the key if it is None. A change is logged by key and hash."""
    require(role, "change this setting")
    text = json.dumps(value)
    with transaction() as connection:
        if json.dumps(read_setting(key)) == text:
            return
        if value is None:
            connection.execute("DELETE FROM settings WHERE key = ?", [key])
            audit.record("deletion", f"setting {key}")
        else:
            connection.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [key, text])
            audit.record("change", f"setting {key}", sha256=hashlib.sha256(text.encode()).hexdigest())
