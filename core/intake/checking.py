"""The checks alone, for a study that need not have a model yet."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from ...data.checks.check import Finding
from ...data.durations import Duration
from ...data.reading import cohort_from_frame
from ...data.specifications import specify
from ...models.model import Model
from ..study.data import DataSettings
from ..study.study import Study, make_study
from .preparation import Rows, prepare, prepare_rows

_ABOUT_THE_ANALYSIS = Study.model_fields.keys() - DataSettings.model_fields.keys()


def check_study(settings: dict[str, Any], frame: pd.DataFrame | None = None, models: Sequence[Model] = ()) -> Rows:
    """A table or models in memory stand in for those that the settings name."""
    if settings.get("models"):
        study = make_study(settings)
    else:
        own = {key: value for key, value in settings.items() if key not in _ABOUT_THE_ANALYSIS}
        study = specify(DataSettings, own, "The cohort cannot be checked")
    cohort = None if frame is None else cohort_from_frame(frame, reading=study)
    if isinstance(study, Study):
        return prepare(study, cohort, models)
    unit, horizons = study.time_unit or "days", settings.get("horizons", ()) if study.time else ()
    return prepare_rows(study, cohort, horizons=[Duration.parse(text, study.time_unit).to(unit) for text in horizons])


def findings_table(findings: Sequence[Finding]) -> pd.DataFrame:
    columns = pd.Index(["code", "severity", "column", "count", "message", "consequence", "fix"])
    return pd.DataFrame([asdict(finding) for finding in findings], columns=columns)
