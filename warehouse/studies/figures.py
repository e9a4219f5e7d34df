"""Published figures, and measuring ours with a query that can reach nothing but copies of stored tables."""

import math
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import duckdb

from panelhouse.errors import WarehouseError
from panelhouse.options.declaration import Options, declared, option
from panelhouse.rows import column
from panelhouse.store import Connection
from panelhouse.studies.keys import checked

QUERY_SECONDS = 60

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


@declared
class Published(Options):
    """The keys under `[[published]]`."""

    source: str = option("Where it was published.")
    figure: str = option("What it is a figure of.")
    value: float | dict[str, float] = option("One number, or numbers by label.")
    query: str = option("Gives our number, or rows of label and number.", default="")
    note: str = option("Why ours differs.", default="")


@dataclass(frozen=True)
class Figure:
    """A row of `published_figures`."""

    source: str
    figure: str
    published: float
    measured: float | None
    note: str | None
    query: str | None


def read_published(table: Mapping[str, Any]) -> Published:
    published = Published(**checked(Published, table))
    if published.query:
        with _sandbox() as sandbox:
            if [statement.type.name for statement in sandbox.extract_statements(published.query)] != ["SELECT"]:
                raise WarehouseError("The key 'query' takes a single SELECT.")
    return published


def measure(connection: Connection, published: Published) -> list[Figure]:
    """Our value beside each published one; None where the query gives no row for it."""
    values = published.value if isinstance(published.value, dict) else {"": published.value}
    ours = _measured(connection, published) if published.query else {}
    return [
        Figure(
            published.source,
            f"{published.figure}: {label}" if label else published.figure,
            value,
            ours.get(label),
            published.note or None,
            published.query.strip() or None,
        )
        for label, value in values.items()
    ]


def _measured(connection: Connection, published: Published) -> dict[str, float | None]:
    """By label, which is empty for a single number."""
    n_labels = 1 if isinstance(published.value, dict) else 0
    ours: dict[str, float | None] = {}
    for *labels, number in _rows(connection, published.query):
        if len(labels) != n_labels or not isinstance(number, int | float | Decimal | None):
            raise WarehouseError("The 'query' must select a number; or, if 'value' is a table, a label and a number.")
        label = str(labels[0]) if labels else ""
        if label in ours:
            raise WarehouseError(f"The 'query' gives several rows for '{label or published.figure}'. Make it narrower.")
        ours[label] = float(number) if number is not None and math.isfinite(number) else None
    return ours


def _rows(connection: Connection, query: str) -> list[tuple[Any, ...]]:
    """The warehouse's own connection never sees the query: it only hands over the tables that the query names."""
    tables = column(connection, "select table_name from information_schema.tables where table_schema = 'main'")
    with _sandbox() as sandbox:
        for table in set(tables).intersection(re.findall(r"\w+", query.lower())):
            sandbox.register(table, connection.table(table).to_arrow_table())
        timer = threading.Timer(QUERY_SECONDS, sandbox.interrupt)
        timer.start()
        try:
            return sandbox.execute(query).fetchmany(100_000)
        except duckdb.InterruptException:
            raise WarehouseError(f"The 'query' took over {QUERY_SECONDS} seconds. Make it simpler.") from None
        finally:
            timer.cancel()


@contextmanager
def _sandbox() -> Iterator[Connection]:
    """An empty database in memory, without access to files, the network, extensions or Python's variables."""
    with duckdb.connect() as sandbox:
        for setting, value in _SEALED.items():
            sandbox.execute(f"set {setting} = {value!r}")
        try:
            yield sandbox
        except duckdb.PermissionException:
            raise WarehouseError("The 'query' may read the warehouse's tables only, not files or addresses.") from None
        except duckdb.Error as error:
            raise WarehouseError(f"The 'query' failed: {error}") from None
