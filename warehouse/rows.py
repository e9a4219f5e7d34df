"""Moving rows in and out of tables. Table and column names come from our code; values are always bound."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from panelhouse.store import Connection


def insert(connection: Connection, table: str, rows: Any = None, /, **constants: object) -> None:
    """Append Arrow data or a mapping of columns, with `constants` in every row; without `rows`, one row."""
    bound = ", ".join(f'${name} as "{name}"' for name in constants)
    if rows is None:
        connection.execute(f"insert into {table} by name select {bound}", constants)
        return
    if isinstance(rows, Mapping):
        import pyarrow as pa

        rows = pa.table(dict(rows))
    connection.register("incoming", rows)
    connection.execute(f"insert into {table} by name select *, {bound} from incoming", constants)
    connection.unregister("incoming")


def delete(connection: Connection, *tables: str, **where: object) -> None:
    condition = " and ".join(f"{name} = ${name}" for name in where)
    for table in tables:
        connection.execute(f"delete from {table} where {condition}", where)


def column(connection: Connection, query: str, *parameters: object) -> list[Any]:
    """The first column of a query."""
    return [row[0] for row in connection.execute(query, parameters).fetchall()]


def columns(connection: Connection, query: str, *parameters: object) -> dict[str, list[Any]]:
    """The columns of a query, by name. For thousands of rows this is far quicker than `records`."""
    return dict(connection.sql(query, params=parameters).to_arrow_table().to_pydict())


def records(connection: Connection, query: str, *parameters: object) -> list[dict[str, Any]]:
    """The rows of a query, by column name."""
    names = [description[0] for description in connection.execute(query, parameters).description]
    return [dict(zip(names, row, strict=True)) for row in connection.fetchall()]


def checksum(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
