"""Which rows will have a prediction, once missing inputs are dealt with as the study asks."""

from collections.abc import Sequence

import numpy as np

from ..data.checks.check import Applied
from ..data.cohort import Cohort
from ..validation.arrays import Flags
from .candidates import Candidate
from .study.study import Study


def without_prediction(
    study: Study, cohort: Cohort, candidates: Sequence[Candidate], applied: Sequence[Applied]
) -> Flags:
    """The rows that some model cannot predict for, and that are therefore excluded."""
    lacking = np.zeros(cohort.rows, bool)
    for model in applied:
        if model.predictions is not None:
            lacking |= np.isnan(model.predictions)
    return lacking
