"""A table of predictions as a file."""

# pyarrow.compute makes its functions at import, where the type checker cannot see them.
# pyright: reportAttributeAccessIssue=false

import codecs
import io
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv

from ..report.render.spreadsheet import spreadsheet_safe


def csv_bytes(table: pd.DataFrame) -> bytes:
    """No cell can run as a formula. Text beyond ASCII gets the byte-order mark without which Excel misreads it."""
    names = [str(spreadsheet_safe(name)) for name in table.columns]
    csv.write_csv(pa.table([_written(table[name]) for name in table.columns], names=names), output := io.BytesIO())
    content = output.getvalue()
    return content if content.isascii() else codecs.BOM_UTF8 + content


def write_patient_file(path: Path, content: bytes) -> None:
    """Whole or not at all, and readable by its owner alone, since it holds patients."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        (written := Path(folder, path.name)).write_bytes(content)
        written.chmod(0o600)
        os.replace(written, path)


def _written(column: pd.Series) -> pa.Array:
    """Whole numbers and plain dates as they were read: an identifier never gains an exponent."""
    values = pa.array(column)
    if column.dtype == "category":
        levels = values.dictionary.cast(pa.string())
        doubtful = pc.invert(pc.match_substring_regex(levels, r"^[\pL\pN]"))
        safe = pa.array(list(map(spreadsheet_safe, levels.filter(doubtful).to_pylist())), pa.string())
        return pc.replace_with_mask(levels, doubtful, safe).take(values.indices)
    known = column.dropna().to_numpy()
    if column.dtype.kind == "M":
        return values.cast(pa.date32()) if (known == known.astype("M8[D]")).all() else values
    return values.cast(pa.int64()) if (np.abs(known) < 2**53).all() and (known == known.round()).all() else values
