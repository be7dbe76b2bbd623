"""Converts another library's file in a process of its own, which alone suffers a crash, loop or flood of memory."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from ...data.errors import InputError
from ..composed import ComposedModel

CONVERTED, REFUSAL = "converted.clmodel", "refusal.txt"
_SECONDS_BETWEEN_LOOKS = 0.02


@dataclass(frozen=True)
class Limits:
    seconds: float = 120
    memory: int = 4_000_000_000


LIMITS = Limits()


def convert_apart(kind: str, path: Path, name: str, options: dict[str, Any], limits: Limits = LIMITS) -> ComposedModel:
    """`options` are keywords of `as_model`. Only an archive comes back, and it is checked like any other."""
    with tempfile.TemporaryDirectory() as folder:
        # -P keeps the working folder, where anyone's numpy.py might lie, off the import path.
        command = [sys.executable, "-P", "-m", f"{__package__}.worker", kind, str(path), folder, json.dumps(options)]
        nowhere = subprocess.DEVNULL
        with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere) as process:
            try:
                _watch(process, name, limits)
            finally:
                for member in _family(process):
                    with suppress(psutil.Error):
                        member.kill()
        if (refusal := Path(folder, REFUSAL)).exists():
            raise InputError(f"The model file '{name}' cannot be used. {refusal.read_text(encoding='utf-8')[:1000]}")
        if process.returncode:
            raise InputError(
                f"The model file '{name}' is damaged, or was saved by a version of its library that this one cannot "
                "read. Save it again, or convert it where it was fitted with cohortlens.export_model."
            )
        return ComposedModel.read(Path(folder, CONVERTED), name)


def _family(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    """On Windows, a virtual environment's Python is a launcher whose child does the work."""
    with suppress(psutil.Error):
        if process.poll() is None:
            return [*(parent := psutil.Process(process.pid)).children(recursive=True), parent]
    return []


def _watch(process: subprocess.Popen[bytes], name: str, limits: Limits) -> None:
    deadline, family, looks = time.monotonic() + limits.seconds, [], 0
    fix = "It is damaged or too large; save it again, with fewer or shallower trees."
    while process.poll() is None:
        family, looks = _family(process) if looks % 25 == 0 else family, looks + 1
        with suppress(psutil.Error):
            if sum(member.memory_info().rss for member in family) > limits.memory:
                raise InputError(f"Opening '{name}' took over {limits.memory / 1e6:,.0f} MB of memory. {fix}")
        if time.monotonic() > deadline:
            raise InputError(f"Opening '{name}' took over {limits.seconds:g} seconds. {fix}")
        time.sleep(_SECONDS_BETWEEN_LOOKS)
