"""The precision that was to be expected of this cohort, and the patients needed."""

from typing import TYPE_CHECKING

from ...results import Results
from ...run import Run
from ..analysis import Analysis

if TYPE_CHECKING:
    from ...assumptions.sample_size import SampleSize


def _sample_size(run: Run, results: Results) -> "SampleSize | None":
    from ...assumptions.sample_size import cohort_sample_size

    return cohort_sample_size(run.preparation) if run.study.sample_size else None


ANALYSIS = Analysis("sample_size", 75, "Working out the sample size", _sample_size)
