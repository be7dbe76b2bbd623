"""Which models a study judges."""

from typing import Literal

from pydantic import Field

from ...data.durations import Duration, TimeUnit
from ...data.errors import InputError
from ...data.specifications import Specification

ModelKind = Literal["risk", "score", "model"]


class ModelChoice(Specification):
    kind: ModelKind = Field(description="A column of risks, a column of ranking scores, or a model.")
    source: str = Field(description="The column; or the model's file, library name or 'store:' reference.")
    horizon: str | None = Field(default=None, description="The one horizon that its risks belong to.")

    @classmethod
    def parse(cls, kind: ModelKind, text: str) -> "ModelChoice":
        """Read 'risk_5y' or 'risk_5y@5y'."""
        source, _, horizon = text.rpartition("@")
        try:
            Duration.parse(horizon, "days")
        except InputError:
            source = ""
        return cls(kind=kind, source=source, horizon=horizon) if source else cls(kind=kind, source=text)

    def own_horizon(self, unit: TimeUnit | None) -> Duration | None:
        return None if self.horizon is None else Duration.parse(self.horizon, unit)


class ModelSettings(Specification):
    models: tuple[ModelChoice, ...] = Field(max_length=20, description="The first is the model under review.")
