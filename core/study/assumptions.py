"""Model updating, sample size, and the assumptions to be tested."""

from ...data.specifications import Specification


class AssumptionSettings(Specification):
    """Model updating, sample size, and the assumptions to be tested."""
