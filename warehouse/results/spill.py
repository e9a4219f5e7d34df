"""Rows that wait in a temporary file until their run is stored."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, TypeVar

import duckdb
import pyarrow as pa

from panelhouse.errors import WarehouseError
from panelhouse.rows import column
from panelhouse.store import Connection

_CACHE_LEFT = "32MB"

Part = TypeVar("Part")


@dataclass(frozen=True)
class Kept:
    table: str
    start: int


class Spill:
    """The file has no name, so it goes with the process however that ends."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None

    def put(self, table: str, rows: pa.Table) -> Kept:
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 (it outlives this call)
            start = self._file.seek(0, os.SEEK_END)
            with pa.ipc.new_stream(
                self._file, rows.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")
            ) as stream:
                stream.write_table(rows)
        except OSError as error:
            raise WarehouseError(
                f"The {table} cannot wait in {tempfile.gettempdir()}: {error.strerror or error}. "
                "Set TMPDIR to a folder with room, or ask for fewer splits."
            ) from None
        return Kept(table, start)

    def get(self, kept: Kept) -> pa.RecordBatchReader:
        """A stream, which holds nothing once it is read: DuckDB keeps what it inserts from until the commit."""
        return pa.RecordBatchReader.from_batches(self._stream(kept).schema, self._batches(kept))

    def _batches(self, kept: Kept) -> Iterator[pa.RecordBatch]:
        yield from self._stream(kept)

    def _stream(self, kept: Kept) -> pa.RecordBatchReader:
        assert self._file is not None
        self._file.seek(kept.start)
        return pa.ipc.open_stream(self._file)

    def __del__(self) -> None:
        if self._file is not None:
            self._file.close()


def dropping_written_blocks(connection: Connection, parts: Sequence[Part]) -> Iterator[Part]:
    """The parts to write. DuckDB caches what it has written up to its memory limit, so that dips after each."""
    [usual] = column(connection, "select current_setting('memory_limit')")
    for part in parts:
        yield part
        # On a cursor of its own, since a limit that cannot be met would end the transaction.
        with connection.cursor() as cursor, suppress(duckdb.OutOfMemoryException):
            cursor.execute(f"set memory_limit = '{_CACHE_LEFT}'; set memory_limit = '{usual}'")
