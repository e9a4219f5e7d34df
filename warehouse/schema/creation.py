"""A new, empty warehouse file."""

import os
import re
from importlib.metadata import version
from pathlib import Path

import duckdb

from panelhouse.drafts import drafting
from panelhouse.errors import WarehouseError
from panelhouse.schema.declaration import TABLES, Table
from panelhouse.schema.views import views
from panelhouse.store import FORMAT_VERSION, Connection


def create_file(path: Path) -> None:
    """Build the file aside and move it into place, so that `path` is never a half-made warehouse."""
    log = Path(f"{path}.wal")
    if log.exists() and not path.exists():  # DuckDB would replay it into the new file
        raise WarehouseError(
            f"{log} has the last changes to a warehouse that was moved or deleted. Move it along, or delete it too."
        )
    try:
        with drafting(path) as folder:
            _write_empty(folder / "new.duckdb")
            _move_unless_taken(folder / "new.duckdb", path)
    except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        if not path.exists():  # or else another process was quicker, and has discarded this draft
            raise WarehouseError(
                f"Cannot create {path}: {getattr(error, 'strerror', error)}. "
                "Check the folder and the free disk space, or give another --db."
            ) from error


def _write_empty(draft: Path) -> None:
    # DuckDB's own newest storage cannot be opened by 1.x clients such as R's.
    with duckdb.connect(draft, config={"storage_compatibility_version": "v1.2.0"}) as connection:
        connection.begin()
        create_schema(connection)
        connection.execute("insert into ph_raw.warehouse_format values (?, ?)", [FORMAT_VERSION, version("panelhouse")])
        connection.commit()
        connection.execute("checkpoint")


def _move_unless_taken(draft: Path, path: Path) -> None:
    """A rename would replace what another process has just loaded. A link cannot, but not every disk has links."""
    try:
        os.link(draft, path)
    except OSError:
        if not path.exists():
            draft.rename(path)


def create_schema(connection: Connection) -> None:
    _create_tables(connection)
    _create_views(connection)


def _create_tables(connection: Connection) -> None:
    for table in TABLES.values():
        connection.execute(f"create schema if not exists {table.schema}")
        columns = ", ".join(f'"{name}" {column.type.sql}' for name, column in table.columns.items())
        connection.execute(f"create table {table.qualified_name} ({columns})")
        _describe(connection, "table", table.qualified_name, table.description, _descriptions(table))


def _descriptions(table: Table) -> dict[str, str]:
    return {name: column.description for name, column in table.columns.items()}


def _create_views(connection: Connection) -> None:
    described = {name: _descriptions(table) for name, table in TABLES.items()}
    for view in views():
        connection.execute(f"create view {view.name} as {view.query}")
        known: dict[str, str] = {}
        for relation in reversed(re.findall(r"(?:from|join) ([\w.]+)", view.query)):
            known |= described.get(relation, {})
        known |= view.columns
        described[view.name] = {column: known[column] for column in connection.sql(f"from {view.name}").columns}
        _describe(connection, "view", view.name, view.summary, described[view.name])


def _describe(connection: Connection, kind: str, name: str, summary: str, columns: dict[str, str]) -> None:
    statements = [f"comment on {kind} {name} is {duckdb.ConstantExpression(summary)}"]
    for column, text in columns.items():
        statements.append(f'comment on column {name}."{column}" is {duckdb.ConstantExpression(text)}')
    connection.execute(";".join(statements))
