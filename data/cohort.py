"""A typed table of patients whose columns are loaded one at a time, so that a wide cohort never fills memory."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..validation.arrays import Ints
from .columns import ColumnKind, kind_of

# No extension is ever downloaded, and rows keep their order.
DUCKDB_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_CACHED_CELLS = 50_000_000


@dataclass(frozen=True)
class Cohort:
    """`digest` is the SHA-256 of the typed content as read, so the same patients give the same hash in any format."""

    name: str
    digest: str
    rows: int
    kinds: Mapping[str, ColumnKind]
    column: Callable[[str], pd.Series]

    @classmethod
    def of(cls, name: str, typed: pd.DataFrame) -> "Cohort":
        """Wrap a frame whose columns are already float64, categories of text, or dates."""
        typed = typed.reset_index(drop=True)
        kinds: dict[str, ColumnKind] = {column: kind_of(typed[column]) for column in typed.columns}
        return cls(name, content_digest(typed[column] for column in kinds), len(typed), kinds, typed.__getitem__)

    @classmethod
    def open(cls, path: Path) -> "Cohort":
        """A cohort written by `write`, queried through DuckDB."""
        metadata = pq.read_metadata(path)
        about = json.loads((metadata.metadata or {})[b"cohortlens"])
        kinds: dict[str, ColumnKind] = about["kinds"]
        places = {name: place for place, name in enumerate(kinds)}
        connection = duckdb.connect(config=DUCKDB_SETTINGS)

        @lru_cache(maxsize=max(_CACHED_CELLS // max(metadata.num_rows, 1), 4))
        def column(name: str) -> pd.Series:
            query = f"SELECT c{places[name]} FROM read_parquet(?)"
            with connection.cursor() as cursor:
                values = cursor.sql(query, params=[str(path)]).to_arrow_table().column(0)
            values = values.dictionary_encode() if kinds[name] == "category" else values
            return values.to_pandas().rename(name)

        return cls(about["name"], about["digest"], metadata.num_rows, kinds, column)

    def write(self, path: Path) -> None:
        """Save as Parquet. Columns are numbered, because SQL would not tell 'Age' from 'age'."""
        table = pa.table({f"c{place}": pa.array(self.column(name)) for place, name in enumerate(self.kinds)})
        about = json.dumps({"name": self.name, "digest": self.digest, "kinds": self.kinds})
        pq.write_table(table.replace_schema_metadata({"cohortlens": about}), path)

    def frame(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        """The named columns, or all of them."""
        columns = {name: self.column(name) for name in (self.kinds if names is None else names)}
        return pd.DataFrame(columns, index=pd.RangeIndex(self.rows))

    def take(self, rows: Ints) -> "Cohort":
        """These rows only, numbered from 0 again."""
        return replace(self, rows=len(rows), column=lambda name: self.column(name).take(rows).reset_index(drop=True))


def content_digest(columns: Iterable[pd.Series]) -> str:
    """SHA-256 of the columns' names and values."""
    digest = hashlib.sha256()
    for column in columns:
        digest.update(json.dumps([column.name, len(column)]).encode())
        if kind_of(column) == "category":
            codes, levels = pd.factorize(column)
            digest.update(json.dumps(levels.tolist()).encode() + codes.astype("<i8").tobytes())
        else:
            values = column.to_numpy()
            digest.update(
                np.where(np.isnan(values), np.nan, values).tobytes() if values.dtype.kind == "f" else values.tobytes()
            )
    return digest.hexdigest()
