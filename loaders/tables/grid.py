"""A rectangle of cells from any source, which remembers where in the file each one was."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders import limits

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
    texts: Callable[[NDArray[np.intp], NDArray[np.intp]], list[str]]
    lines: NDArray[np.intp]
    lengths: NDArray[np.intp]
    delimiter: str = ""

    def tidy_texts(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> list[str]:
        """The names in the first row and column are asked for again and again, and are made once."""
        if len(columns) == 1 and columns[0] == 0:
            return _chosen(self._first_column, rows)
        if len(rows) == 1 and rows[0] == 0:
            return _chosen(self._first_row, columns)
        return _tidy(self.texts(rows, columns))

    @cached_property
    def _first_row(self) -> list[str]:
        return _tidy(self.texts(np.arange(1), np.arange(self.kinds.shape[1])))

    @cached_property
    def _first_column(self) -> list[str]:
        return _tidy(self.texts(np.arange(self.kinds.shape[0]), np.arange(1)))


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
        height, width = self.shape
        if self.is_transposed:
            cells = self.cells.tidy_texts(self.columns, self.rows)
            return [cells[row::height] for row in range(height)]
        cells = self.cells.tidy_texts(self.rows, self.columns)
        return [cells[start : start + width] for start in range(0, len(cells), width)]

    def row(self, position: int) -> list[str]:
        return self.part([position]).text_rows()[0]

    def column(self, position: int) -> list[str]:
        return self.transposed().row(position)

    def line(self, row: int) -> int:
        """The number by which the user knows a row. The grid is not transposed."""
        return int(self.cells.lines[self.rows[row]])

    def place(self, row: int, column: int) -> str:
        """Where a cell is in the file, for a message."""
        if self.is_transposed:
            return self.transposed().place(column, row)
        return f"row {self.line(row)}, column {self.columns[column] + 1}"

    def _of(self, array: NDArray) -> NDArray:
        first, second = (self.columns, self.rows) if self.is_transposed else (self.rows, self.columns)
        rows, columns = _as_slice(first), _as_slice(second)
        is_scattered = not isinstance(rows, slice) and not isinstance(columns, slice)
        chosen = array[np.ix_(first, second)] if is_scattered else array[rows, columns]
        return chosen.T if self.is_transposed else chosen


def whole(cells: Cells) -> Grid:
    return Grid(cells, np.arange(cells.kinds.shape[0]), np.arange(cells.kinds.shape[1]))


def check_extent(name: str, height: int, width: int) -> None:
    """Refuse a table that is past the limits whichever way round it lies."""
    limits.check_shape(name, samples=min(height, width) - 1, features=max(height, width) - 1)


def _chosen(texts: list[str], positions: NDArray[np.intp]) -> list[str]:
    run = _as_slice(positions)
    return texts[run] if isinstance(run, slice) else [texts[at] for at in positions.tolist()]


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
