"""A cohort and a model as a caller gives them, for the work that needs no outcome and so has no study."""

import os
from typing import Any

import pandas as pd

from ...data.mapping.rules import Shaping
from ...data.reading import cohort_from_frame
from ...data.specifications import specify
from ...models.importing.fitted import as_model
from ...models.model import Model
from ..intake.inputs import Inputs, inspect_inputs
from ..sources.cohorts import open_cohort
from ..sources.models import open_choice
from ..study.keywords import as_settings
from ..study.models import ModelChoice

GivenCohort = pd.DataFrame | str | os.PathLike[str]


def given_inputs(cohort: GivenCohort, model: Model, settings: dict[str, Any]) -> Inputs:
    shaping = specify(Shaping, as_settings(settings), "The cohort cannot be read")
    if isinstance(cohort, pd.DataFrame):
        return inspect_inputs(cohort_from_frame(cohort, reading=shaping), shaping, [model])
    return inspect_inputs(open_cohort(os.fspath(cohort), shaping), shaping, [model])


def given_model(model: Any) -> tuple[Model, str | None]:
    """The model, and the horizon that follows its name, as in 'rotterdam@5y'."""
    if not isinstance(model, str | os.PathLike):
        return as_model(model), None
    choice = ModelChoice.parse("model", os.fspath(model))
    return open_choice(choice), choice.horizon
