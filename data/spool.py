"""Holds arrays outside memory while a large cohort is read or written."""

import tempfile
import threading
import weakref
from contextlib import suppress

import numpy as np
import pyarrow as pa

IN_MEMORY = 128_000_000
Place = pa.Array | tuple[int, int]
"""The array itself, or its position and length in the file."""


class Spool:
    """Beyond `IN_MEMORY` bytes the arrays go to a private temporary file, which vanishes with the process."""

    def __init__(self) -> None:
        self._room = IN_MEMORY
        self._file = tempfile.SpooledTemporaryFile(1)  # noqa: SIM115
        self._lock = threading.Lock()
        self._options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        weakref.finalize(self, self._file.close)

    def put(self, values: pa.Array) -> Place:
        with self._lock:
            self._room -= values.get_total_buffer_size()
            if self._room >= 0:
                return values
        batch, sink = pa.record_batch([values], ["value"]), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema, options=self._options) as writer:
            writer.write_batch(batch)
        with self._lock:
            return self._file.seek(0, 2), self._file.write(sink.getvalue())

    def get(self, place: Place) -> pa.Array:
        if not isinstance(place, tuple):
            return place
        with self._lock:
            self._file.seek(place[0])
            content = self._file.read(place[1])
        return pa.ipc.open_stream(content).read_next_batch().column(0)


def narrowed(numbers: pa.Array) -> pa.Array:
    """Most of a wide cohort is flags and small counts, which take an eighth of the room as integers."""
    if not pa.types.is_float64(numbers.type):
        return numbers
    first = numbers[:64].to_numpy(zero_copy_only=False)
    for kind in () if (first > np.floor(first)).any() else (pa.int8(), pa.int16()):
        with suppress(pa.ArrowInvalid):
            return numbers.cast(kind)
    return numbers
