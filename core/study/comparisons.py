"""Which groups, sites, tiers and comparators are judged."""

from pydantic import Field

from ...data.specifications import Specification


class ComparisonSettings(Specification):
    subgroups: tuple[str, ...] = Field(default=(), max_length=50, description="Columns whose groups are judged apart.")
    site: str | None = Field(default=None, description="The column that names each patient's hospital or site.")

    def groupings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.subgroups, *([self.site] if self.site else [])]))
