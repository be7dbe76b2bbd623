"""A typed table of patients whose columns are loaded one at a time, so that a wide cohort never fills memory."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..validation.arrays import Ints
from ..validation.tasks import map_here
from .columns import ColumnKind, kind_of
from .notes import Note
from .spool import Place, Spool, narrowed

# No extension is ever downloaded, and rows keep their order.
DUCKDB_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_CACHED_CELLS = 50_000_000
_CELLS_IN_ROW_GROUP = 16_000_000
_STORED_AS = {"number": pa.float64(), "category": pa.large_string(), "date": pa.timestamp("us")}


@dataclass(frozen=True)
class Cohort:
    """`digest` is the SHA-256 of the typed content as read, so the same patients give the same hash in any format.

    `labels` are the descriptions of columns in an SPSS, Stata or SAS file, and `codes` the numbers behind their levels.
    """

    name: str
    digest: str
    rows: int
    kinds: Mapping[str, ColumnKind]
    column: Callable[[str], pd.Series]
    notes: tuple[Note, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, typed: pd.DataFrame) -> "Cohort":
        """Wrap a frame whose columns are already float64, categories of text, or dates."""
        typed = typed.reset_index(drop=True)
        kinds: dict[str, ColumnKind] = {column: kind_of(typed[column]) for column in typed.columns}
        return cls(name, content_digest(typed.__getitem__, kinds), len(typed), kinds, typed.__getitem__)

    @classmethod
    def open(cls, path: Path) -> "Cohort":
        """A cohort written by `write`, queried through DuckDB."""
        metadata = pq.read_metadata(path)
        about = json.loads((metadata.metadata or {})[b"cohortlens"])
        kinds: dict[str, ColumnKind] = about["kinds"]
        places = {name: place for place, name in enumerate(kinds)}
        connection = duckdb.connect(config=DUCKDB_SETTINGS)
        connection.execute("SET GLOBAL parquet_metadata_cache = true")

        def column(name: str) -> pd.Series:
            query = f"SELECT c{places[name]}{'::DOUBLE' if kinds[name] == 'number' else ''} FROM read_parquet(?)"
            with connection.cursor() as cursor:
                values = cursor.sql(query, params=[str(path)]).to_arrow_table().column(0)
            values = values.dictionary_encode() if kinds[name] == "category" else values
            return values.to_pandas().rename(name)

        notes, rows = tuple(Note(*note) for note in about["notes"]), metadata.num_rows
        return cls(
            about["name"], about["digest"], rows, kinds, cached(column, rows), notes, about["labels"], about["codes"]
        )

    def write(self, path: Path) -> None:
        """Save as Parquet, a group of rows at a time. Columns are numbered: SQL would not tell 'Age' from 'age'."""
        about = {"name": self.name, "digest": self.digest, "kinds": self.kinds, "notes": list(map(astuple, self.notes))}
        spool, step = Spool(), max(_CELLS_IN_ROW_GROUP // len(self.kinds), 1)

        def set_aside(name: str) -> tuple[pa.DataType, list[Place]]:
            values = narrowed(pa.array(self.column(name)).cast(_STORED_AS[self.kinds[name]]))
            return values.type, [spool.put(values[start : start + step]) for start in range(0, self.rows, step)]

        types, columns = zip(*map_here(set_aside, list(self.kinds)), strict=True)
        schema = pa.schema(
            [(f"c{place}", stored) for place, stored in enumerate(types)],
            {"cohortlens": json.dumps(about | {"labels": self.labels, "codes": self.codes})},
        )
        texts = [f"c{place}" for place, kind in enumerate(self.kinds.values()) if kind == "category"]
        with pq.ParquetWriter(path, schema, use_dictionary=texts, write_statistics=False) as writer:  # pyright: ignore
            for group in zip(*columns, strict=True):
                writer.write_table(pa.table(list(map(spool.get, group)), schema=schema))

    def frame(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        """The named columns, or all of them."""
        columns = {name: self.column(name) for name in (self.kinds if names is None else names)}
        return pd.DataFrame(columns, index=pd.RangeIndex(self.rows))

    def take(self, rows: Ints) -> "Cohort":
        """These rows only, numbered from 0 again."""
        return replace(self, rows=len(rows), column=lambda name: self.column(name).take(rows).reset_index(drop=True))

    def with_columns(self, columns: Mapping[str, pd.Series], notes: Iterable[Note] = ()) -> "Cohort":
        """With these columns added, or put in place of those of the same names."""
        made = {name: column.rename(name) for name, column in columns.items()}
        return replace(
            self,
            kinds={**self.kinds, **{name: kind_of(column) for name, column in made.items()}},
            column=lambda name: made[name] if name in made else self.column(name),
            notes=(*self.notes, *notes),
        )

    def renamed(self, sources: Mapping[str, str]) -> "Cohort":
        """Each new name takes the place of its source column, which may serve several names."""
        names: dict[str, list[str]] = {}
        for name, source in sources.items():
            names.setdefault(source, []).append(name)
        origin = {name: old for old in self.kinds for name in names.get(old, [] if old in sources else [old])}
        return replace(
            self,
            kinds={name: self.kinds[old] for name, old in origin.items()},
            column=lambda name: self.column(origin[name]).rename(name, copy=False),
            notes=tuple(
                replace(note, column=name)
                for note in self.notes
                for name in names.get(note.column or "", [] if note.column in sources else [note.column])
            ),
            labels={name: self.labels[old] for name, old in origin.items() if old in self.labels},
            codes={name: self.codes[old] for name, old in origin.items() if old in self.codes},
        )


def cached(column: Callable[[str], pd.Series], rows: int) -> Callable[[str], pd.Series]:
    """Keeps the most recently used columns, as many as suit their length."""
    return lru_cache(maxsize=max(_CACHED_CELLS // max(rows, 1), 4))(column)


def content_digest(column: Callable[[str], pd.Series], names: Iterable[str]) -> str:
    """SHA-256 of the SHA-256 of each column's name and values."""
    return hashlib.sha256(b"".join(map_here(lambda name: _column_digest(column(name)), list(names)))).hexdigest()


def _column_digest(column: pd.Series) -> bytes:
    digest = hashlib.sha256(json.dumps([column.name, len(column)]).encode())
    if kind_of(column) == "category":
        codes, levels = pd.factorize(column)
        digest.update(json.dumps(levels.tolist()).encode())
        values = codes.astype("<i8", copy=False)
    elif (values := column.to_numpy()).dtype.kind == "f" and (missing := np.isnan(values)).any():
        values = np.where(missing, np.nan, values)
    digest.update(np.ascontiguousarray(values).view(np.uint8).data)
    return digest.digest()
