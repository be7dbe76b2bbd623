"""What every benchmark shares. A module named `bench_*.py` defines `rows()`, which yields a `Row` for each job."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import psutil

Result = TypeVar("Result")


@dataclass(frozen=True)
class Row:
    """`ratio_target` is how many times faster than the peer we mean to be; `budget` is in seconds.

    A benchmark with a peer asserts that both give the same answer before it yields.
    """

    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    extrapolated: bool = False
    ratio_target: float | None = None
    budget: float | None = None
    megabytes: float | None = None


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[Result, float]:
    """The result and the shortest wall time. With repeats, the first call's compilation drops out."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def timed_process(*command: object) -> tuple[float, float]:
    """Wall seconds and peak megabytes of a Python process with an empty store, imports included."""
    with tempfile.TemporaryDirectory() as store, tempfile.TemporaryFile() as errors:
        start, peak = time.perf_counter(), 0
        environment = {**os.environ, "COHORTLENS_HOME": store}
        process = psutil.Popen(
            [sys.executable, *map(str, command)], env=environment, stdout=subprocess.DEVNULL, stderr=errors
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(member.memory_info().rss for member in [process, *process.children(recursive=True)])
                )
            time.sleep(0.05)
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(errors.read().decode())
        return time.perf_counter() - start, peak / 1e6


def timed_command(*arguments: object) -> tuple[float, float]:
    """The same for a `cohortlens` command."""
    return timed_process("-m", "cohortlens", *arguments)
