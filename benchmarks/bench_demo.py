"""The demo, as the first command that anyone runs."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from harness import Cost, Row, measured_command


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path(folder, "compiled"))):
        first, again = (measured_command("demo", "--out", Path(folder, "out")) for _ in range(2))
    yield Row("Demo", command=again, budget=Cost(15))
    yield Row("One-off compilation for the demo", command=Cost(first.seconds - again.seconds), budget=Cost(30))
