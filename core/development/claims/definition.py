"""How coded events become predictors. It is saved beside the model, so that later scoring builds the same ones."""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import Field

from ....data.columns import label, level_key, name_key
from ....data.errors import InputError
from ....data.reading.delimited import text_table
from ....data.reading.options import Reading
from ....data.specifications import Specification

MOST_GROUPS = 500


class ClaimsDefinition(Specification):
    id: str = Field(description="The column that identifies a person, in the cohort and among the events.")
    code: str = Field(default="code", description="The events' column of codes.")
    date: str = Field(default="date", description="The events' column of dates.")
    groups: dict[str, tuple[str, ...]] = Field(
        default_factory=dict,
        max_length=MOST_GROUPS,
        description="Each group's codes, matched by how they begin. By default, a code's first three characters.",
    )
    look_back_days: int = Field(default=1095, ge=1, le=36_500)
    least_records: int = Field(default=3, ge=1, description="Records in the look-back that confirm a condition.")
    birth_date: str | None = Field(default=None, description="The cohort's column that gives age at the index date.")
    observed_until: str | None = Field(default=None, description="The cohort's column of dates of death or leaving.")
    outcome_date: str | None = Field(default=None, description="The cohort's column of the dates of the outcome.")
    outcome_days: int = Field(default=365, ge=1, le=36_500, description="The outcome window after the index date.")


class ClaimsSettings(ClaimsDefinition):
    events: str = Field(description="A CSV or Parquet file with one row for each coded event.")
    design: Literal["calendar", "paper"] = Field(
        default="calendar", description="One index date for all; or cases at their outcome and others at random."
    )
    as_of: date | None = Field(default=None, description="The index date; by default the latest with a full window.")


def code_key(code: object) -> str:
    """'e11.9' and 'E119' are one code."""
    return label(code).upper().replace(".", "").replace(" ", "")


def read_groups(path: Path) -> dict[str, tuple[str, ...]]:
    """Code groups from a CSV file with the columns `group` and `code`, read as text so that zeros survive."""
    if not path.is_file():
        raise InputError(f"The file '{path}' does not exist. Check its name and folder.")
    table = text_table(path, path.name, Reading())
    columns = [name_key(name) for name in table.layout.names]
    if not {"group", "code"} <= set(columns):
        raise InputError(f"'{path.name}' needs the columns 'group' and 'code'. Name them so in its header.")
    groups: dict[str, tuple[str, ...]] = {}
    spellings: dict[str, str] = {}
    for block in table.blocks():
        cells = (
            [(cell or "").strip() for cell in block[columns.index(name)].to_pylist()] for name in ("group", "code")
        )
        for written, code in zip(*cells, strict=True):
            if bool(written) != bool(code):
                raise InputError(f"'{path.name}' has a row with only one of 'group' and 'code'. Fill in the other.")
            if written:
                group = spellings.setdefault(level_key(written), written)
                groups[group] = (*groups.get(group, ()), code)
    if not groups:
        raise InputError(f"'{path.name}' holds no code groups. Give one row for each group and code.")
    return groups
