"""A small made-up study, run ahead of the user's so that nobody waits for libraries to load or kernels to compile."""

import numpy as np
import pandas as pd

from ...data.cohort import Cohort
from ...data.reading import cohort_from_frame
from ..intake.preparation import prepare
from ..study.study import Study, make_study
from ..workflow import run_study

_ROWS = 200
_SETTINGS = {
    "cohort": "rehearsal",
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
    prepare(*_made_up())


def rehearse_study() -> None:
    run_study(*_made_up()).files  # noqa: B018


def _made_up() -> tuple[Study, Cohort]:
    random, risk = np.random.default_rng(0), np.linspace(0.1, 0.7, _ROWS)
    death, loss = random.exponential(-1 / np.log1p(-risk)), random.exponential(5, _ROWS)
    columns = {"id": np.arange(_ROWS), "risk": risk, "death": 1 * (death < loss), "years": np.minimum(death, loss)}
    return make_study(_SETTINGS), cohort_from_frame(pd.DataFrame(columns))
