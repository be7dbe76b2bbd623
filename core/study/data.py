"""How the cohort is read and which of its rows are used."""

from pydantic import Field

from ...data.roles import Roles


class DataSettings(Roles):
    cohort: str = Field(description="A file, or a 'store:' or 'example:' reference.")
    categorical: tuple[str, ...] = Field(default=(), description="Numeric columns whose numbers are category codes.")
