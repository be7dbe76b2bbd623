"""What a committee requires of the model."""

from pydantic import Field

from ...data.specifications import Specification
from .criteria import Criterion


class GovernanceSettings(Specification):
    criteria: tuple[Criterion, ...] = Field(default=(), description="Acceptance criteria for the model under review.")
