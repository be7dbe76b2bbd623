"""Holds arrays outside memory while a large cohort is read or written."""

import tempfile
import threading
import weakref

import pyarrow as pa

IN_MEMORY = 128_000_000
Place = tuple[int, int]


class Spool:
    """Beyond `IN_MEMORY` bytes the arrays go to a private temporary file, which vanishes with the process."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        self._options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        weakref.finalize(self, self._file.close)

    def put(self, values: pa.Array) -> Place:
        batch, sink = pa.record_batch([values], ["value"]), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema, options=self._options) as writer:
            writer.write_batch(batch)
        with self._lock:
            return self._file.seek(0, 2), self._file.write(sink.getvalue())

    def get(self, place: Place) -> pa.Array:
        with self._lock:
            self._file.seek(place[0])
            content = self._file.read(place[1])
        return pa.ipc.open_stream(content).read_next_batch().column(0)
