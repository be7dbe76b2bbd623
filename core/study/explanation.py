"""Which explanations and landmarks a report holds."""

from ...data.specifications import Specification


class ExplanationSettings(Specification):
    """Which explanations and landmarks a report holds."""
