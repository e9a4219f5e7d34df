"""Users' own SQL, and its results as text or files."""

import csv
import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TextIO

import duckdb

from panelhouse.display import Table, printable
from panelhouse.drafts import drafting
from panelhouse.errors import WarehouseError, one_of
from panelhouse.loaders.locks import is_database
from panelhouse.marts.builds import reading_marts, update_marts
from panelhouse.marts.shipped import model_files
from panelhouse.options.shared import as_path
from panelhouse.store import Connection, Store

if TYPE_CHECKING:
    import pandas as pd

FORMATS = ("table", "csv", "json", "parquet")
MAX_TABLE_ROWS = 1000

# A PIVOT is a MULTI: it first makes a temporary type of its column names.
_READS = {"SELECT", "MULTI", "EXPLAIN", "COPY", "PRAGMA", "CALL", "SET", "VARIABLE_SET"}
_LITERAL = re.compile(r"'((?:[^']|'')*)'")
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?![\d.,]*$)|[\t\r]")


def sql(store: Store, query: str, parameters: Sequence[Any] = (), *, write: bool = False) -> "pd.DataFrame":
    """Run a query, after building any mart that it needs.

    Parameters
    ----------
    query
        DuckDB SQL.
    parameters
        A value for each `?` in the query.
    write
        Let the query change the warehouse.

    Returns
    -------
    pandas.DataFrame
        Its rows.

    Examples
    --------
    >>> warehouse.sql("from metrics where panel = ?", ["plasma3"])
    """
    with _connected(store, query, write, parameters) as connection:
        return connection.execute(query, parameters).df()


def sql_to(
    store: Store,
    query: str,
    destination: str | os.PathLike[str] | TextIO,
    *,
    format: str | None = None,
    write: bool = False,
) -> None:
    """Write a query's rows to a file or a stream.

    Parameters
    ----------
    query
        DuckDB SQL.
    destination
        A path, or a text stream.
    format
        table, csv, json or parquet. By default a file's ending decides, and a stream gets a table.
    write
        Let the query change the warehouse.

    Returns
    -------
    None
        A file appears only once it is whole.

    Examples
    --------
    >>> warehouse.sql_to("from metrics", "metrics.parquet")
    """
    if not isinstance(destination, str | os.PathLike):
        format = one_of("format", format or "table", FORMATS)
        if format == "parquet" and destination.isatty():
            raise WarehouseError("Parquet cannot be shown in a terminal. Give --output FILE.")
        with _connected(store, query, write) as connection:
            write_rows(connection, query, destination, format)
        return
    with rows_file(store, as_path(destination)) as (file, by_ending):
        sql_to(store, query, file, format=format or by_ending, write=write)


def in_memory() -> Connection:
    """An empty database, which draws no progress bar among a command's output."""
    return duckdb.connect().execute("set enable_progress_bar = false")


def write_rows(connection: Connection, query: str, stream: TextIO, format: str) -> None:
    if format == "parquet":
        _write_parquet(connection, query, stream)
    else:
        _TEXT_WRITERS[format](connection.execute(query), stream)


