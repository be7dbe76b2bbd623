"""Uploaded files. They lie in the store's scratch folder, which others cannot read and no backup holds."""

import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ...data.cohort import Cohort
from ...data.reading import read_cohort
from ...data.reading.options import Reading
from ..sharing.access import require
from .database import folder, home


@dataclass(frozen=True)
class Upload:
    """`name` is the user's own name for the file. It has a folder to itself."""

    name: str
    path: Path

    @property
    def file_id(self) -> str:
        return self.path.parent.name

    def read_cohort(self, reading: Reading | None = None) -> Cohort:
        require("analyst", "open patient rows")
        cohort = read_cohort(self.path, self.name, reading)
        (self.path.parent / cohort.digest).touch()  # How `discard_uploads_of` finds it, also from another process.
        return cohort

    def discard(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)


def save_upload(content: BinaryIO, name: str) -> Upload:
    """Only the endings of the user's file name are used. The process's number lets a killed one's files be cleared."""
    require("viewer", "upload a file")
    endings = re.search(r"(\.[A-Za-z0-9]{1,8}){0,2}$", name)
    place = tempfile.mkdtemp(prefix=f"{os.getpid()}-", dir=folder("scratch"))
    upload = Upload(name, Path(place, f"upload{endings[0] if endings else ''}"))
    content.seek(0)
    try:
        with upload.path.open("wb") as copy:
            shutil.copyfileobj(content, copy)
    except OSError:
        upload.discard()
        raise
    return upload


def discard_uploads_of(digest: str) -> None:
    """Remove every upload that was read as this cohort."""
    for marker in list(home().glob(f"scratch/*/{digest}")):
        shutil.rmtree(marker.parent)
