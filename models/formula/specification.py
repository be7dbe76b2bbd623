"""The keys of a formula file."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ...data.specifications import Specification
from ...data.variables import Share, Variable
from ..description import Description
from .expression import Expression

FormulaLink = Literal["logistic", "cox", "fine_gray", "aft", "cause_specific", "table"]
Distribution = Literal["weibull", "lognormal", "loglogistic"]
Positive = Annotated[float, Field(gt=0)]


def _falling(curve: dict[float, float]) -> dict[float, float]:
    survival = [curve[time] for time in sorted(curve)]
    if survival != sorted(survival, reverse=True):
        raise ValueError("'baseline_survival' rises with time; give the chance of no event, not the risk")
    return dict(sorted(curve.items()))


BaselineSurvival = Annotated[dict[Positive, Annotated[float, Field(gt=0, le=1)]], AfterValidator(_falling)]


class Cause(Specification):
    linear_predictor: str
    baseline_survival: BaselineSurvival = Field(
        default_factory=dict, description="By time, the chance of no event when the linear predictor is 0."
    )


class Equation(Cause):
    when: str = Field(description='The group that it is for, such as sex == "female".')


class Formula(Description):
    format: int = Field(default=..., ge=1, le=1, description="The version of this file format.")
    link: FormulaLink
    define: dict[str, str] = Field(
        default_factory=dict, max_length=200, description="Named steps, each of which may use those before it."
    )
    linear_predictor: str | None = None
    baseline_survival: BaselineSurvival = Field(
        default_factory=dict, description="By time, the chance of no event when the linear predictor is 0."
    )
    full_baseline: bool = Field(
        default=False, description="The baseline lists every step of the fitted curve, so it holds between its times."
    )
    equations: tuple[Equation, ...] = Field(default=(), max_length=100, description="One for each group of patients.")
    competing: tuple[Cause, ...] = Field(default=(), max_length=10, description="A cause-specific model's others.")
    distribution: Distribution | None = None
    scale: Positive | None = Field(default=None, description="log(time) = linear predictor + scale * error.")
    longest_time: Positive | None = Field(default=None, description="The end of an AFT model's follow-up.")
    risk_by_score: dict[float, Share] = Field(
        default_factory=dict, description="Each risk holds from its score up to the next one listed."
    )

    @property
    def causes(self) -> tuple[Cause, ...]:
        """The equation of each group, or the only one."""
        only = Cause.model_construct(linear_predictor=self.linear_predictor, baseline_survival=self.baseline_survival)
        return self.equations or (only,)

    def compiled(self, text: str, before: str | None = None) -> Expression:
        """An expression over the inputs and the named steps, or over the steps that come before one."""
        steps = list(self.define)[: None if before is None else list(self.define).index(before)]
        return Expression(text, self.inputs | dict.fromkeys(steps, Variable()))

    @model_validator(mode="after")
    def _readable(self) -> Self:
        if bool(self.equations) == (self.linear_predictor is not None) or (self.equations and self.baseline_survival):
            raise ValueError("give a 'linear_predictor', or 'equations' that each have their own and their baseline")
        for name, text in self.define.items():
            if name in self.inputs:
                raise ValueError(f"'{name}' is both an input and defined; rename one")
            self.compiled(text, name)
        for cause in (*self.causes, *self.competing):
            self.compiled(cause.linear_predictor)
        for equation in self.equations:
            self.compiled(equation.when)
        return self

    @model_validator(mode="after")
    def _suits_link(self) -> Self:
        own = {"aft": ("distribution", "scale", "longest_time"), "cause_specific": ("competing",)}
        for link, keys in (own | {"table": ("risk_by_score",)}).items():
            for key in keys:
                if bool(getattr(self, key)) != (link == self.link):
                    raise ValueError(f"'{key}' is needed with 'link: {link}', and only there")
        times = [tuple(cause.baseline_survival) for cause in self.causes]
        if self.link == "logistic" and any(times):
            raise ValueError("a logistic model takes no 'baseline_survival'; put its intercept in the formula")
        if self.link in ("aft", "table") and any(times):
            raise ValueError(f"'link: {self.link}' takes no 'baseline_survival'")
        if self.horizon and self.link not in ("logistic", "table"):
            raise ValueError("'horizon' is for a logistic model or a table; others have the times of their baseline")
        if (any(times) or self.link == "aft") and self.time_unit is None:
            raise ValueError("'baseline_survival' or 'longest_time' needs the 'time_unit' of its times")
        others = [tuple(cause.baseline_survival) for cause in self.competing]
        if self.competing and (self.equations or not all(times + others)):
            raise ValueError("a cause-specific model needs a 'baseline_survival' for each cause, and has no groups")
        if len({*times, *others}) > 1 and not (self.full_baseline and all(times)):
            raise ValueError("every 'baseline_survival' needs the same times, unless 'full_baseline' is true")
        return self
