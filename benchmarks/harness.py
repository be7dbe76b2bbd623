"""What every benchmark shares. A module named `bench_*.py` defines `rows()`, which yields a `Row` for each job."""

import os
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

import psutil

Result = TypeVar("Result")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None = None


@dataclass(frozen=True)
class Peer:
    """`target` is how many times faster than it we mean to be. A benchmark first asserts that the answers agree."""

    name: str
    seconds: float
    extrapolated: bool = False
    target: float | None = None


@dataclass(frozen=True)
class Row:
    """The cost through each interface. A peer is compared with the API's, and the others hold for every one.

    `tenth` is the same work on a tenth of the rows.
    """

    work: str
    api: Cost | None = None
    peer: Peer | None = None
    command: Cost | None = None
    app: Cost | None = None
    budget: Cost | None = None
    tenth: "Row | None" = None

    @property
    def costs(self) -> tuple[Cost | None, Cost | None, Cost | None]:
        return self.app, self.command, self.api


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[Result, float]:
    """The result and the shortest wall time. With repeats, the first call's compilation drops out."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def measured(work: Callable[[], Result], repeats: int = 1) -> tuple[Result, Cost]:
    """The same, with the most memory that one more call allocates."""
    result, seconds = timed(work, repeats)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, Cost(seconds, peak / 1e6)


@contextmanager
def watched_memory(process: psutil.Process) -> Iterator[list[float]]:
    """The megabytes that a process and its children hold, twenty times a second."""
    readings, finished = [0.0], threading.Event()

    def watch() -> None:
        while not finished.wait(0.05):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                readings.append(sum(member.memory_info().rss for member in family) / 1e6)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield readings
    finally:
        finished.set()


def measured_process(*arguments: object) -> tuple[str, Cost]:
    """What a Python process with an empty store prints, and its cost from start to exit."""
    with tempfile.TemporaryDirectory() as store:
        command, environment = [sys.executable, *map(str, arguments)], {**os.environ, "COHORTLENS_HOME": store}
        start = time.perf_counter()
        process = psutil.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        with watched_memory(process) as readings:
            printed, errors = process.communicate()
        if process.returncode:
            raise RuntimeError(errors or printed)
        return printed, Cost(time.perf_counter() - start, max(readings))


def measured_command(*arguments: object) -> Cost:
    return measured_process("-m", "cohortlens", *arguments)[1]
