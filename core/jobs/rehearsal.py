"""A small made-up study, run ahead of the user's so that nobody waits for libraries to load or kernels to compile."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from ..assumptions.sample_size import cohort_sample_size
from ..intake.preparation import prepare
from ..study.study import Study, make_study
from ..workflow import run_study

_ROWS = 200
_SETTINGS = {
    "id": "id",
    "event": "death",
    "time": "years",
    "time_unit": "years",
    "horizons": ["1"],
    "models": [{"kind": "risk", "source": "risk"}],
    "thresholds": [0.4],
    "bootstrap": 32,
}


def rehearse_checks() -> None:
    with _made_up() as study:
        cohort_sample_size(prepare(study))


def rehearse_study() -> None:
    with _made_up() as study:
        run_study(study).files  # noqa: B018


@contextmanager
def _made_up() -> Iterator[Study]:
    random, risk = np.random.default_rng(0), np.linspace(0.1, 0.7, _ROWS)
    death, loss = random.exponential(-1 / np.log1p(-risk)), random.exponential(5, _ROWS)
    columns = {"id": np.arange(_ROWS), "risk": risk, "death": 1 * (death < loss), "years": np.minimum(death, loss)}
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(columns).to_csv(file := Path(folder, "rehearsal.csv"), index=False)
        yield make_study(_SETTINGS | {"cohort": str(file)})
