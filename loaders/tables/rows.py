"""Rows of text as a grid, a block at a time and without a Python object for each number.

The text of a matrix is as large as its numbers or larger, and is seldom asked for. So that of a large table waits in a
temporary file. Only the columns that are likely to be asked for stay in memory.
"""

import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile, gettempdir
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from panelhouse.loaders import files
from panelhouse.loaders.arrays import number_array
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.spans import Spans, starts_after
from panelhouse.loaders.tables.cells import EMPTY, TEXT, classify
from panelhouse.loaders.tables.grid import Cells, Grid, check_extent, whole

# Joins the cells of a row that has been taken apart already.
SEPARATOR = "\x1f"
MOST_BYTES_IN_MEMORY = 8 << 20
_QUOTE = ord('"')
_MAX_PADDING = 50_000_000
# Attributes that are numbers stand at the edges: so many columns of a wide table, and so small a share of any.
_EDGE_COLUMNS, _EDGE_SHARE = 40, 1 / 64
_MOST_KEPT_SHARE = 1 / 4
_NO_QUOTES = np.empty(0, np.intp)


@dataclass(frozen=True)
class Rows:
    """The rows of a block of UTF-8 text: where they end, their numbers of cells, and their lines as the user counts.

    With `has_quotes`, the quotes come in pairs, each around a whole cell. Without it, a quote is text.
    """

    ends: NDArray[np.intp]
    lengths: NDArray[np.intp]
    lines: NDArray[np.intp]
    delimiter: str
    has_quotes: bool

    @classmethod
    def of(
        cls,
        text: bytes,
        ends: NDArray[np.intp],
        lines: NDArray[np.intp],
        delimiter: str,
        quotes: NDArray[np.intp] = _NO_QUOTES,
    ) -> Self:
        is_end = _cell_ends(text, ends, delimiter, quotes)
        lengths = np.diff(_true_before(is_end, ends), prepend=-1)
        return cls(ends, lengths, lines, delimiter, has_quotes=bool(quotes.size))

    def cells(self, text: bytes) -> Spans:
        quotes = quotes_in(text) if self.has_quotes else _NO_QUOTES
        ends = np.flatnonzero(_cell_ends(text, self.ends, self.delimiter, quotes))
        starts = starts_after(ends)
        quoted = np.searchsorted(ends, quotes[::2])
        starts[quoted] += 1
        ends[quoted] -= 1
        return Spans(np.frombuffer(text, np.uint8), starts, ends)

    def texts(self, cells: Spans, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> pa.Array:
        """Those of its `cells` that are in some rows and columns, row by row. Past a row's end they are empty."""
        firsts = np.cumsum(self.lengths) - self.lengths
        positions = np.where(columns < self.lengths[rows, None], firsts[rows, None] + columns, len(cells))
        return cells.texts_at(positions.ravel())


def quotes_in(text: bytes) -> NDArray[np.intp]:
    return np.flatnonzero(np.frombuffer(text, np.uint8) == _QUOTE) if _QUOTE in text else _NO_QUOTES


def _cell_ends(text: bytes, row_ends: NDArray[np.intp], delimiter: str, quotes: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Which bytes end a cell."""
    opening, closing = quotes[::2], quotes[1::2]
    sizes = closing - opening
    sizes_before = np.cumsum(sizes) - sizes
    within_quotes = np.repeat(opening - sizes_before, sizes) + np.arange(sizes.sum())
    is_end = np.frombuffer(text, np.uint8) == ord(delimiter)
    is_end[row_ends] = True
    is_end[within_quotes] = False
    return is_end


def _true_before(flags: NDArray[np.bool_], positions: NDArray[np.intp]) -> NDArray[np.intp]:
    """How many flags are true before each position. They are counted 64 at a time, as the bits of a word."""
    packed = np.packbits(flags, bitorder="little")
    words = np.concatenate([packed, np.zeros(-len(packed) % 8, np.uint8)]).view("<u8")
    word, bit = np.divmod(positions, 64)
    to_end_of_word = np.cumsum(np.bitwise_count(words), dtype=np.intp)[word]
    return to_end_of_word - np.bitwise_count(words[word] >> bit.astype(np.uint64))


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
        text = b"".join(encoded)
        yield text, Rows.of(text, ends, np.array(lines[start : start + step]), SEPARATOR)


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

    def read(block: int) -> None:
        rows, cells = text.rows_of(block), text.cells(block)
        if len(cells) == kinds[rows].size:
            kinds[rows].reshape(-1)[:], numbers[rows].reshape(-1)[:] = classify(cells)
        else:
            is_there = np.arange(width) < lengths[rows, None]
            kinds[rows], numbers[rows] = EMPTY, np.nan
            kinds[rows][is_there], numbers[rows][is_there] = classify(cells)
        text.keep(block, cells, _columns_to_keep(kinds[rows]))

    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        list(threads.map(read, range(text.n_blocks)))
    return whole(Cells(name, kinds, numbers, text.at, text.lines, lengths, delimiter))


def _columns_to_keep(kinds: NDArray[np.uint8]) -> NDArray[np.intp]:
    """The first column, those at the edges, and those that hold words if they are few."""
    width = kinds.shape[1]
    is_kept = (kinds == TEXT).any(axis=0)
    if is_kept.mean() > _MOST_KEPT_SHARE:
        is_kept[:] = False
    edge = min(_EDGE_COLUMNS, int(width * _EDGE_SHARE))
    is_kept[: 1 + edge] = True
    is_kept[width - edge :] = True
    return np.flatnonzero(is_kept)


class _Kept(NamedTuple):
    """The texts of some columns of a block, row by row."""

    columns: NDArray[np.intp]
    texts: pa.Array


class _Text:
    """The blocks of one table, put aside. `lengths` and `lines` have an entry for each row."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._seeking = threading.Lock()
        self._blocks: list[Rows] = []
        self._first_bytes, self._first_rows = [0], [0]
        self._kept: dict[int, _Kept] = {}
        self._latest: tuple[int, Spans] | None = None
        self.lengths = self.lines = np.empty(0, np.intp)

    @classmethod
    def of(cls, name: str, blocks: Iterable[Block]) -> Self:
        self = cls()
        width = 1
        for text, rows in blocks:
            width = max(width, int(rows.lengths.max()))
            self._add(name, text, rows)
            check_extent(name, self._first_rows[-1], width)
        self.lengths = np.concatenate([self.lengths, *(rows.lengths for rows in self._blocks)])
        self.lines = np.concatenate([self.lines, *(rows.lines for rows in self._blocks)])
        return self

    @property
    def n_blocks(self) -> int:
        return len(self._blocks)

    def rows_of(self, block: int) -> slice:
        return slice(*self._first_rows[block : block + 2])

    def cells(self, block: int) -> Spans:
        start, end = self._first_bytes[block : block + 2]
        with self._seeking:
            self._file.seek(start)
            text = self._file.read(end - start)
        return self._blocks[block].cells(text)

    def keep(self, block: int, cells: Spans, columns: NDArray[np.intp]) -> None:
        """Hold these columns of the block in memory, so that it need not be cut into cells again for them."""
        rows = self._blocks[block]
        self._kept[block] = _Kept(columns, rows.texts(cells, np.arange(len(rows.ends)), columns))

    def at(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> list[str]:
        """The cells of some rows and columns, row by row."""
        blocks = np.searchsorted(self._first_rows, rows, side="right") - 1
        starts = np.flatnonzero(np.diff(blocks, prepend=-1))
        found: list[str] = []
        for block, run in zip(blocks[starts].tolist(), np.split(rows, starts[1:]), strict=True):
            found += self._in_block(block, run - self._first_rows[block], columns).to_pylist()
        return found

    def _in_block(self, block: int, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> pa.Array:
        kept = self._kept[block]
        places = np.searchsorted(kept.columns, columns)
        if np.array_equal(kept.columns.take(places, mode="clip"), columns):
            return kept.texts.take(number_array(rows[:, None] * len(kept.columns) + places))
        if self._latest is None or self._latest[0] != block:
            self._latest = block, self.cells(block)
        return self._blocks[block].texts(self._latest[1], rows, columns)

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
