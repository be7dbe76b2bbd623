"""Runs independent seeded tasks. Results never depend on where or in what order they ran."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER_NAME = "cohortlens-task"


def map_tasks(task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply a picklable task to each item on all cores, in order. Tasks started by a task run in its thread."""
    if len(items) < 2 or threading.current_thread().name.startswith(_WORKER_NAME):
        return [task(item) for item in items]
    with ThreadPoolExecutor(os.cpu_count(), thread_name_prefix=_WORKER_NAME) as pool:
        return list(pool.map(task, items))
