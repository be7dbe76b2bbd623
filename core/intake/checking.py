"""The checks alone, for a study that need not have a model yet."""

from typing import Any

from ...data.durations import Duration
from ...data.specifications import specify
from ..study.data import DataSettings
from ..study.study import make_study
from .preparation import Rows, prepare, prepare_rows


def check_study(settings: dict[str, Any]) -> Rows:
    if settings.get("models"):
        return prepare(make_study(settings))
    own = {key: value for key, value in settings.items() if key in DataSettings.model_fields}
    study = specify(DataSettings, own, "The cohort cannot be checked")
    unit, horizons = study.time_unit or "days", settings.get("horizons", ()) if study.time else ()
    return prepare_rows(study, horizons=[Duration.parse(text, study.time_unit).to(unit) for text in horizons])
