"""A file of coded events, scanned by DuckDB and never loaded whole."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Self

import duckdb
import numpy as np
import pandas as pd

from ....data.cohort import DUCKDB_SETTINGS
from ....data.errors import InputError, nearest
from ....data.stand_ins import simulated_claims
from ....validation.arrays import Ints
from ...store.database import scratch

MEMORY_LIMIT = "2GB"
SIMULATED_EVENTS = "example:simulated-events"
# The cohort's identifiers may have been read as numbers, so '007' and '7.0' must meet.
_PERSON = r"regexp_replace(lower(trim({})), '^0+|\.0+$', '', 'g')"
_DAY = "coalesce(try_cast(c2 AS DATE), try_strptime(trim(c2), '%Y%m%d')::DATE)"


@dataclass(frozen=True)
class Survey:
    """The number of records of each code, and the dates that they span."""

    records: dict[str, int]
    first: date
    last: date


class EventTable:
    """The named columns of a CSV or Parquet file as the view `source`, with the text columns c0, c1 and so on."""

    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        if not path.is_file() and str(path) != SIMULATED_EVENTS:
            raise InputError(f"The file '{path}' does not exist. Check its name and folder.")
        self.path, self.columns = path, columns

    def __enter__(self) -> Self:
        self._held = ExitStack()
        spill = str(self._held.enter_context(scratch()))
        limits = {"memory_limit": MEMORY_LIMIT, "temp_directory": spill, "preserve_insertion_order": False}
        self.connection = duckdb.connect(config=DUCKDB_SETTINGS | limits)
        try:
            self._open()
        except Exception as error:
            self.__exit__(type(error), error, None)
            raise
        return self

    def _open(self) -> None:
        if str(self.path) == SIMULATED_EVENTS:
            table = self.connection.from_df(simulated_claims()[1])
        elif self.path.suffix.lower() == ".parquet":
            table = self.connection.read_parquet(str(self.path))
        else:
            table = self.connection.read_csv(str(self.path), header=True, all_varchar=True, skiprows=0)
        known = {name.strip().casefold(): place for place, name in enumerate(table.columns, 1)}
        for name in self.columns:
            if name.casefold() not in known:
                raise InputError(f"'{self.path.name}' has no column '{name}'. {nearest(name, table.columns)}")
        picked = (f"#{known[name.casefold()]}::VARCHAR AS c{place}" for place, name in enumerate(self.columns))
        table.project(", ".join(picked)).create_view("source")

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.connection.close()
        self._held.close()
        if isinstance(error, duckdb.InvalidInputException | duckdb.ConversionException):
            # DuckDB's own message quotes the row.
            raise InputError(
                f"'{self.path.name}' cannot be read as a table. Save it as Parquet, or as UTF-8 CSV with a header and "
                "the same number of fields in every row."
            ) from None

    def survey(self) -> Survey:
        """One pass over person, code and date, which also refuses dates that cannot be read."""
        rows = self.connection.sql(
            "SELECT c1, count(*), min(day), max(day), count_if(day IS NULL OR year(day) NOT BETWEEN 1900 AND 2200) "
            f"FROM (SELECT c1, {_DAY} AS day FROM source WHERE c1 IS NOT NULL) GROUP BY c1"
        ).fetchall()
        if not rows:
            raise InputError(f"'{self.path.name}' holds no coded events. Check that it is the right file.")
        if unread := sum(row[4] for row in rows):
            raise InputError(
                f"In '{self.path.name}', {unread:,} of the dates in '{self.columns[2]}' are missing or not written "
                "year first. Write them like 2020-01-31."
            )
        return Survey({row[0]: row[1] for row in rows}, min(row[2] for row in rows), max(row[3] for row in rows))

    def confirmed(self, people: pd.DataFrame, members: pd.DataFrame, look_back: int, least: int) -> dict[int, Ints]:
        """By group number, the people with at least `least` records from `look_back` days to one day before their
        index date. `people` has the columns place, id and index_date; `members` has code and number."""
        run = self.connection.execute
        self.connection.register("cohort", people)
        self.connection.register("members", members)
        run(f"CREATE TABLE people AS SELECT place, {_PERSON.format('id')} AS id, index_date::DATE AS day FROM cohort")
        if run("SELECT 1 FROM people GROUP BY id HAVING count(*) > 1 LIMIT 1").fetchall():
            raise InputError(f"The cohort repeats a value of '{self.columns[0]}'. Give one row for each person.")
        if not run(f"SELECT 1 FROM source SEMI JOIN people ON id = {_PERSON.format('c0')} LIMIT 1").fetchall():
            raise InputError(
                f"No '{self.columns[0]}' in '{self.path.name}' is in the cohort. Use the same identifiers in both."
            )
        found = run(
            f"SELECT number, place FROM source JOIN members ON code = c1 JOIN people ON id = {_PERSON.format('c0')} "
            f"WHERE day - {_DAY} BETWEEN 1 AND ? GROUP BY ALL HAVING count(*) >= ? ORDER BY number",
            [look_back, least],
        ).fetchnumpy()
        numbers, starts = np.unique(np.asarray(found["number"]), return_index=True)
        return dict(zip(numbers.tolist(), np.split(np.asarray(found["place"]), starts[1:]), strict=False))
