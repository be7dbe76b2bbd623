"""`cohortlens.develop`: a plan from keyword arguments."""

import os
from typing import Any

import pandas as pd

from ...data.reading import cohort_from_frame
from ..study.keywords import as_settings
from . import workflow
from .plan import make_plan
from .report.document import DevelopmentReport


def develop(cohort: pd.DataFrame | str | os.PathLike[str], **settings: Any) -> DevelopmentReport:
    """Develop a model by a `recipe`: a name, a file or a mapping. The report's `model` is the chosen model.

    Other keywords are the settings of a development's study file, such as `event`, `time`, `horizons`, `exclude`,
    `external` and `budget`. Raises `InputError` for input that cannot be used.
    """
    in_memory = isinstance(cohort, pd.DataFrame)
    plan = make_plan(as_settings(settings) | {"cohort": "cohort" if in_memory else os.fspath(cohort)})
    return workflow.develop(plan, cohort_from_frame(cohort, reading=plan) if in_memory else None)
