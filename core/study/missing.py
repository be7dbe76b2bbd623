"""What is done about missing inputs, and how cohorts are compared."""

from ...data.specifications import Specification


class MissingDataSettings(Specification):
    """What is done about missing inputs, and how cohorts are compared."""
