"""Where a study file's queries run: they can reach nothing but copies of stored tables."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from panelhouse.errors import WarehouseError
from panelhouse.rows import column
from panelhouse.store import Connection

QUERY_SECONDS = 60
_MOST_ROWS = 100_000

_SEALED = {
    "enable_progress_bar": False,
    "temp_directory": "",
    "memory_limit": "2GB",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "enable_external_access": False,
    "lock_configuration": True,
}


class Sandbox:
    """An empty database in memory, without access to files, the network, extensions or Python's variables."""

    def __init__(self) -> None:
        self._sealed = duckdb.connect()
        for setting, value in _SEALED.items():
            self._sealed.execute(f"set {setting} = {value!r}")
        self._copied: set[str] = set()

    def close(self) -> None:
        self._sealed.close()

    def require_select(self, query: str) -> None:
        with _refusals():
            kinds = [statement.type.name for statement in self._sealed.extract_statements(query)]
        if kinds != ["SELECT"]:
            raise WarehouseError("The key 'query' takes a single SELECT.")

    def rows(self, warehouse: Connection, query: str) -> list[tuple[Any, ...]]:
        """The warehouse never sees the query. It hands over each table once, when a query first names it."""
        tables = column(warehouse, "select table_name from information_schema.tables where table_schema = 'main'")
        named = set(tables).intersection(re.findall(r"\w+", query.lower()))
        timer = threading.Timer(QUERY_SECONDS, self._sealed.interrupt)
        with _refusals():
            for table in named - self._copied:
                self._sealed.register(table, warehouse.table(table).to_arrow_table())
                self._copied.add(table)
            timer.start()
            try:
                return self._sealed.execute(query).fetchmany(_MOST_ROWS)
            finally:
                timer.cancel()


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException:
        raise WarehouseError(f"The 'query' took over {QUERY_SECONDS} seconds. Make it simpler.") from None
    except duckdb.PermissionException:
        raise WarehouseError("The 'query' may read the warehouse's tables only, not files or addresses.") from None
    except duckdb.Error as error:
        raise WarehouseError(f"The 'query' failed: {error}") from None
