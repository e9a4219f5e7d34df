"""DuckDB's connections: opening one without dropping a lock, stopping it at Ctrl-C, and setting it for many values."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from panelhouse.errors import WarehouseError
from panelhouse.loaders.locks import OPENING, descriptor_of

Connection = duckdb.DuckDBPyConnection

_FOR_VALUES = {
    "checkpoint_threshold": "1KB",  # so that they are compressed once, for the file, and not also for the log
    "write_buffer_row_group_count": "1",
    "allocator_flush_threshold": "8MB",
    "allocator_bulk_deallocation_flush_threshold": "16MB",
}


class HeldHereError(WarehouseError):
    """A connection of the user's, in this very process, is in the way."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"This Python process has another connection to {path}: read-only, attached, under another name or with "
            "settings of its own. Close or detach it, or use Warehouse.engine or Warehouse.sql in its place."
        )


def connect_keeping_locks(path: Path, read_only: bool, config: dict[str, Any]) -> Connection:
    """Refuse a file that is open here unless DuckDB will join that database: opening it again would drop its lock."""
    with OPENING:
        # The second look is for a connection that another thread was closing.
        if descriptor_of(path) is not None and not _can_join(path) and descriptor_of(path) is not None:
            raise HeldHereError(path)
        return duckdb.connect(path, read_only=read_only, config=config)


def _can_join(path: Path) -> bool:
    """Whether `duckdb.connect` has this path open. DuckDB has no call that says so, but an impossible setting does.

    The setting conflicts with those of an open database, and stops a new one before it touches the file.
    """
    try:
        duckdb.connect(path, config={"block_allocator_memory": "1000000TB"}).close()
    except duckdb.Error as error:
        return isinstance(error, duckdb.ConnectionException)
    return False


@contextmanager
def interruptible(connection: Connection) -> Iterator[Connection]:
    """At Ctrl-C, DuckDB waits for its worker threads unless they are told to stop, then raises an error of its own."""
    handler: Any = signal.getsignal(signal.SIGINT)

    def interrupt(*arguments: object) -> None:
        with suppress(duckdb.ConnectionException):
            connection.interrupt()
        handler(*arguments)

    with connection, ExitStack() as afterwards:
        if callable(handler) and threading.current_thread() is threading.main_thread():
            afterwards.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
        try:
            yield connection
        except RuntimeError as error:
            if str(error) == "Query interrupted":
                raise KeyboardInterrupt from None
            raise


@contextmanager
def set_for_values(held: Connection) -> Iterator[None]:
    """Have the database write values out, and give their memory back, as soon as it can."""
    held.execute(";".join(f"set {name} = '{value}'" for name, value in _FOR_VALUES.items()))
    try:
        yield
    finally:
        with suppress(duckdb.FatalException):
            held.execute(";".join(f"reset {name}" for name in _FOR_VALUES))
