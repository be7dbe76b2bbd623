"""Runs independent seeded tasks. Results never depend on where or in what order they ran."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

_WORKER_NAME = "cohortlens-task"


def _on_threads(task: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    with ThreadPoolExecutor(os.cpu_count(), thread_name_prefix=_WORKER_NAME) as pool:
        yield from pool.map(task, items)


_mapper: ContextVar[Mapper] = ContextVar("mapper", default=_on_threads)


def map_tasks(
    task: Callable[[Item], Result], items: Sequence[Item], *, finished: Callable[[int], None] = lambda _: None
) -> list[Result]:
    """Apply a picklable task to each item on all cores, in order. Tasks started by a task run in its thread.

    `finished` is told, in the caller's thread, how many are done.
    """
    alone = len(items) < 2 or threading.current_thread().name.startswith(_WORKER_NAME)
    results = []
    for result in map(task, items) if alone else _mapper.get()(task, items):
        results.append(result)
        finished(len(results))
    return results


def map_here(task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The same on this computer's cores, for work on what cannot travel, such as the columns of an open file."""
    with tasks_run_by(_on_threads):
        return map_tasks(task, items)


@contextmanager
def tasks_run_by(mapper: Mapper) -> Iterator[None]:
    """Within the block, send tasks elsewhere, such as to a cluster."""
    token = _mapper.set(mapper)
    try:
        yield
    finally:
        _mapper.reset(token)
