"""Tables whose columns are already typed: Parquet files and pandas DataFrames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from numpy.typing import NDArray

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.cells import EMPTY, NUMBER, classify
from panelhouse.loaders.tables.grid import Cells, Grid, check_extent, whole
from panelhouse.loaders.tables.workbook import cell_text

if TYPE_CHECKING:
    from pandas import DataFrame

PARQUET_MAGIC = b"PAR1"

# A column of numbers, or the text of a column of anything else.
Column = NDArray[np.number] | list[str]


def read_parquet(content: bytes, name: str) -> Grid:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        height, width = file.metadata.num_rows, file.metadata.num_columns
        check_extent(name, height, width)
        limits.check_size(name, 8 * height * width, 4 * limits.MAX_HELD_BYTES, "the unpacked size")
        table = file.read()
        # pandas stores its index after the columns.
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        names = table.column_names
        order = sorted(range(len(names)), key=lambda position: names[position] not in index)
        headers = ["" if names[at].startswith("__index_level_") else names[at] for at in order]
        columns = [_arrow_column(table.column(at)) for at in order]
    except LoadError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise LoadError(f"{name} is cut off or damaged ({str(error)[:120]}). Write it again.") from None
    return _grid(name, headers, columns)


def read_arrow(table: pa.Table, name: str) -> Grid:
    return _grid(name, table.column_names, [_arrow_column(column) for column in table.columns])


def read_frame(frame: "DataFrame", name: str) -> Grid:
    """The index is the first column, unless it only counts rows."""
    if frame.columns.nlevels > 1:
        raise LoadError(f"{name} has several levels of column names. Give each column one name.")
    check_extent(name, *frame.shape)
    headers: list[str] = []
    columns: list[Column] = []
    if any(frame.index.names) or frame.index.dtype.kind not in "iu" or _has_no_text(frame):
        for level, header in enumerate(frame.index.names):
            headers.append(cell_text(header))
            columns.append(list(map(cell_text, frame.index.get_level_values(level))))
    is_number = np.array([dtype.kind in "fiu" for dtype in frame.dtypes], bool)
    numbers = iter(frame.iloc[:, is_number].to_numpy(np.float64, na_value=np.nan).T)
    for position, header in enumerate(frame.columns):
        headers.append(cell_text(header))
        if is_number[position]:
            columns.append(next(numbers))
        else:
            cells = frame.iloc[:, position].astype(object)
            columns.append(list(map(cell_text, cells.where(cells.notna(), ""))))
    return _grid(name, headers, columns)


def _has_no_text(frame: "DataFrame") -> bool:
    """Then a numeric index that is not 0, 1, 2 is all that the rows have for names."""
    is_count = np.array_equal(frame.index, np.arange(len(frame)))
    return not is_count and all(dtype.kind in "fiu" for dtype in frame.dtypes)


def _arrow_column(column: pa.ChunkedArray) -> Column:
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return column.to_numpy()
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        # A long table repeats each text many times, and its cells can share one object.
        coded = column.fill_null("").combine_chunks().dictionary_encode()
        return list(np.array(coded.dictionary.to_pylist(), object)[coded.indices.to_numpy()])
    return list(map(cell_text, column.to_pylist()))


def _grid(name: str, headers: list[str], columns: Sequence[Column]) -> Grid:
    height = 1 + (len(columns[0]) if columns else 0)
    kinds, numbers = np.empty((len(columns), height), np.uint8), np.empty((len(columns), height))
    kinds[:, 0], numbers[:, 0] = classify(pa.array(headers, pa.string()))
    is_typed = np.array([not isinstance(column, list) for column in columns], bool)
    for position, column in enumerate(columns):
        if is_typed[position]:
            numbers[position, 1:] = column
        else:
            kinds[position, 1:], numbers[position, 1:] = classify(pa.array(column, pa.string()))
    kinds[is_typed, 1:] = np.where(np.isfinite(numbers[:, 1:])[is_typed], np.uint8(NUMBER), np.uint8(EMPTY))

    def text(row: int, column: int) -> str:
        if not row:
            return headers[column]
        cell = str(columns[column][row - 1]) if kinds[column, row] else ""
        return cell.removesuffix(".0") if is_typed[column] else cell

    def texts(rows: list[int], chosen: list[int]) -> list[str]:
        if len(chosen) == 1 and isinstance(cells := columns[chosen[0]], list):
            return [cells[row - 1] if row else headers[chosen[0]] for row in rows]
        return [text(row, column) for row in rows for column in chosen]

    return whole(Cells(name, kinds.T, numbers.T, texts, range(1, height + 1), np.full(height, len(columns))))
