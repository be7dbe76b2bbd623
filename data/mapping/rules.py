"""The mappings and rules that a study keeps, so that the next export is treated as this one was."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ..reading.options import Reading
from ..specifications import Specification

LimitRule = Literal["limit", "half", "missing"]


class ColumnRule(Specification):
    """How one column is made, in the order of these fields."""

    source: str | None = Field(default=None, description="The file's column, if it has another name.")
    missing_codes: tuple[str, ...] = Field(default=(), description="Values that mean 'not known', such as 999.")
    levels: dict[str, str] = Field(default={}, description="The file's spellings, each with what it stands for.")
    beyond_limit: LimitRule | None = Field(default=None, description="What '<0.5' becomes: 0.5, 0.25 or missing.")
    factor: float = Field(default=1, description="Multiplies the values, to convert their unit.")
    offset: float = Field(default=0, description="Added after the factor.")
    lowest: float | None = Field(default=None, description="Lower values are set to missing.")
    highest: float | None = Field(default=None, description="Higher values are set to missing.")

    @model_validator(mode="after")
    def _sensible(self) -> Self:
        if self.factor == 0:
            raise ValueError("a factor of 0 would erase the column")
        if self.lowest is not None and self.highest is not None and self.lowest > self.highest:
            raise ValueError("the lowest valid value is above the highest")
        return self

    @property
    def is_numeric(self) -> bool:
        return (self.beyond_limit, self.factor, self.offset, self.lowest, self.highest) != (None, 1, 0, None, None)

    def __str__(self) -> str:
        parts = [
            self.source and f"from '{self.source}'",
            self.missing_codes and f"{', '.join(self.missing_codes)} is missing",
            ", ".join(f"{old} is {new}" for old, new in self.levels.items()),
            self.beyond_limit and f"beyond a limit of measurement: {self.beyond_limit}",
            self.factor != 1 and f"times {self.factor:.6g}",
            self.offset and f"plus {self.offset:.6g}",
            self.lowest is not None and f"missing below {self.lowest:g}",
            self.highest is not None and f"missing above {self.highest:g}",
        ]
        return "; ".join(str(part) for part in parts if part)

    def amended(self, change: "ColumnRule") -> "ColumnRule":
        """This rule with a further change, which was proposed for the values that this rule gives."""
        added = change.model_dump(exclude_defaults=True)
        added["missing_codes"] = tuple(dict.fromkeys(self.missing_codes + change.missing_codes))
        added["levels"] = change.levels | {old: change.levels.get(new, new) for old, new in self.levels.items()}
        added["factor"], added["offset"] = self.factor * change.factor, self.offset * change.factor + change.offset
        return self.model_copy(update=added)


class Bands(Specification):
    source: str = Field(description="The numeric column to cut.")
    cuts: tuple[float, ...] = Field(min_length=1, max_length=100, description="Each cut starts a band.")

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if list(self.cuts) != sorted(set(self.cuts)):
            raise ValueError("the cuts of a band must rise, as in 65, 80")
        return self


class Condition(Specification):
    rule: str = Field(description="What must hold for a row, such as 'age >= 18'.")
    label: str | None = Field(default=None, description="What to call the rows for which it does not.")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: object) -> object:
        """'age >= 18 # Children' is a rule with its label."""
        if not isinstance(given, str):
            return given
        rule, _, label = given.partition(" # ")
        return {"rule": rule.strip(), "label": label.strip() or None}

    def __str__(self) -> str:
        return f"{self.rule} # {self.label}" if self.label else self.rule


class DataRule(Condition):
    severity: Literal["stop", "warning"] = "stop"


class Shaping(Reading):
    """Everything that turns a file into columns. It needs no outcome, so prediction uses it too."""

    mapping: dict[str, ColumnRule] = Field(default={}, description="Rules, by the name of the column that they make.")
    derived: dict[str, str] = Field(default={}, max_length=200, description="New columns, each with its formula.")
    bands: dict[str, Bands] = Field(default={}, max_length=200, description="New columns that cut a number into bands.")
    overrides: dict[str, str] = Field(default={}, description="Why to go on despite a stop, by code or 'code:column'.")

    @model_validator(mode="after")
    def _overrides_explained(self) -> Self:
        if unexplained := [code for code, reason in self.overrides.items() if not reason.strip()]:
            raise ValueError(f"the override of '{unexplained[0]}' needs a written reason, which the report prints")
        return self
