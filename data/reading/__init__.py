"""Reads a CSV or Parquet file, or a DataFrame, into a typed cohort. Text is typed over all rows, never a sample."""

# pyarrow.compute makes its functions at import, where the type checker cannot see them.
# pyright: reportAttributeAccessIssue=false

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv
import pyarrow.parquet as pq

from ..cohort import Cohort
from ..columns import label
from ..errors import InputError, quoted

MISSING_SPELLINGS = ["", "NA", "N/A", "NaN", "nan", "NULL", "null", "#N/A", "."]


def read_cohort(path: Path, name: str | None = None) -> Cohort:
    """`name` is what to call the file in messages and reports."""
    name = name or path.name
    if not path.is_file():
        raise InputError(f"The cohort file '{path}' does not exist. Check its name and folder.")
    if path.stat().st_size == 0:
        raise InputError(f"'{name}' is empty. Export it again, with a header row and one row per patient.")
    try:
        table = pq.read_table(path) if Path(name).suffix.lower() == ".parquet" else _read_text(path)
    except (pa.ArrowException, UnicodeDecodeError):
        raise InputError(
            f"'{name}' could not be read as a table. Save it as Parquet, or as UTF-8 CSV with a header row and the "
            "same number of cells on every line."
        ) from None
    return _typed(name, table.column_names, [column.to_pandas() for column in table.columns])


def cohort_from_frame(frame: pd.DataFrame, name: str = "cohort") -> Cohort:
    """Type a DataFrame's columns as a file's would be."""
    columns = [frame.iloc[:, place].reset_index(drop=True) for place in range(frame.shape[1])]
    return _typed(name, [str(column) for column in frame.columns], columns)


def _read_text(path: Path) -> pa.Table:
    parsing = csv.ParseOptions(newlines_in_values=True)
    with csv.open_csv(path, parse_options=parsing) as reader:
        text = csv.ConvertOptions(column_types=dict.fromkeys(reader.schema.names, pa.string()))
    return csv.read_csv(path, parse_options=parsing, convert_options=text)


def _typed(name: str, headers: list[str], columns: list[pd.Series]) -> Cohort:
    headers = [header.strip() or f"column {place + 1}" for place, header in enumerate(headers)]
    if repeated := [header for header, count in Counter(headers).items() if count > 1]:
        raise InputError(
            f"'{name}' has more than one column named {quoted(repeated)}. Rename or remove the extra ones."
        )
    if not columns or not len(columns[0]):
        raise InputError(f"'{name}' has no patients in it. Export it again, with one row per patient under the header.")
    return Cohort.of(name, pd.DataFrame(dict(zip(headers, map(_typed_column, columns), strict=True))))


def _typed_column(column: pd.Series) -> pd.Series:
    kind = column.dtype.kind
    if kind == "M":
        return pd.Series(pd.DatetimeIndex(column).tz_localize(None).as_unit("us"))
    if kind == "f" or (kind in "iu" and not (column.abs() >= 1e15).any()):
        return pd.Series(column.to_numpy(dtype=float, na_value=np.nan))
    codes, values = pd.factorize(column)
    levels = pa.array([repr(value) if type(value) is float else label(value) for value in values.tolist()], pa.string())
    levels = pc.if_else(pc.is_in(levels, pa.array(MISSING_SPELLINGS)), None, levels)
    rows = pa.array(codes, mask=codes < 0)
    # Leading zeros and long runs of digits mark an identifier, which a number would damage.
    if not pc.any(pc.match_substring_regex(levels, r"^(0\d+|\d{16,})$")).as_py():
        try:
            return levels.cast(pa.float64()).take(rows).to_pandas()
        except pa.ArrowInvalid:
            pass
    return levels.take(rows).dictionary_encode().to_pandas()
