"""CohortLens: does this prediction model work on our patients?

Names are imported on first use, so that the command line and the app start quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cohortlens.core.api import check, export_model, validate
    from cohortlens.core.assumptions.versions import new_version
    from cohortlens.core.development.api import develop
    from cohortlens.core.dynamic.api import dynamic
    from cohortlens.core.explanations.api import explain
    from cohortlens.core.prediction.api import predict
    from cohortlens.core.report.report import Report
    from cohortlens.data.errors import InputError
    from cohortlens.models.explanation.survshap import survshap
    from cohortlens.models.importing.fitted import as_model
    from cohortlens.models.loading import load_model
    from cohortlens.validation.measures.delong import auc

__all__ = [
    "InputError",
    "Report",
    "as_model",
    "auc",
    "check",
    "develop",
    "dynamic",
    "explain",
    "export_model",
    "load_model",
    "new_version",
    "predict",
    "survshap",
    "validate",
]

_HOMES = {
    "InputError": "cohortlens.data.errors",
    "Report": "cohortlens.core.report.report",
    "as_model": "cohortlens.models.importing.fitted",
    "auc": "cohortlens.validation.measures.delong",
    "check": "cohortlens.core.api",
    "develop": "cohortlens.core.development.api",
    "dynamic": "cohortlens.core.dynamic.api",
    "explain": "cohortlens.core.explanations.api",
    "export_model": "cohortlens.core.api",
    "load_model": "cohortlens.models.loading",
    "new_version": "cohortlens.core.assumptions.versions",
    "predict": "cohortlens.core.prediction.api",
    "survshap": "cohortlens.models.explanation.survshap",
    "validate": "cohortlens.core.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cohortlens' has no attribute '{name}'")
    return getattr(importlib.import_module(_HOMES[name]), name)
