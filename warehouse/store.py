"""The DuckDB file: opening it for as short a time as possible, and waiting for whoever holds it."""

import os
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from panelhouse.errors import WarehouseError
from panelhouse.terminal import Terminal

FORMAT_VERSION = 1
DEFAULT_PATH = "panelhouse.duckdb"

Connection = duckdb.DuckDBPyConnection

# DuckDB refuses to open a file for reading and for writing at once in one process, so threads take turns.
_turns: defaultdict[Path, threading.RLock] = defaultdict(threading.RLock)
_LOCKED = re.compile(r"Could not set lock|already open in|used by another process")
_HOLDER = re.compile(r"(?:held|open) in\s+(.+?\(PID \d+\))", re.DOTALL)


class HeldHereError(WarehouseError):
    """A connection of the user's, in this very process, rules out writing."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"This Python process has another connection to {path}, read-only or with settings of its own. "
            "Close it, or use Warehouse.engine or Warehouse.sql in its place."
        )


class Store:
    """A warehouse file. It is open only inside `reading` and `writing`."""

    def __init__(self, path: str | os.PathLike[str] | None = None, *, quiet: bool = False) -> None:
        """Name the file, which the first load creates. `quiet` silences progress and waiting messages."""
        self.path = Path(path or os.environ.get("PANELHOUSE_DB") or DEFAULT_PATH).expanduser().resolve()
        self.terminal = Terminal(quiet=quiet)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read-only transaction, which other processes' readers can share."""
        with _turns[self.path], self._checked() as connection:
            connection.execute("begin transaction read only")
            yield connection

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[Connection]:
        """One transaction: committed if the block ends normally, and otherwise without a trace."""
        with self.holding(create=create) as connection:
            connection.begin()
            yield connection
            connection.commit()

    @contextmanager
    def holding(self, *, create: bool = False) -> Iterator[Connection]:
        """The write lock, with no transaction begun."""
        with _turns[self.path]:
            try:
                if create and not self.path.exists():
                    from panelhouse.schema.creation import create_file

                    create_file(self.path)
                with closing(self.open_for_writing()) as connection:
                    yield connection
            except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
                raise WarehouseError(
                    f"Could not write {self.path}: {error}. Free some disk space or check the folder's "
                    "permissions, then run the command again."
                ) from error

    def open_for_writing(self) -> Connection:
        """A writable connection, which the caller closes."""
        self._checked().close()
        try:
            return self._connect(read_only=False)
        except duckdb.ConnectionException as error:
            raise HeldHereError(self.path) from error

    def require_writable(self, connection: Connection) -> None:
        """Refuse long work whose results could not be stored. `connection` comes from `reading`."""
        if not os.access(self.path, os.W_OK):
            raise WarehouseError(f"{self.path} is read-only. Work on a copy, or allow writing to it.")
        mode = connection.execute("select current_setting('access_mode')").fetchall()
        if mode == [("read_only",)] and self._is_joined:
            raise HeldHereError(self.path)

    def _checked(self) -> Connection:
        """A connection to a file of our format. It is read-only, so a refused file stays untouched."""
        if not self.path.exists():
            raise WarehouseError(
                f"There is no warehouse at {self.path}. Create one with 'panelhouse load' or "
                "'panelhouse demo', or name another with --db."
            )
        try:
            connection = self._join_or_open()
        except duckdb.Error as error:
            raise WarehouseError(f"Cannot open {self.path} as a warehouse: {error}") from error
        try:
            [(version,)] = connection.execute("select version from ph_raw.warehouse_format").fetchall()
        except (duckdb.CatalogException, duckdb.BinderException):
            version = None
        if version == FORMAT_VERSION:
            return connection
        connection.close()
        if version is None:
            raise WarehouseError(f"{self.path} is not a panelhouse warehouse. Give another --db.")
        raise WarehouseError(
            f"{self.path} has format {version}; this release reads format {FORMAT_VERSION}. "
            "Upgrade panelhouse to open it."
        )

    def _join_or_open(self) -> Connection:
        # Connections in one process must have the same settings. Ours keep DuckDB from downloading an
        # extension to open a foreign file; the others are those of a connection that is already open.
        self._is_joined = False
        with suppress(duckdb.ConnectionException):
            return self._connect(read_only=True, autoinstall_known_extensions=False)
        self._is_joined = True
        with suppress(duckdb.ConnectionException):
            return self._connect(read_only=True)
        return self._connect(read_only=False)

    def _connect(self, *, read_only: bool, **config: Any) -> Connection:
        told = False
        while True:
            try:
                connection = duckdb.connect(self.path, read_only=read_only, config=config)
            except duckdb.IOException as error:
                if not _LOCKED.search(str(error)):
                    raise
                if not told:
                    holder = _HOLDER.search(str(error))
                    name = holder[1] if holder else "another program"
                    self.terminal.say(f"Waiting for {name} to close {self.path} (Ctrl-C gives up).")
                    told = True
                time.sleep(0.1)
            else:
                connection.execute("set autoinstall_known_extensions = false; set enable_progress_bar = false")
                return connection
