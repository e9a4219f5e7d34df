"""Opening a table, whose format is recognised by its content."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import ZIP_MAGIC, read_bytes, read_chunks, read_head, source_of
from panelhouse.loaders.records import Source
from panelhouse.loaders.tables.body import table_body
from panelhouse.loaders.tables.delimited import read_delimited
from panelhouse.loaders.tables.frames import is_parquet, read_frame, read_parquet
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.workbook import XLS_MAGIC, read_workbook

if TYPE_CHECKING:
    from pandas import DataFrame

TableSource: TypeAlias = "str | Path | DataFrame | Opened"

_OTHER_FORMATS = {
    (b"!Series_", b"^SERIES", b"^DATABASE", b"^DATASET"): "is a GEO file. Load it with `load geo`.",
    (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"): "is a web page or XML. Save the table itself as CSV.",
    (b"{", b"[{", b"[\n", b"[\r"): "is JSON, not a table. Export it as CSV or TSV.",
    (b"%PDF",): "is a PDF. Save the table itself as CSV.",
}


@dataclass(frozen=True)
class Opened:
    """A table's cells, where they came from, and what the user should know about how they were read."""

    grid: Grid
    source: Source
    notes: tuple[str, ...] = ()
    other_sheets: tuple[str, ...] = ()


def open_table(source: TableSource, *, sheet: str | None = None, location: str | None = None) -> Opened:
    """The table in a file or DataFrame, from its header row down."""
    if isinstance(source, Opened):
        return source
    opened = open_cells(source, sheet=sheet, location=location)
    grid, notes = table_body(opened.grid)
    return replace(opened, grid=grid, notes=(*opened.notes, *notes))


def open_cells(source: TableSource, *, sheet: str | None = None, location: str | None = None) -> Opened:
    """Every cell of a file or DataFrame. `location` is the address of a file that was downloaded."""
    if not isinstance(source, str | os.PathLike):
        return _open_frame(source)
    path = Path(source)
    # The checksum is taken on another core.
    with ThreadPoolExecutor(1) as thread:
        start, name = read_head(path), location or str(path)
        limits.check_size(name, path.stat().st_size, limits.MAX_TABLE_BYTES, "the unpacked size")
        origin = thread.submit(source_of, path, location=location)
        if start.startswith((ZIP_MAGIC, XLS_MAGIC)):
            grid, notes, other_sheets = read_workbook(read_bytes(path), name, sheet)
            return Opened(grid, origin.result(), tuple(notes), other_sheets)
        if sheet is not None:
            raise LoadError(f"{name} is not a workbook, so it has no sheet '{sheet}'. Leave out --sheet.")
        for starts, problem in _OTHER_FORMATS.items():
            if start.startswith(starts):
                raise LoadError(f"{name} {problem}")
        grid = read_parquet(path, name) if is_parquet(start) else read_delimited(lambda: read_chunks(path), name)
        return Opened(grid, origin.result())


def _open_frame(frame: "DataFrame") -> Opened:
    from pandas import DataFrame

    if not isinstance(frame, DataFrame):
        raise LoadError(f"A table is a path, a DataFrame or an AnnData, not a {type(frame).__name__}.")
    grid = read_frame(frame, "The DataFrame")
    digest = hashlib.sha256(grid.numbers.tobytes("F"))
    digest.update(ascii([grid.row(0), frame.select_dtypes(exclude="number").to_csv()]).encode())
    return Opened(grid, Source("DataFrame", digest.hexdigest()))
