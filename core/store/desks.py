"""What someone has open in the app that may describe patients: typed values, uploads and what was computed from them.

A desk lives in the server's memory, so it outlasts a reload but is never written down. It belongs to one person's
draft, and is cleared when it has lain unused for a while.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..sharing.access import require
from .database import home
from .recovery import clear_leftovers, remove
from .uploads import Upload

KEPT_MINUTES = 60
# Results can be large, and every new tab is a new desk.
_DESKS_WITH_RESULTS = 3


@dataclass
class Desk:
    values: dict[str, Any] = field(default_factory=dict)
    uploads: dict[str, list[Upload]] = field(default_factory=dict)
    computed: dict[str, tuple[object, Any]] = field(default_factory=dict)
    used: float = 0.0
    cohorts_seen: set[Path] = field(default_factory=set)

    def notice_deletions(self) -> None:
        """Any result may hold the rows of a cohort that has been deleted, perhaps by another process."""
        stored = set(home().glob("cohorts/*.parquet"))
        if self.cohorts_seen - stored:
            self.computed.clear()
        self.cohorts_seen = stored

    def discard_uploads(self, key: str) -> None:
        for upload in self.uploads.pop(key, []):
            upload.discard()

    def clear(self) -> None:
        for key in list(self.uploads):
            self.discard_uploads(key)
        self.values.clear()
        self.computed.clear()


_desks: dict[tuple[Path, str], dict[str, Desk]] = {}
_lock = threading.Lock()


def _own_desks() -> dict[str, Desk]:
    return _desks.setdefault((home(), require("viewer", "use this app").name), {})


def has_desk(draft: str) -> bool:
    with _lock:
        return draft in _own_desks()


def open_desk(draft: str) -> Desk:
    """The current person's desk for this draft. Its time starts afresh."""
    with _lock:
        own = _own_desks()
        desk = own.setdefault(draft, Desk())
        desk.used = time.time()
        desk.notice_deletions()
        for older in sorted(own.values(), key=lambda desk: desk.used)[:-_DESKS_WITH_RESULTS]:
            older.computed.clear()
        return desk


def clear_desks(unused_since: float) -> None:
    with _lock:
        for own in _desks.values():
            for draft in [draft for draft, desk in own.items() if desk.used <= unused_since]:
                own.pop(draft).clear()
            for desk in own.values():
                desk.notice_deletions()


@contextmanager
def desks_expiring() -> Iterator[None]:
    """For the life of a server. It begins by removing the uploads that a killed one left, and leaves none itself."""
    stopping = threading.Event()

    def sweep() -> None:
        while not stopping.wait(30):
            clear_desks(time.time() - 60 * KEPT_MINUTES)

    # In a container, the killed server had the same process number as this one.
    for place in list(home().glob(f"scratch/{os.getpid()}-*/upload*")):
        remove(place.parent)
    if any(home().glob("scratch/*")):
        clear_leftovers()
    threading.Thread(target=sweep, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        clear_desks(time.time())
