"""Keeps an uploaded file of events beside its cohort, so that deleting the cohort deletes it too."""

import hashlib
from pathlib import Path

from ....data.cohort import Cohort
from ...store import audit
from ...store.database import folder


def keep_events(people: Cohort, upload: Path) -> str:
    """Move the file out of scratch, and give its new path."""
    with upload.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    kept = upload.replace(folder("cohorts") / f"{people.digest}-events-{digest[:16]}{''.join(upload.suffixes)}")
    audit.record("import", "coded events", cohort=people.digest, sha256=digest)
    return str(kept)
