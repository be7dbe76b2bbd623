"""Files that carry their own types: Parquet, SPSS, Stata and SAS."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..cohort import Cohort
from ..columns import label, relabelled
from ..errors import InputError
from ..notes import Note
from .assembly import cohort_from_series
from .limits import require_bytes, require_size
from .options import Reading
from .spellings import means_not_known

READERS = {".sav": "sav", ".zsav": "sav", ".por": "por", ".dta": "dta", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
_CELLS_AT_ONCE = 20_000_000
_OWN_CODES = "the file's own missing codes were read as missing"


def read_parquet(path: Path, name: str, reading: Reading) -> Cohort:
    try:
        with pq.ParquetFile(path) as file:
            about = file.metadata
            unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            require_bytes(name, unpacked, unpacked)
            names = [header for header in file.schema_arrow.names if not header.startswith("__index_level_")]

            def series(place: int) -> pd.Series:
                values = file.read([names[place]]).column(0)
                if pa.types.is_decimal(values.type):
                    values = values.cast(pa.string())
                return values.to_pandas(date_as_object=False, types_mapper=_WHOLE.get)

            return cohort_from_series(name, names, about.num_rows, series, reading)
    except (pa.ArrowException, OSError):
        raise InputError(f"'{name}' is damaged or is not a Parquet file. Copy or export it again.") from None


# Long identifiers would lose digits as floats, which is what whole numbers with gaps otherwise become.
_WHOLE = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def read_statistical(path: Path, name: str, suffix: str, reading: Reading) -> Cohort:
    """Declared missing codes are missing. A column whose values all have labels becomes a category of those; in any
    other, a code with a label like 'Unknown' is missing."""
    import pyreadstat

    read = _reader(path, READERS[suffix], reading)
    try:
        about = read(metadataonly=True)[1]
        names: list[str] = about.column_names
        require_size(name, about.number_rows or 0, len(names))
        rows = about.number_rows or len(read(usecols=names[:1])[0])
        step, held = max(_CELLS_AT_ONCE // max(rows, 1), 1), {}
        missing, codes = dict[str, int](), dict[str, dict[str, str]]()

        def series(place: int) -> pd.Series:
            header = names[place]
            if header not in held:
                held.clear()
                held.update(read(usecols=names[place : place + step])[0].items())
            labels = about.variable_value_labels.get(header, {})
            column = _without_missing_codes(held[header], about.missing_ranges.get(header, []))
            if levels := _levels(column, labels):
                codes[header] = {level: code for code, level in levels.items()}
                column = relabelled(column, levels)
            elif unknown := [code for code, text in labels.items() if means_not_known(text)]:
                column = column.mask(column.isin(unknown))
            missing[header] = int(held[header].count() - column.count())
            return column.astype("float32") if _is_single(column, about.readstat_variable_types[header]) else column

        cohort = cohort_from_series(name, names, rows, series, reading)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError):
        raise InputError(
            f"'{name}' is damaged, is not a {suffix} file, or needs --encoding. Export it again, or save it as CSV."
        ) from None
    labels = {header: text for header, text in about.column_names_to_labels.items() if text and text != header}
    found = (Note("values", _OWN_CODES, header, count) for header, count in missing.items() if count)
    return replace(cohort, notes=(*cohort.notes, *found), labels=labels, codes=codes)


def _reader(path: Path, kind: str, reading: Reading) -> Callable[..., tuple[pd.DataFrame, Any]]:
    import pyreadstat

    options: dict[str, Any] = {"encoding": reading.encoding} if reading.encoding and kind != "por" else {}
    options |= {"user_missing": True} if kind == "sav" else {}
    catalogues = [
        file for file in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")) if file.is_file()
    ]

    def read(**wanted: Any) -> tuple[pd.DataFrame, Any]:
        frame, about = getattr(pyreadstat, f"read_{kind}")(str(path), **options, **wanted)
        if kind == "sas7bdat" and catalogues:
            formats = pyreadstat.read_sas7bcat(str(catalogues[0]))[1].value_labels
            about.variable_value_labels = {
                name: formats.get(used, {}) for name, used in about.variable_to_label.items()
            }
        return frame, about

    return read


def _is_single(column: pd.Series, stored_as: str) -> bool:
    """Stata's usual type for numbers, which pyreadstat widens."""
    return stored_as == "float" and column.dtype.kind == "f"


def _without_missing_codes(column: pd.Series, ranges: list[dict[str, Any]]) -> pd.Series:
    for codes in ranges:
        low, high = codes["lo"], codes["hi"]
        column = column.mask(column == low if low == high else column.between(low, high))
    return column


def _levels(column: pd.Series, labels: dict[Any, str]) -> dict[str, str]:
    """Each code's label. Codes that share a label, or have none, would be damaged by the exchange."""
    present = column.dropna().unique().tolist() if labels else []
    if not all(labels.get(code) for code in present) or max(Counter(map(labels.get, present)).values(), default=0) > 1:
        return {}
    return {label(code): labels[code].strip() for code in present}
