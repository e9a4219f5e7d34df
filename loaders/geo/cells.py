"""Tab-separated rows to numbers and text, without a Python object for each cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from panelhouse.loaders import limits
from panelhouse.loaders.arrays import numbers_of, text_array
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import decode
from panelhouse.loaders.gaps import BELOW_DETECTION, GAP
from panelhouse.loaders.geo.lines import unquote
from panelhouse.loaders.spans import Spans

_TAB, _LINE_FEED, _ZERO = b"\t\n0"
_NUMBER = re.compile(r"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf|infinity)")
_GAP = re.compile(f"|{GAP}")
_BELOW = re.compile(BELOW_DETECTION)


@dataclass(frozen=True)
class Layout:
    """A table's place, for messages; its column names; and the positions of those that hold values.

    `is_ragged` allows rows to leave out their last, empty cells, as the tables of SOFT files do.
    """

    place: str
    header: Sequence[str]
    value_columns: Sequence[int] | NDArray[np.intp] = ()
    is_ragged: bool = False


def decode_ids(ids: pa.Array) -> list[str]:
    """The first cells of rows, as text."""
    return [unquote(cell) for cell in _text(b"\n".join([*ids.to_pylist(), b""])).split("\n")[:-1]]


def parse_values(rows: bytes, layout: Layout) -> tuple[pa.Array, NDArray[np.float64]]:
    """The bytes of each row's first cell, and the rows' values with NaN for gaps."""
    cells = _Cells(rows, layout)
    is_value = np.zeros(cells.ends.shape, bool)
    is_value[:, layout.value_columns] = True
    # Nearly all numbers end in a digit and no mark for a gap does, so Arrow can be given just those.
    is_plain = is_value & (cells.bytes[cells.ends - 1] - _ZERO < 10)
    try:
        numbers = cells.spans.numbers(is_plain.ravel()).reshape(is_plain.shape)
    except pa.ArrowInvalid:
        is_plain[:] = False
        numbers = np.empty(cells.ends.shape)
    others = np.flatnonzero(is_value ^ is_plain)
    if others.size:
        spellings = cells.spans.bytes_at(others).dictionary_encode()
        codes = numbers_of(spellings.indices)
        texts = decode_ids(spellings.dictionary)
        meanings = [_number(text) for text in texts]
        if None in meanings:
            code = meanings.index(None)
            raise cells.not_a_number(int(others[np.argmax(codes == code)]), texts[code])
        numbers.flat[others] = np.array(meanings)[codes]
    return cells.column(0), numbers.take(layout.value_columns, axis=1)


def parse_text(rows: bytes, layout: Layout) -> pa.Table:
    """The columns that hold no values, as text."""
    cells = _Cells(_text(rows).encode(), layout)
    wanted = sorted(set(range(len(layout.header))) - set(layout.value_columns))
    columns = [cells.column(position).cast(pa.string()) for position in wanted]
    columns[0] = text_array(decode_ids(cells.column(0)))
    return pa.Table.from_arrays(columns, names=[layout.header[position] for position in wanted])


def _text(lines: bytes) -> str:
    """The line feed in front keeps a first cell from being taken for a byte-order mark."""
    return decode(b"\n" + lines)[1:]


def _number(text: str) -> float | None:
    """Minus infinity is kept for a value below detection, so an infinity of either sign is read as positive."""
    text = text.lower()
    if _NUMBER.fullmatch(text):
        return np.inf if np.isinf(number := float(text)) else number
    if _BELOW.fullmatch(text):
        return -np.inf
    return np.nan if _GAP.fullmatch(text) else None


class _Cells:
    """A block of rows, each as wide as the header."""

    def __init__(self, rows: bytes, layout: Layout) -> None:
        self._layout = layout
        if not self._split(rows):
            self._split(_squared(rows, layout))
        self.spans = Spans.ending_at(self.bytes, self.ends.ravel())

    def _split(self, rows: bytes) -> bool:
        """Find where each cell ends; false if some row has no id or is not as wide as the header."""
        self.bytes = np.frombuffer(rows, np.uint8)
        ends = np.flatnonzero(self.bytes - _TAB < 2)  # A tab or a line feed, in one comparison.
        width = len(self._layout.header)
        if ends.size % width:
            return False
        self.ends = ends.reshape(-1, width)
        is_last = self.bytes[self.ends] == _LINE_FEED
        has_id = self.bytes[self.ends[:, 0] - 1] != _LINE_FEED
        return bool(is_last[:, -1].all() and np.count_nonzero(is_last) == len(is_last) and has_id.all())

    def column(self, position: int) -> pa.Array:
        return self.spans.bytes_at(np.arange(position, self.ends.size, self.ends.shape[1]))

    def not_a_number(self, position: int, text: str) -> LoadError:
        row, column = divmod(position, self.ends.shape[1])
        remedy = "Write numbers with a decimal point and no commas" if "," in text else "Correct or empty that cell"
        return LoadError(
            f"{self._layout.place}: {text[:60]!r} in row {decode_ids(self.column(0))[row][:60]!r}, "
            f"column {self._layout.header[column][:60]!r}, is not a number. {remedy}."
        )


def _squared(rows: bytes, layout: Layout) -> bytes:
    """The rows that are not blank, each as wide as the header."""
    tabs = len(layout.header) - 1
    squared = []
    size = 0
    for line in filter(bytes.strip, rows.split(b"\n")):
        filled = line.rstrip()
        found = filled.count(b"\t")
        if found > tabs or (line.count(b"\t") < tabs and not layout.is_ragged):
            row = unquote(decode(line.partition(b"\t")[0]))[:60]
            raise LoadError(
                f"{layout.place}: row {row!r} has {found + 1:,} cells, but the header has {tabs + 1:,}. "
                "The file is cut off or was edited; download it again."
            )
        squared.append(filled + b"\t" * (tabs - found) + b"\n")
        size += len(squared[-1])
        limits.check_size(layout.place, size, limits.MAX_HELD_BYTES, "the table with its short rows filled")
    return b"".join(squared)
