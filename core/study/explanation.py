"""Which explanations and landmarks a report holds."""

from pydantic import Field

from .data import DataSettings


class LandmarkSettings(DataSettings):
    """With `measured_at` the cohort is a long table of repeated measurements, and the horizons are windows that
    start at each landmark."""

    measured_at: str | None = Field(default=None, description="The column that says when a row was measured.")
    start: str | None = Field(default=None, description="With dates: the column with the date that time runs from.")
    landmark_step: str | None = Field(default=None, description="The time between landmarks, like 1d or 6h.")
    landmarks: tuple[str, ...] = Field(default=(), max_length=2000, description="The landmarks, instead of a step.")
    censored_value: str | None = Field(default=None, description="The outcome code of those who left still at risk.")


class ExplanationSettings(LandmarkSettings):
    explain: bool | None = Field(default=None, description="Report SHAP values. By default, where exact and quick.")
    alert_thresholds: tuple[float, ...] = Field(
        default=(), max_length=10, description="Scores at which to alert, for a model that gives no risk."
    )
