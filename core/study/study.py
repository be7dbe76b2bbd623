"""A study: everything that decides the numbers in a report."""

import hashlib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from ...data.durations import Duration
from ...data.specifications import read_mapping, specify
from ...validation.resampling import DEFAULT_SEED
from .assumptions import AssumptionSettings
from .comparisons import ComparisonSettings
from .data import DataSettings
from .explanation import ExplanationSettings
from .governance import GovernanceSettings
from .missing import MissingDataSettings
from .models import ModelSettings
from .reporting import ReportSettings

MOST_RESAMPLES = 100_000
FILE_SETTINGS = ("cohort", "development_cohort")


def _probability(threshold: float) -> float:
    if not 0 < threshold < 1:
        raise ValueError(
            f"the threshold {threshold:g} is not a risk between 0 and 1; write 10% as 0.1, or give a score's cut-off "
            "with --tier-cutoff"
        )
    return threshold


class Study(
    GovernanceSettings,
    ExplanationSettings,
    AssumptionSettings,
    MissingDataSettings,
    ComparisonSettings,
    ModelSettings,
    DataSettings,
    ReportSettings,
):
    format: int = Field(default=1, ge=1, le=1, description="The version of this file format.")
    horizons: tuple[str, ...] = Field(
        default=(), max_length=20, description="Like 30d or 5y. The first leads the report."
    )
    thresholds: tuple[Annotated[float, AfterValidator(_probability)], ...] = Field(
        default=(), max_length=100, description="Risks at which a patient would be flagged. The first leads the report."
    )
    bootstrap: int = Field(default=1000, ge=0, le=MOST_RESAMPLES, description="The number of resamples.")
    seed: int = Field(default=DEFAULT_SEED, ge=0, lt=2**32, description="Seeds every random step.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.models:
            raise ValueError("there is no model to judge; give --risk, --score or --model")
        if self.time is None and self.horizons:
            raise ValueError("a horizon needs follow-up; give --time and --time-unit, or leave the horizon out")
        if self.time is not None and not self.horizon_times():
            raise ValueError(f"follow-up in '{self.time}' needs a horizon; give one, such as --horizon 5y")
        return self

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.measured_at and (self.criteria or self.monitor_by):
            raise ValueError("criteria and monitoring are not applied to repeated measurements; leave them out")
        if self.monitor_by and self.time is None and self.outcome_window_days() is None:
            raise ValueError(
                "recent patients may not have had time to have the event; say how long the outcome takes to be "
                "known with --outcome-window, like 30d, or 0 if it is known at once"
            )
        if self.tier_search and not self.development_cohort:
            raise ValueError(
                "tiers learned on the patients who then judge them look better than they are; give the development "
                "cohort with --development-cohort, or the cut-offs with --tier-cutoff"
            )
        return self

    def horizon_times(self) -> tuple[float, ...]:
        """The distinct horizons in the unit of follow-up; none for a binary outcome."""
        unit = self.time_unit or "days"
        return tuple(dict.fromkeys(Duration.parse(text, unit).to(unit) for text in self.horizons))

    def duration(self, time: float) -> Duration:
        """A time in the unit of follow-up, as the user wrote it if it is one of the horizons."""
        unit = self.time_unit or "days"
        written = (Duration.parse(text, unit) for text in self.horizons)
        return next((horizon for horizon in written if horizon.to(unit) == time), Duration(time, unit))

    def digest(self) -> str:
        """SHA-256 of the settings, leaving out where the files happen to lie."""
        settings = self.model_dump_json(
            exclude={**dict.fromkeys(FILE_SETTINGS, True), "models": {"__all__": {"source"}}}, exclude_defaults=True
        )
        return hashlib.sha256(settings.encode()).hexdigest()


def make_study(settings: dict[str, Any]) -> Study:
    return specify(Study, settings, "The study cannot be run")


def read_study(path: Path) -> dict[str, Any]:
    """A study file's settings. Files that it names are looked for beside it."""
    settings = read_mapping(path)

    def beside(source: Any) -> Any:
        return str(path.parent / source) if isinstance(source, str) and (path.parent / source).is_file() else source

    settings |= {key: beside(settings[key]) for key in FILE_SETTINGS if key in settings}
    for choice in settings["models"] if isinstance(settings.get("models"), list) else []:
        if isinstance(choice, dict) and choice.get("kind") == "model":
            choice["source"] = beside(choice.get("source"))
    return settings