@contextmanager
def rows_file(store: Store, path: Path) -> Iterator[tuple[TextIO, str]]:
    """A stream that becomes `path` once it is whole, and the format that its ending asks for."""
    ending = path.suffix.lower().removeprefix(".")
    with replacing(store, path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file, ending if ending in FORMATS else "csv"


@contextmanager
def replacing(store: Store, path: Path) -> Iterator[Path]:
    """A draft that takes the place of `path` once it is whole."""
    if path.resolve() in (store.path, Path(f"{store.path}.wal")):
        raise WarehouseError(f"{path} is the warehouse itself. Give another --output.")
    if is_database(path):
        raise WarehouseError(f"{path} is a DuckDB database, and would be overwritten. Give another --output.")
    try:
        with drafting(path) as folder:
            draft = folder / path.name
            yield draft
            draft.replace(path)
    except OSError as error:
        raise WarehouseError(f"Cannot write {path}: {error.strerror}. Give another --output.") from error


@contextmanager
def _connected(store: Store, query: str, write: bool, parameters: Sequence[Any] = ()) -> Iterator[Connection]:
    """The connection that suits the query."""
    if re.search("[\0\ud800-\udfff]", query):  # DuckDB would stop reading at a NUL
        raise WarehouseError("The query has a NUL or bytes that are not text. Set the terminal to UTF-8, or use chr().")
    _refuse_own_file(store, query, parameters)
    try:
        kinds = {statement.type.name for statement in duckdb.extract_statements(query)}
        if not kinds:
            raise WarehouseError("The query is empty.")
        if kinds - _READS and not write:
            raise WarehouseError("This statement would change the warehouse. Give --write if you mean that.")
        needs_marts = not set(model_files()).isdisjoint(re.findall(r"\w+", query.lower()))
        if write and needs_marts:
            update_marts(store)
        if write:
            opened = store.writing()
        elif needs_marts:
            opened = reading_marts(store)
        else:
            opened = store.reading()
        with opened as connection:
            yield connection
    except duckdb.Error as error:
        raise WarehouseError(str(error)) from error


def _refuse_own_file(store: Store, query: str, parameters: Sequence[Any]) -> None:
    """Reading the warehouse as a data file would drop this process's lock on it, and `COPY` would overwrite it."""
    literals = [text.replace("''", "'") for text in _LITERAL.findall(query)]
    for text in [*literals, *parameters]:
        if isinstance(text, str | os.PathLike) and _is_same_file(text, store.path):
            raise WarehouseError(f"The query names {text}, which is the warehouse itself. Name its tables instead.")


def _is_same_file(text: str | os.PathLike[str], path: Path) -> bool:
    try:
        return as_path(text).samefile(path)
    except (OSError, ValueError):  # most texts are no path
        return False


def _rows(result: Connection) -> Iterator[tuple[Any, ...]]:
    while rows := result.fetchmany(10_000):
        yield from rows


def _header(result: Connection) -> list[str]:
    return [column[0] for column in result.description]


def _write_table(result: Connection, stream: TextIO) -> None:
    rows = result.fetchmany(MAX_TABLE_ROWS + 1)
    print(Table(_header(result), rows[:MAX_TABLE_ROWS]), file=stream)
    if len(rows) > MAX_TABLE_ROWS:
        print(f"These are the first {MAX_TABLE_ROWS:,} rows. --format csv gives all.", file=stream)


def _write_csv(result: Connection, stream: TextIO) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def as_text(row: Sequence[Any]) -> list[Any]:
        cells = [f"'{cell}" if type(cell) is str and _FORMULA.match(cell) else cell for cell in row]
        return [printable(cell) if type(cell) is str else cell for cell in cells] if is_terminal else cells

    is_terminal = stream.isatty()
    # Some Python releases quote a carriage return only if it is part of the line ending.
    writer = csv.writer(SimpleNamespace(write=lambda line: stream.write(line.removesuffix("\r\n") + "\n")))
    writer.writerow(as_text(_header(result)))
    writer.writerows(map(as_text, _rows(result)))


def _write_json(result: Connection, stream: TextIO) -> None:
    header = _header(result)
    stream.write("[")
    separator = ""
    for row in _rows(result):
        record = _plain(dict(zip(header, row, strict=True)))
        stream.write(separator + json.dumps(record, default=str))
        separator = ",\n"
    stream.write("]\n")


def _plain(value: Any) -> Any:
    """JSON has neither NaN nor decimals."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value


def _write_parquet(connection: Connection, query: str, stream: TextIO) -> None:
    import pyarrow.parquet

    result = connection.sql(query)
    if result is None:
        raise WarehouseError("This statement returns no rows to write as Parquet.")
    reader = result.to_arrow_reader()
    with pyarrow.parquet.ParquetWriter(stream.buffer, reader.schema) as writer:
        for batch in reader:
            writer.write(batch)


_TEXT_WRITERS = {"table": _write_table, "csv": _write_csv, "json": _write_json}
