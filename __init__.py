"""CohortLens: does this prediction model work on our patients?

Names are imported on first use, so that the command line and the app start quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cohortlens.core.api import validate
    from cohortlens.core.assumptions.versions import new_version
    from cohortlens.core.report.report import Report
    from cohortlens.data.errors import InputError
    from cohortlens.models.explanation.survshap import survshap
    from cohortlens.validation.measures.delong import auc

__all__ = ["InputError", "Report", "auc", "new_version", "survshap", "validate"]

_HOMES = {
    "InputError": "cohortlens.data.errors",
    "Report": "cohortlens.core.report.report",
    "auc": "cohortlens.validation.measures.delong",
    "new_version": "cohortlens.core.assumptions.versions",
    "survshap": "cohortlens.models.explanation.survshap",
    "validate": "cohortlens.core.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cohortlens' has no attribute '{name}'")
    return getattr(importlib.import_module(_HOMES[name]), name)
