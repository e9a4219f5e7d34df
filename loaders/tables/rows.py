"""Rows of text as a grid, a block at a time and without a Python object for each number.

The text of a matrix is as large as its numbers or larger, and is seldom asked for. So that of a large table waits in a
temporary file.
"""

import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from panelhouse.loaders import files
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.spans import Spans, starts_after
from panelhouse.loaders.tables.cells import EMPTY, classify
from panelhouse.loaders.tables.grid import Cells, Grid, check_extent, whole

# Joins the cells of a row that has been taken apart already.
SEPARATOR = "\x1f"
QUOTE = ord('"')
MOST_BYTES_IN_MEMORY = 8 << 20
_MAX_PADDING = 50_000_000


@dataclass(frozen=True)
class Rows:
    """Where the rows of a block of UTF-8 text end, what parts their cells, and their `lines` as the user counts them.

    With `has_quotes`, the quotes come in pairs, each around a whole cell. Without it, a quote is text.
    """

    ends: NDArray[np.intp]
    lines: NDArray[np.intp]
    delimiter: str
    has_quotes: bool = False

    def lengths(self, text: bytes) -> NDArray[np.int32]:
        """How many cells each row has."""
        is_end, _ = self._cell_ends(np.frombuffer(text, np.uint8))
        return np.add.reduceat(is_end.view(np.uint8), starts_after(self.ends), dtype=np.int32)

    def cells(self, text: bytes) -> Spans:
        data = np.frombuffer(text, np.uint8)
        is_end, opening = self._cell_ends(data)
        ends = np.flatnonzero(is_end)
        starts, quoted = starts_after(ends), np.searchsorted(ends, opening)
        starts[quoted] += 1
        ends[quoted] -= 1
        return Spans(data, starts, ends)

    def _cell_ends(self, data: NDArray[np.uint8]) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """Which bytes end a cell, and where quotes open."""
        quotes = np.flatnonzero(data == QUOTE) if self.has_quotes else np.empty(0, np.intp)
        opening, sizes = quotes[::2], quotes[1::2] - quotes[::2]
        within_quotes = np.repeat(opening - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        is_end = data == ord(self.delimiter)
        is_end[self.ends] = True
        is_end[within_quotes] = False
        return is_end, opening


Block = tuple[bytes, Rows]


def joined(cells: Sequence[str]) -> str:
    """One row for `blocks_of` and `grid_of_rows`."""
    return SEPARATOR.join(cell.replace(SEPARATOR, " ") for cell in cells)


def blocks_of(rows: Sequence[str], lines: Sequence[int]) -> Iterator[Block]:
    """Rows whose cells are joined by SEPARATOR."""
    step = max(1, files.BLOCK_BYTES * len(rows) // (1 + sum(map(len, rows))))
    for start in range(0, len(rows), step):
        encoded = [f"{row}{SEPARATOR}".encode() for row in rows[start : start + step]]
        ends = np.cumsum(list(map(len, encoded))) - 1
        yield b"".join(encoded), Rows(ends, np.array(lines[start : start + step]), SEPARATOR)


def grid_of_rows(name: str, rows: Sequence[str], lines: Sequence[int]) -> Grid:
    """A grid of rows whose cells are joined by SEPARATOR."""
    return grid_of_blocks(name, blocks_of(rows, lines))


def grid_of_blocks(name: str, blocks: Iterable[Block], *, delimiter: str = "") -> Grid:
    """Short rows are padded. The table's shape is checked before any value is read."""
    text = _Text.of(name, blocks)
    lengths, height, width = text.lengths, len(text.lengths), int(text.lengths.max(initial=1))
    if height * width - lengths.sum() > _MAX_PADDING:
        raise LoadError(
            f"{name}, row {text.lines[lengths.argmax()]} has {width:,} cells, far more than the other rows. "
            "Check that this is the right file."
        )
    kinds, numbers = np.empty((height, width), np.uint8), np.empty((height, width))

    def read(block: int) -> pa.Array:
        rows, cells = text.rows_of(block), text.cells(block)
        if len(cells) == kinds[rows].size:
            kinds[rows].reshape(-1)[:], numbers[rows].reshape(-1)[:] = classify(cells)
        else:
            is_there = np.arange(width) < lengths[rows, None]
            kinds[rows], numbers[rows] = EMPTY, np.nan
            kinds[rows][is_there], numbers[rows][is_there] = classify(cells)
        return cells.texts_at(text.first_cells(block))

    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        parts = list(threads.map(read, range(text.n_blocks)))
    first_column = list(chain.from_iterable(part.to_pylist() for part in parts))

    def texts(rows: list[int], columns: list[int]) -> list[str]:
        return list(map(first_column.__getitem__, rows)) if columns == [0] else text.at(rows, columns)

    return whole(Cells(name, kinds, numbers, texts, text.lines, lengths, delimiter))


class _Text:
    """The blocks of one table, put aside. `lengths` and `lines` have an entry for each row."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._seeking = threading.Lock()
        self._blocks: list[Rows] = []
        self._first_bytes, self._first_rows = [0], [0]
        self._latest: tuple[int, Spans] | None = None
        self.lengths = self.lines = np.empty(0, np.intp)

    @classmethod
    def of(cls, name: str, blocks: Iterable[Block]) -> Self:
        self, lengths, width = cls(), [], 1
        for text, rows in blocks:
            lengths.append(rows.lengths(text))
            width = max(width, int(lengths[-1].max()))
            self._add(name, text, rows)
            check_extent(name, self._first_rows[-1], width)
        self.lengths = np.concatenate([self.lengths, *lengths])
        self.lines = np.concatenate([self.lines, *(rows.lines for rows in self._blocks)])
        return self

    @property
    def n_blocks(self) -> int:
        return len(self._blocks)

    def rows_of(self, block: int) -> slice:
        return slice(*self._first_rows[block : block + 2])

    def first_cells(self, block: int) -> NDArray[np.intp]:
        """Where each row starts among the cells of its block."""
        lengths = self.lengths[self.rows_of(block)]
        return np.cumsum(lengths) - lengths

    def cells(self, block: int) -> Spans:
        start, end = self._first_bytes[block : block + 2]
        with self._seeking:
            self._file.seek(start)
            text = self._file.read(end - start)
        return self._blocks[block].cells(text)

    def at(self, chosen: list[int], chosen_columns: list[int]) -> list[str]:
        """The cells of some rows and columns, row by row."""
        rows, columns = np.array(chosen), np.array(chosen_columns)
        blocks = np.searchsorted(self._first_rows, rows, side="right") - 1
        order = np.argsort(blocks, kind="stable")
        found = np.full((len(rows), len(columns)), "", object)
        for own in np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1):
            block = int(blocks[own[0]])
            if self._latest is None or self._latest[0] != block:
                self._latest = block, self.cells(block)
            starts = self.first_cells(block)[rows[own] - self._first_rows[block]]
            row, column = np.nonzero(columns < self.lengths[rows[own], None])
            found[own[row], column] = self._latest[1].texts_at(starts[row] + columns[column]).to_pylist()
        return found.ravel().tolist()

    def _add(self, name: str, text: bytes, rows: Rows) -> None:
        self._blocks.append(rows)
        self._first_bytes.append(self._first_bytes[-1] + len(text))
        self._first_rows.append(self._first_rows[-1] + len(rows.ends))
        try:
            self._file.write(text)
            self._file.flush()
        except OSError as error:
            raise LoadError(
                f"{name} needs room for its text in {gettempdir()} while it is read: {error.strerror}. "
                "Make room there, or set TMPDIR to another folder."
            ) from None
