"""Gives an uploaded file a path for as long as it is being read."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..sharing.access import require
from .database import scratch


@contextmanager
def upload_path(upload: BinaryIO, name: str) -> Iterator[Path]:
    """The copy lies inside the store, which others cannot read. Only the endings of the user's file name are used."""
    require("analyst", "upload a file")
    endings = re.search(r"(\.[A-Za-z0-9]{1,8}){0,2}$", name)
    with scratch() as place:
        path = Path(place, f"upload{endings[0] if endings else ''}")
        upload.seek(0)
        with path.open("wb") as copy:
            shutil.copyfileobj(upload, copy)
        yield path
