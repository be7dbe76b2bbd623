"""Which models a study judges."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ...data.durations import Duration, TimeUnit
from ...data.errors import InputError
from ...data.specifications import Specification

ModelKind = Literal["risk", "score", "model"]


class ModelChoice(Specification):
    kind: ModelKind = Field(description="A column of risks, a column of ranking scores, or a model.")
    source: str = Field(description="The column; or the model's file, library name or 'store:' reference.")
    horizon: str | None = Field(default=None, description="The one horizon that its risks belong to.")
    scale: Literal["percent", "percentile", "points"] | None = Field(
        default=None, description="Percent for risks from 0 to 100. A percentile or points only rank."
    )
    direction: Literal["higher", "lower"] | None = Field(
        default=None, description="Which scores mean more at risk, if not the higher."
    )

    @model_validator(mode="after")
    def _suits_kind(self) -> Self:
        if self.scale and self.kind != ("risk" if self.scale == "percent" else "score"):
            raise ValueError("percent describes a column of risks, and percentile or points a column of scores")
        if self.direction and self.kind != "score":
            raise ValueError("only a column of scores has a direction; a risk is the chance of the event")
        return self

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
    model_time_unit: TimeUnit | None = Field(
        default=None, description="The unit of the times that a model was fitted on, if its file does not say."
    )

    def is_lower_worse(self) -> bool:
        """Whether the model under review is a score that falls as risk rises."""
        return self.models[0].direction == "lower"

    def turned(self, value: float) -> float:
        """From that model's own scale to the one that is analysed, on which higher is worse, or back again."""
        return 0.0 - value if self.is_lower_worse() else value


def declared(
    choices: list[ModelChoice], percent: list[str], percentile: list[str], lower: list[str]
) -> list[ModelChoice]:
    """The choices, with the named columns declared as percent, as percentiles, or as worse when lower."""
    for columns, kind, change in (
        (percent, "risk", {"scale": "percent"}),
        (percentile, "score", {"scale": "percentile"}),
        (lower, "score", {"direction": "lower"}),
    ):
        for column in columns:
            if not any((choice.kind, choice.source) == (kind, column) for choice in choices):
                raise InputError(f"'{column}' is declared as {[*change.values()][0]}, so give it with --{kind} too.")
            choices = [c.model_copy(update=change) if (c.kind, c.source) == (kind, column) else c for c in choices]
    return choices
