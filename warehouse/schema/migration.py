"""Giving a database the declared tables, columns and views that it lacks. An empty one lacks them all."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from itertools import count

import duckdb
from duckdb import DuckDBPyConnection as Connection

from panelhouse.schema.attribute_views import quoted, sync_attribute_views
from panelhouse.schema.declaration import TABLES, DeclaredTable
from panelhouse.schema.format import FORMAT_VERSION
from panelhouse.schema.views import View, views, written_views


def is_current(connection: Connection) -> bool:
    """Whether a warehouse has all that is declared. Before format 2 it has no column that says so."""
    [stamp] = connection.execute("from ph_raw.warehouse_format limit 1").fetchall()
    return _checksum() in stamp


def migrate(connection: Connection) -> dict[str, str]:
    """Call in a transaction. Returns the user's tables and views that were in the way, with their new names."""
    present = _present_columns(connection, "table")
    for name, table in TABLES.items():
        if name in present:
            _add_columns(connection, table, present[name])
        else:
            _create_table(connection, table)
        describe(connection, "table", name, table.description, _descriptions(table))
    for name, table in TABLES.items():
        if table.earlier_rows and name not in present:
            connection.execute(f"insert into {name} by name {table.earlier_rows}")

    declared = list(views())
    _drop_our_views(connection)
    renamed = make_room(connection, [view.name for view in declared])
    _create_views(connection, declared)
    sync_attribute_views(connection)
    _stamp(connection, declared)
    return renamed


def create_for_loading(connection: Connection) -> None:
    """Just enough of a warehouse, in an empty database, to load a dataset and preview a cohort."""
    written = list(written_views())
    for name, table in TABLES.items():
        if table.schema == "ph_raw" or any(name in view.query for view in written):
            _create_table(connection, table)
    for view in written:
        connection.execute(f"create view {view.name} as {view.query}")


def refresh_views(connection: Connection) -> None:
    """DuckDB 1.2 refuses a user's `select *` view whose table has grown, until a newer DuckDB has looked at it."""
    for name, kind in _relations(connection).items():
        if kind == "view":
            with suppress(duckdb.Error):  # it was broken before
                connection.sql(f"from {_quoted(name)}")


def _checksum() -> str:
    return hashlib.sha256(repr([FORMAT_VERSION, TABLES, list(views())]).encode()).hexdigest()


def _present_columns(connection: Connection, kind: str) -> dict[str, set[str]]:
    query = f"""select schema_name || '.' || table_name, column_name from duckdb_columns()
        where database_name = current_database() and table_oid in (select {kind}_oid from duckdb_{kind}s())"""
    columns = defaultdict(set)
    for table, column in connection.execute(query).fetchall():
        columns[table].add(column)
    return columns


def _create_table(connection: Connection, table: DeclaredTable) -> None:
    connection.execute(f"create schema if not exists {table.schema}")
    columns = ", ".join(f'"{name}" {column.type.sql}' for name, column in table.columns.items())
    connection.execute(f"create table {table.qualified_name} ({columns})")


def _add_columns(connection: Connection, table: DeclaredTable, present: set[str]) -> None:
    """A default fills the rows that are there. It is then dropped, so that later rows are as in a new file."""
    for name, column in table.columns.items():
        if name not in present:
            value = duckdb.ConstantExpression(column.earlier.value if column.earlier else None)
            alter = f"alter table {table.qualified_name}"
            connection.execute(f'{alter} add column "{name}" {column.type.sql} default {value}')
            connection.execute(f'{alter} alter column "{name}" drop default')


def _relations(connection: Connection) -> dict[str, str]:
    """Whether each qualified name is a table or a view. DuckDB's names ignore letter case."""
    query = """select lower(table_schema || '.' || table_name), if(table_type = 'VIEW', 'view', 'table')
        from information_schema.tables where table_catalog = current_database()"""
    return dict(connection.execute(query).fetchall())


def _qualified(name: str) -> str:
    return name if "." in name else f"main.{name}"


def _quoted(qualified_name: str) -> str:
    return ".".join(map(quoted, qualified_name.split(".", 1)))


def _drop_our_views(connection: Connection) -> None:
    [(ours,)] = connection.execute("select flatten(list(views)) from ph_raw.warehouse_format").fetchall()
    for name, kind in _relations(connection).items():
        if kind == "view" and name in map(_qualified, ours or []):
            connection.execute(f"drop view {_quoted(name)}")


def make_room(connection: Connection, names: Iterable[str]) -> dict[str, str]:
    """Rename the tables and views with these names, which are the user's. Returns their new names."""
    relations, renamed = _relations(connection), {}
    for name in names:
        if kind := relations.get(_qualified(name)):
            candidates = (f"{name}_own_{number}" for number in count(1))
            renamed[name] = next(free for free in candidates if _qualified(free) not in relations)
            connection.execute(f"alter {kind} {name} rename to {renamed[name].split('.')[-1]}")
    return renamed


def _create_views(connection: Connection, declared: list[View]) -> None:
    described = {name: _descriptions(table) for name, table in TABLES.items()}
    for view in declared:
        connection.execute(f"create view {view.name} as {view.query}")
    present = _present_columns(connection, "view")
    for view in declared:
        known: dict[str, str] = {}
        for relation in reversed(re.findall(r"(?:from|join) ([\w.]+)", view.query)):
            known |= described.get(relation, {})
        known |= view.columns
        columns = present[_qualified(view.name)]
        described[view.name] = {column: known[column] for column in columns if column in known}
        describe(connection, "view", view.name, view.summary, described[view.name])


def _descriptions(table: DeclaredTable) -> dict[str, str]:
    return {name: column.description for name, column in table.columns.items()}


def describe(connection: Connection, kind: str, name: str, summary: str, columns: dict[str, str]) -> None:
    statements = [f"comment on {kind} {name} is {duckdb.ConstantExpression(summary)}"]
    for column, text in columns.items():
        statements.append(f'comment on column {name}."{column}" is {duckdb.ConstantExpression(text)}')
    connection.execute(";".join(statements))


def _stamp(connection: Connection, declared: list[View]) -> None:
    creators = connection.execute("delete from ph_raw.warehouse_format returning created_by").fetchall()
    created_by = creators[0][0] if creators else version("panelhouse")
    connection.execute(
        "insert into ph_raw.warehouse_format (version, created_by, declarations, views) values (?, ?, ?, ?)",
        [FORMAT_VERSION, created_by, _checksum(), [view.name for view in declared]],
    )
