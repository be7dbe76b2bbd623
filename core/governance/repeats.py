"""Whether a study still asks what an earlier one asked, so that their extracts can be compared."""

from ...data.reading.options import Reading
from ..study.study import Study

_ABOUT_THE_FILE = {"cohort", "mapping", "overrides", "extract_date", *Reading.model_fields}


def is_repeat(study: Study, earlier: Study) -> bool:
    """A new extract may be written and spelled otherwise, and may need other overrides. Nothing else may differ."""
    return study.model_dump(exclude=_ABOUT_THE_FILE) == earlier.model_dump(exclude=_ABOUT_THE_FILE)
