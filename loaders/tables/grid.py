"""A rectangle of cells from any source, which remembers where in the file each one was."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.cells import classify

# Joins the cells of a row. Keeping rows whole spares a Python object for each number.
SEPARATOR = "\x1f"
_CELLS_PER_BATCH = 1 << 17
_NARROW = 8
_MAX_PADDING = 50_000_000
_INVISIBLE = re.compile("[\ufeff\u200b\u00ad\x00]")

Positions = Sequence[int] | NDArray[np.intp]


@dataclass(frozen=True)
class Cells:
    """All the cells of one file or sheet. `texts` gives those at some rows and columns, row by row.

    `lines` are the rows' numbers as the user sees them, and `lengths` their cell counts before padding.
    """

    name: str
    kinds: NDArray[np.uint8]
    numbers: NDArray[np.float64]
    texts: Callable[[list[int], list[int]], list[str]]
    lines: Sequence[int]
    lengths: NDArray[np.intp]
    delimiter: str = ""


@dataclass(frozen=True)
class Grid:
    """Some rows and columns of `cells`, perhaps transposed. Positions count within this view."""

    cells: Cells
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    is_transposed: bool = False

    @property
    def name(self) -> str:
        return self.cells.name

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def kinds(self) -> NDArray[np.uint8]:
        return self._of(self.cells.kinds)

    @property
    def numbers(self) -> NDArray[np.float64]:
        return self._of(self.cells.numbers)

    def part(self, rows: Positions | slice = slice(None), columns: Positions | slice = slice(None)) -> "Grid":
        return replace(self, rows=self.rows[rows], columns=self.columns[columns])

    def transposed(self) -> "Grid":
        return Grid(self.cells, self.columns, self.rows, not self.is_transposed)

    def text_rows(self) -> list[list[str]]:
        """The cells as text, with each run of white space as one space and none at the ends."""
        if not all(self.shape):
            return [[] for _ in self.rows]
        rows, columns = self.rows.tolist(), self.columns.tolist()
        if self.is_transposed:
            cells = _tidy(self.cells.texts(columns, rows))
            return [cells[row :: len(rows)] for row in range(len(rows))]
        cells = _tidy(self.cells.texts(rows, columns))
        return [cells[start : start + len(columns)] for start in range(0, len(cells), len(columns))]

    def row(self, position: int) -> list[str]:
        return self.part([position]).text_rows()[0]

    def column(self, position: int) -> list[str]:
        return self.transposed().row(position)

    def place(self, row: int, column: int) -> str:
        """Where a cell is in the file, for a message."""
        line, field = (self.columns[column], self.rows[row])[:: 1 if self.is_transposed else -1]
        return f"row {self.cells.lines[line]}, column {field + 1}"

    def _of(self, array: NDArray) -> NDArray:
        first, second = (self.columns, self.rows) if self.is_transposed else (self.rows, self.columns)
        chosen = array[_as_slice(first)][:, _as_slice(second)]
        return chosen.T if self.is_transposed else chosen


def whole(cells: Cells) -> Grid:
    return Grid(cells, np.arange(cells.kinds.shape[0]), np.arange(cells.kinds.shape[1]))


def check_extent(name: str, height: int, width: int) -> None:
    """Refuse a table that is past the limits whichever way round it lies."""
    limits.check_shape(name, samples=min(height, width) - 1, features=max(height, width) - 1)


def grid_of_rows(name: str, rows: list[str], lines: Sequence[int], *, delimiter: str = "") -> Grid:
    """A grid of rows whose cells are joined by SEPARATOR. Short rows are padded."""
    lengths = np.array([row.count(SEPARATOR) + 1 for row in rows], np.intp)
    width = int(lengths.max(initial=1))
    check_extent(name, len(rows), width)
    if len(rows) * width - lengths.sum() > _MAX_PADDING:
        raise LoadError(
            f"{name}, row {lines[int(lengths.argmax())]} has {width:,} cells, far more than the other rows. "
            "Check that this is the right file."
        )
    for short in np.flatnonzero(lengths < width):
        rows[short] += SEPARATOR * (width - lengths[short])
    kinds, numbers = np.empty((len(rows), width), np.uint8), np.empty((len(rows), width))
    step = _CELLS_PER_BATCH // width + 1

    def read_batch(start: int) -> None:
        batch = slice(start, start + step)
        flat = pc.split_pattern(pa.array(rows[batch], pa.string()), SEPARATOR).flatten()
        kinds[batch], numbers[batch] = (array.reshape(-1, width) for array in classify(flat))

    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        list(threads.map(read_batch, range(0, len(rows), step)))

    first_cells = [row[: row.index(SEPARATOR)] for row in rows] if width > 1 else rows

    def texts(chosen: list[int], columns: list[int]) -> list[str]:
        if columns == [0]:
            return list(map(first_cells.__getitem__, chosen))
        if width > _NARROW:
            splits = max(columns) + 1
            return [cell for row in chosen for cell in map(rows[row].split(SEPARATOR, splits).__getitem__, columns)]
        cells = np.array(SEPARATOR.join(map(rows.__getitem__, chosen)).split(SEPARATOR), object)
        return cells.reshape(-1, width)[:, columns].ravel().tolist()

    return whole(Cells(name, kinds, numbers, texts, lines, lengths, delimiter))


def joined(cells: Sequence[str]) -> str:
    """One row for `grid_of_rows`."""
    return SEPARATOR.join(cell.replace(SEPARATOR, " ") for cell in cells)


def _tidy(cells: list[str]) -> list[str]:
    text = "".join(cells)
    if not text.isascii():
        cells = [unicodedata.normalize("NFC", cell) for cell in cells]
    if not text.isprintable():
        cells = [_INVISIBLE.sub("", cell) for cell in cells]
    elif " " not in text:
        return cells
    return [" ".join(cell.split()) for cell in cells]


def _as_slice(positions: NDArray[np.intp]) -> slice | NDArray[np.intp]:
    """A run of positions as a slice, which numpy answers without a copy."""
    if len(positions) and (np.diff(positions) == 1).all():
        return slice(positions[0], positions[-1] + 1)
    return positions
