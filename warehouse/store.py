"""The DuckDB file: opening it for as short a time as possible, and waiting for whoever holds it."""

import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from panelhouse.connections import Connection, HeldHereError, connect_keeping_locks, interruptible, set_for_values
from panelhouse.copies import state_of, temporary_copy
from panelhouse.drafts import discard_drafts
from panelhouse.errors import WarehouseError
from panelhouse.schema.creation import create_file
from panelhouse.schema.format import FORMAT_VERSION
from panelhouse.schema.migration import is_current, migrate, refresh_views
from panelhouse.terminal import Terminal

DEFAULT_PATH = "panelhouse.duckdb"

# DuckDB refuses to open a file for reading and for writing at once in one process, so threads take turns.
_turns: dict[Path, threading.RLock] = {}
_LOCKED = re.compile(r"Could not set lock|already open in|used by another process")
_HOLDER = re.compile(r"(?:held|open) in\s+(.+?\(PID \d+\))", re.DOTALL)
_OTHER_KIND = re.compile(r"not a valid DuckDB|in-memory database|Extension |Is a directory")
_SCHEMAS = ("ph_raw", "ph_history", "ph_staging", "ph_attributes")
_NO_BAR = "set enable_progress_bar = false"


class Store:
    """A warehouse file. It is open only inside `reading` and `writing`."""

    def __init__(self, path: str | os.PathLike[str] | None = None, *, quiet: bool = False) -> None:
        """Name the file, which the first load creates. `quiet` silences progress and waiting messages."""
        self.path = Path(path or os.environ.get("PANELHOUSE_DB") or DEFAULT_PATH).expanduser().resolve()
        self.terminal = Terminal(quiet=quiet)
        self._accepted: object = None

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read-only transaction, which other processes' readers can share."""
        with self._turn(), self._damage_named(), interruptible(self._open_for_reading()) as connection:
            connection.execute("begin transaction read only")
            yield connection

    @contextmanager
    def writing(self, *, create: bool = False) -> Iterator[Connection]:
        """One transaction: committed if the block ends normally, and otherwise without a trace."""
        with self.holding(create=create) as connection, self.transaction(connection):
            yield connection

    @contextmanager
    def writing_values(self, *, create: bool = False) -> Iterator[Connection]:
        """A transaction that stores many values."""
        with self.holding(create=create) as held, set_for_values(held), interruptible(held.cursor()) as connection:
            connection.execute(_NO_BAR)
            with self.transaction(connection):
                yield connection

    @contextmanager
    def transaction(self, connection: Connection) -> Iterator[None]:
        """Every write goes through here. After an error, closing the connection rolls it back."""
        connection.begin()
        yield
        connection.commit()

    @contextmanager
    def holding(self, *, create: bool = False) -> Iterator[Connection]:
        """The write lock, with no transaction begun."""
        with self._turn():
            try:
                if create and not self.path.exists():
                    create_file(self.path)
                with self._damage_named(), interruptible(self.open_for_writing()) as connection:
                    if create:
                        discard_drafts(self.path)
                    yield connection
            except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
                raise WarehouseError(
                    f"Could not write {self.path}: {error}. Free some disk space or check the folder's "
                    "permissions, then run the command again."
                ) from error

    @contextmanager
    def _damage_named(self) -> Iterator[None]:
        """DuckDB checks a block only when it first reads it, and has no exception of its own for one that fails."""
        try:
            yield
        except (duckdb.Error, WarehouseError, OSError) as error:
            if "Corrupt database file" not in str(error) or "restore it" in str(error):
                raise
            raise WarehouseError(
                f"{self.path} is damaged ({error}). Load its files into a new warehouse, or restore it from a copy."
            ) from error

    def open_for_writing(self) -> Connection:
        """A writable connection, which the caller closes."""
        with self._turn():
            is_old = self._needs_upgrade()
            self._require_permission()
            if is_old:
                self._upgrade()
            return self._writable()

    def open_as_allowed(self) -> Connection:
        """A connection that is writable if the file is, which the caller closes."""
        with self._turn():
            return self.open_for_writing() if self._may_write() else self._open_for_reading()

    def for_queries(self) -> "Store":
        """What `reading` reads: this store, or its temporary copy if the file needs an upgrade and is read-only."""
        if self._may_write() and self._accepted == state_of(self.path):
            return self
        with self._turn(), self._checked() as connection:
            is_writable = self._may_write() and not self._is_read_only_here(connection)
            if is_writable or is_current(connection):
                return self
            copy = Store(temporary_copy(self.path), quiet=self.terminal.quiet)
        if copy.path not in _turns:
            self.terminal.say(f"{self.path} is read-only and needs an upgrade, so queries use a temporary copy.")
            _turns[copy.path] = _turns[self.path]
        return copy

    def require_writable(self, connection: Connection) -> None:
        """Refuse long work whose results could not be stored. `connection` comes from `reading`."""
        self._require_permission()
        if self._is_read_only_here(connection):
            raise HeldHereError(self.path)

    def _is_read_only_here(self, connection: Connection) -> bool:
        mode = connection.execute("select current_setting('access_mode')").fetchall()
        return mode == [("read_only",)] and self._is_joined

    def _open_for_reading(self) -> Connection:
        connection = self._checked()
        if is_current(connection):
            self._accepted = state_of(self.path)
            return connection
        connection.close()
        store = self.for_queries()
        if store is not self:
            return store._open_for_reading()
        self._upgrade()
        return self._checked()

    def _needs_upgrade(self) -> bool:
        """Opening takes longer than most queries, so a file that is as it was last read gets no second look."""
        if self._accepted == state_of(self.path):
            return False
        with self._checked() as connection:
            return not is_current(connection)

    def _writable(self) -> Connection:
        try:
            return self._connect(read_only=False)
        except (duckdb.ConnectionException, duckdb.ResourceInUseException) as error:
            raise HeldHereError(self.path) from error

    def _upgrade(self) -> None:
        try:
            with interruptible(self._writable()) as connection:
                self._require_format(connection)
                if is_current(connection):  # by the process that we waited for
                    return
                connection.begin()
                renamed = migrate(connection)
                connection.commit()
                refresh_views(connection)
        except duckdb.Error as error:
            raise WarehouseError(
                f"Could not upgrade {self.path} to format {FORMAT_VERSION}: {error}. Nothing is lost. "
                "Free some disk space or remove what that message names, then run the command again."
            ) from error
        self.terminal.say(f"Upgraded {self.path} to format {FORMAT_VERSION}.")
        self.tell_of_renaming(renamed)

    def tell_of_renaming(self, renamed: dict[str, str]) -> None:
        for name, new_name in renamed.items():
            self.terminal.say(f"panelhouse now uses the name '{name}', so your table or view is now '{new_name}'.")

    def _may_write(self) -> bool:
        """Each commit goes through a log beside the file, so the folder counts too."""
        return os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)

    def _require_permission(self) -> None:
        if not self._may_write():
            raise WarehouseError(f"{self.path} or its folder is read-only. Work on a copy, or allow writing to it.")

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """This thread's turn at the file."""
        if os.fsencode(self.path) != str(self.path).encode(errors="replace"):
            raise WarehouseError(f"DuckDB cannot open {str(self.path)!a}, which is not named in UTF-8. Rename it.")
        if self.path.name.lstrip(".").partition(".")[0].lower() in _SCHEMAS:
            raise WarehouseError(f"DuckDB would take {self.path} for the schema of that name. Rename the file.")
        with _turns.setdefault(self.path, threading.RLock()):
            try:
                yield
            except duckdb.InvalidInputException as error:
                if "surrogate" in str(error):  # as Python reads an argument that is not in the terminal's encoding
                    raise WarehouseError("An argument is not valid text. Set the terminal to UTF-8.") from error
                raise

    def _checked(self) -> Connection:
        """A connection to a file of a format that we know. It is read-only, so a refused file stays untouched."""
        if not self.path.exists():
            raise WarehouseError(
                f"There is no warehouse at {self.path}. Create one with 'panelhouse load' or "
                "'panelhouse demo', or name another with --db."
            )
        try:
            with ExitStack() as unless_accepted:
                connection = unless_accepted.enter_context(self._join_or_open())
                self._require_format(connection)
                unless_accepted.pop_all()
                return connection
        except (duckdb.ConnectionException, duckdb.ResourceInUseException) as error:
            raise HeldHereError(self.path) from error
        except duckdb.Error as error:
            if isinstance(error, duckdb.CatalogException | duckdb.BinderException) or _OTHER_KIND.search(str(error)):
                raise WarehouseError(f"{self.path} is not a panelhouse warehouse. Give another --db.") from error
            raise WarehouseError(
                f"Cannot open {self.path}: {error}. Check its permissions, or restore it from a copy."
            ) from error

    def _require_format(self, connection: Connection) -> None:
        [(version,)] = connection.execute("select max(version) from ph_raw.warehouse_format").fetchall()
        if version not in range(1, FORMAT_VERSION + 1):
            raise WarehouseError(
                f"{self.path} has format {version}; this release reads formats up to {FORMAT_VERSION}. "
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
                connection = connect_keeping_locks(self.path, read_only, config)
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
                connection.execute(f"set autoinstall_known_extensions = false; {_NO_BAR}")
                return connection
