"""What to tell a user, and a log, when something goes wrong."""

import logging
import traceback

from ..data.errors import InputError


def explain_failure(error: BaseException) -> str:
    """A message for the user. An unexpected error is logged by type and place only: its text may quote a patient."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        place = f" '{error.filename}'" if error.filename else " a file"
        return f"Could not use{place}: {error.strerror}. Check the folder, its permissions and the free disk space."
    places = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("cohortlens").error("Unexpected %s at:\n%s", type(error).__name__, places)
    return f"CohortLens failed unexpectedly ({type(error).__name__}). The log shows where; please report it."
