"""A cohort and a model as a caller gives them, for the work that needs no outcome and so has no study."""

import os
from typing import Any

import pandas as pd

from ...data.cohort import Cohort
from ...data.mapping.rules import Shaping
from ...data.reading import cohort_from_frame
from ...data.specifications import specify
from ...models.importing.fitted import as_model
from ...models.model import Model
from ..sources.cohorts import open_cohort
from ..sources.models import open_choice
from ..study.keywords import as_settings
from ..study.models import ModelChoice

GivenCohort = pd.DataFrame | str | os.PathLike[str]


def given_cohort(cohort: GivenCohort, settings: dict[str, Any]) -> tuple[Cohort, Shaping]:
    shaping = specify(Shaping, as_settings(settings), "The cohort cannot be read")
    if isinstance(cohort, pd.DataFrame):
        return cohort_from_frame(cohort, reading=shaping), shaping
    return open_cohort(os.fspath(cohort), shaping), shaping


def given_model(model: Any) -> tuple[Model, str | None]:
    """The model, and the horizon that follows its name, as in 'rotterdam@5y'."""
    if not isinstance(model, str | os.PathLike):
        return as_model(model), None
    choice = ModelChoice.parse("model", os.fspath(model))
    return open_choice(choice), choice.horizon
