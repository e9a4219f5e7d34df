"""Tables whose columns are already typed: Parquet files and pandas DataFrames."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from numpy.typing import NDArray

from panelhouse.loaders import limits
from panelhouse.loaders.arrays import numbers_of
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import is_packed, read_bytes
from panelhouse.loaders.spans import Spans
from panelhouse.loaders.tables.cells import NUMBER, classify
from panelhouse.loaders.tables.grid import Cells, Grid, check_extent, whole
from panelhouse.loaders.tables.workbook import cell_text

if TYPE_CHECKING:
    from pandas import DataFrame

_PARQUET_MAGIC = b"PAR1"
_CELLS_AT_ONCE, _MOST_COLUMNS_AT_ONCE = 1 << 21, 4000
# Parquet's readers expect a footer far smaller than that of a table with a column for each of 450,000 features.
_MOST_IN_FOOTER = 2**31 - 1
_EXACT_AS_FLOAT = 2**53

# A column of numbers, or the text of a column of anything else.
FrameColumn = NDArray[np.number] | list[str]


def is_parquet(start: bytes) -> bool:
    return start.startswith(_PARQUET_MAGIC) and b"\x00" in start[:4096]


def read_parquet(path: Path, name: str) -> Grid:
    try:
        with pa.BufferReader(read_bytes(path)) if is_packed(path) else pa.OSFile(str(path)) as content:
            file = pyarrow.parquet.ParquetFile(
                content, thrift_string_size_limit=_MOST_IN_FOOTER, thrift_container_size_limit=_MOST_IN_FOOTER
            )
            height, width = file.metadata.num_rows, file.metadata.num_columns
            check_extent(name, height, width)
            limits.check_size(name, 8 * height * width, 4 * limits.MAX_HELD_BYTES, "the unpacked size")
            names = _index_first(file.schema_arrow)
            headers = ["" if column.startswith("__index_level_") else column for column in names]
            return _grid(name, headers, _parquet_columns(file, names))
    except LoadError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, LookupError) as error:
        raise LoadError(f"{name} is cut off or damaged ({str(error)[:120]}). Write it again.") from None


def _index_first(schema: pa.Schema) -> list[str]:
    """The names of the columns. pandas stores its index after the others."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    return sorted(schema.names, key=lambda name: name not in index)


def _parquet_columns(file: pyarrow.parquet.ParquetFile, names: list[str]) -> Iterator[FrameColumn]:
    """A few at a time, so that the table is not held twice. A name that repeats is read with all its columns."""
    step = 1 + min(_MOST_COLUMNS_AT_ONCE, _CELLS_AT_ONCE // (1 + file.metadata.num_rows))
    seen: Counter[str] = Counter()
    for start in range(0, len(names), step):
        table = file.read(list(dict.fromkeys(names[start : start + step])))
        schema = table.schema
        for name in names[start : start + step]:
            yield _arrow_column(table.column(sorted(schema.get_all_field_indices(name))[seen[name]]))
            seen[name] += 1


def read_arrow(table: pa.Table, name: str) -> Grid:
    return _grid(name, table.column_names, map(_arrow_column, table.columns))


def read_frame(frame: "DataFrame", name: str) -> Grid:
    """The index is the first column, unless it only counts rows."""
    if frame.columns.nlevels > 1:
        raise LoadError(f"{name} has several levels of column names. Give each column one name.")
    check_extent(name, *frame.shape)
    headers: list[str] = []
    columns: list[FrameColumn] = []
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


def _arrow_column(chunks: pa.ChunkedArray) -> FrameColumn:
    if pa.types.is_floating(chunks.type) or pa.types.is_integer(chunks.type):
        return numbers_of(chunks.combine_chunks())
    if pa.types.is_string(chunks.type) or pa.types.is_large_string(chunks.type):
        # A long table repeats each text many times, and its cells can share one object.
        coded = chunks.combine_chunks().dictionary_encode(null_encoding="encode")
        texts = np.array([text or "" for text in coded.dictionary.to_pylist()], object)
        return list(texts[numbers_of(coded.indices)])
    return list(map(cell_text, chunks.to_pylist()))


def _grid(name: str, headers: list[str], columns: Iterable[FrameColumn]) -> Grid:
    """A typed column is kept only as numbers, from which its text is written again in its own type."""
    columns = iter(columns)
    first = next(columns, [])
    height, width = 1 + len(first), len(headers)
    kinds, numbers = np.empty((width, height), np.uint8), np.empty((width, height))
    kinds[:, 0], numbers[:, 0] = classify(Spans.of(headers))
    kept: dict[int, FrameColumn] = {}
    types: dict[int, type[np.number]] = {}
    for position, column in zip(range(width), chain([first], columns), strict=False):
        if isinstance(column, list):
            kinds[position, 1:], numbers[position, 1:] = classify(Spans.of(column))
            kept[position] = column
            continue
        numbers[position, 1:], types[position] = column, column.dtype.type
        kinds[position, 1:] = np.isfinite(column) * np.uint8(NUMBER)
        if column.dtype.kind != "f" and (np.abs(numbers[position, 1:]) >= _EXACT_AS_FLOAT).any():
            kept[position] = column

    def text(row: int, column: int) -> str:
        if not row:
            return headers[column]
        if not kinds[column, row]:
            return ""
        cell = str(kept[column][row - 1] if column in kept else types[column](numbers[column, row]))
        return cell.removesuffix(".0") if column in types else cell

    def texts(rows: NDArray[np.intp], chosen: NDArray[np.intp]) -> list[str]:
        positions = chosen.tolist()
        if len(positions) == 1 and isinstance(cells := kept.get(positions[0]), list):
            return [cells[row - 1] if row else headers[positions[0]] for row in rows.tolist()]
        return [text(row, column) for row in rows.tolist() for column in positions]

    return whole(Cells(name, kinds.T, numbers.T, texts, np.arange(1, height + 1), np.full(height, width)))
