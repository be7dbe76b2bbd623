"""Runs resamples, imputations, folds and trials on a Dask cluster. Patient rows travel to its workers."""

import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from ...data.errors import InputError
from ...validation.tasks import tasks_run_by

CONNECT_SECONDS = 10


@contextmanager
def cluster(scheduler: str) -> Iterator[None]:
    """Within the block, tasks run on the workers of the scheduler at this address, with the same results."""
    if find_spec("distributed") is None:
        raise InputError("--scheduler needs Dask. Install CohortLens with its 'cluster' extra.")
    import cloudpickle
    from distributed import Client

    try:
        client: Any = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise InputError(
            f"No Dask scheduler answers at '{scheduler}'. Check that it runs, its address and, for tls://, the "
            "certificates."
        ) from None

    def on_workers(task: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        with warnings.catch_warnings():
            # Scattering, which the warning advises, would lose the rows for good when their worker died.
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = client.submit(pickle.loads, cloudpickle.dumps(task), pure=False)
            futures = client.map(_apply, [cloudpickle.dumps(item) for item in items], task=shared, pure=False)
        for future in futures:
            yield future.result()

    with client, tasks_run_by(on_workers):
        if not client.nthreads():
            raise InputError(
                f"The Dask scheduler at '{scheduler}' has no workers. Start some, with CohortLens installed."
            )
        yield


def _apply(item: bytes, task: Callable[[Any], Any]) -> Any:
    """Items travel pickled because Dask would look inside tuples and lists for tasks of its own."""
    return task(pickle.loads(item))
