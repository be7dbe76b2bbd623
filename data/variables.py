"""What a model expects of an input, and a cohort's column read that way."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self, cast

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from ..validation.arrays import Flags
from .columns import SEXES, YES_NO, kind_of, level_key, levels_of, numbers_of
from .specifications import Specification

Share = Annotated[float, Field(ge=0, le=1)]
MissingRule = Literal["exclude", "default", "model"]

# Spellings that can mean only one thing when a category has just these two levels.
_PAIRS = (
    (set(YES_NO.values()), set(YES_NO)),
    tuple({text for text in SEXES if SEXES[text] == sex} for sex in ("female", "male")),
)


class Summary(Specification):
    """An input among the patients that the model was developed on. It holds no extreme, which is one patient's."""

    mean: float | None = None
    sd: float | None = Field(default=None, ge=0)
    quantiles: dict[Share, float] = Field(default_factory=dict, description="By probability, such as {0.5: 61}.")
    shares: dict[str, Share] = Field(default_factory=dict, description="By level, among those with a value.")
    missing: Share | None = Field(default=None, description="The share without a value.")


class Variable(Specification):
    type: Literal["number", "category", "probability"] = "number"
    levels: tuple[str, ...] = Field(default=(), description="Every level of a category.")
    label: str | None = Field(default=None, description="What to call it in a report.")
    unit: str | None = Field(default=None, description="Such as mg/dL.")
    range: tuple[float | None, float | None] | None = Field(
        default=None, description="The lowest and highest value that the model is meant for; null leaves an end open."
    )
    missing: MissingRule = Field(
        default="exclude",
        description="Without a value there is no prediction, `default` stands in, or the model has a way of its own.",
    )
    default: float | str | None = Field(default=None, description="A typical value: the median, or commonest level.")
    typical: float | str | None = Field(
        default=None, description="A roughly central value, read off a fitted model. It never fills a gap."
    )
    summary: Summary | None = None

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    @model_validator(mode="before")
    @classmethod
    def _typed_default(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        typed = str if given.get("type") == "category" else float
        return given | {
            key: typed(given[key]) for key in ("default", "typical") if isinstance(given.get(key), str | int | float)
        }

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.type == "category") != bool(self.levels):
            raise ValueError("a category needs its 'levels', and a number takes none")
        if len(set(map(level_key, self.levels))) < len(self.levels):
            raise ValueError("two levels are the same but for case or spaces")
        if self.range and (self.levels or self.limits[0] >= self.limits[1]):
            raise ValueError("a 'range' is for a number, and runs from low to high")
        if self.missing == "default" and self.default is None:
            raise ValueError("'missing: default' needs the 'default' that stands in")
        if self.levels and self.default is not None and self.place_of(self.default) < 0:
            raise ValueError(f"the default '{self.default}' is not among the levels")
        return self

    @property
    def limits(self) -> tuple[float, float]:
        """The range, with infinite ends where it is open."""
        low, high = self.range or (None, None)
        return -np.inf if low is None else low, np.inf if high is None else high

    @property
    def usual(self) -> float | str | None:
        """The value of the patient with whom another is compared."""
        return self.typical if self.default is None else self.default

    def place_of(self, level: object) -> int:
        """Which of the levels this is, or -1."""
        return self._places().get(level_key(level), -1)

    def read(self, column: pd.Series) -> pd.Series:
        """Numbers, or a categorical with exactly these levels. A value that does not fit becomes missing, and the
        checks stop the run for it: an unknown level never becomes the reference."""
        if self.type != "category":
            return pd.Series(numbers_of(_truth_as_number(column)), name=column.name)
        rows, found = levels_of(column)
        places = self._places()
        codes = np.array([*(places.get(level_key(level), -1) for level in found), -1])[rows]
        return pd.Series(pd.Categorical.from_codes(cast(Sequence[int], codes), pd.Index(self.levels)), name=column.name)

    def filled(self, values: pd.Series) -> pd.Series:
        """Values from `read`, with the default in the gaps if that is the rule."""
        if self.missing != "default":
            return values
        return values.fillna(self.levels[self.place_of(self.default)] if self.levels else cast(float, self.default))

    def outside(self, values: pd.Series) -> Flags:
        """Which values from `read` lie beyond the range."""
        if self.range is None:
            return np.zeros(len(values), bool)
        return (values.to_numpy() < self.limits[0]) | (values.to_numpy() > self.limits[1])

    def summarised(self, values: pd.Series) -> "Variable":
        """With the default, summary and range of these development values, which come from `read`.

        The range runs from the 1st to the 99th percentile, rounded outwards to two figures."""
        known, missing = values.dropna(), round(float(values.isna().mean()), 3)
        if known.empty:
            return self
        if self.levels:
            shares = known.value_counts(normalize=True, sort=False)
            summary = Summary(shares={str(k): round(float(v), 3) for k, v in shares.items()}, missing=missing)
            return self.model_copy(update={"default": str(shares.idxmax()), "summary": summary})
        points = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
        quantiles = {p: float(f"{q:.4g}") for p, q in zip(points, np.quantile(known, points), strict=True)}
        spread = float(known.std()) if len(known) > 1 else 0.0
        summary = Summary(mean=float(known.mean()), sd=spread, quantiles=quantiles, missing=missing)
        ends = _rounded_outwards(quantiles[0.01], quantiles[0.99])
        return self.model_copy(update={"default": quantiles[0.5], "summary": summary, "range": self.range or ends})

    def _places(self) -> dict[str, int]:
        places = {level_key(level): place for place, level in enumerate(self.levels)}
        for pair in _PAIRS:
            sides = [[place for key, place in places.items() if key in spellings] for spellings in pair]
            if len(places) == 2 and all(sides):
                return {key: side[0] for spellings, side in zip(pair, sides, strict=True) for key in spellings}
        return places


def _truth_as_number(column: pd.Series) -> pd.Series:
    """True and false are 1 and 0, as they were to a model fitted on such a column."""
    if kind_of(column) != "category" or len(column.cat.categories) > 6:
        return column
    keys = [level_key(level) for level in column.cat.categories]
    if not set(keys) <= {"true", "false"}:
        return column
    return pd.Series(np.array([*(key == "true" for key in keys), np.nan])[column.cat.codes.to_numpy()])


def _rounded_outwards(low: float, high: float) -> tuple[float, float] | None:
    if low == high:
        return None
    step = 10.0 ** (np.floor(np.log10(high - low)) - 1)
    return float(f"{np.floor(low / step + 1e-9) * step:.12g}"), float(f"{np.ceil(high / step - 1e-9) * step:.12g}")
