"""Text whose cells are separated by tabs, semicolons, commas, bars or spaces."""

import codecs
import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders import files, limits
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.spans import starts_after
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.rows import SEPARATOR, Block, Rows, blocks_of, grid_of_blocks, joined, quotes_in
from panelhouse.loaders.tables.vocabulary import IdHeader, id_header, is_feature_id_header

_SAMPLE_LINES = 60
_NUMBER_THEN_ID = re.compile(rf"\d+{SEPARATOR}(?![-\d]*[.,]\d+{SEPARATOR})")
_LINE_FEED = ord("\n")

# Gives a file's bytes, piece by piece, from the start each time that it is called.
Chunks = Callable[[], Iterable[bytes]]


def read_delimited(chunks: Chunks, name: str) -> Grid:
    """UTF-8 is read as it comes. Text in any other encoding is first held whole."""
    try:
        return _read_utf8(chunks, name)
    except UnicodeDecodeError:
        content = files.decode(files.gather(chunks(), name)).encode()
    return _read_utf8(lambda: files.chunks_of(content), name)


def _read_utf8(chunks: Chunks, name: str) -> Grid:
    delimiter = _delimiter(line for _, line in _Lines(chunks(), name))
    return grid_of_blocks(name, _blocks(_Lines(chunks(), name), delimiter), delimiter=delimiter)


class _Lines:
    """The numbered lines of a file, whatever ends them. They are taken one by one, or a block at a time."""

    def __init__(self, chunks: Iterable[bytes], name: str) -> None:
        self.name, self.number = name, 0
        self.waiting: deque[str] = deque()
        self.blocks = self._checked(files.whole_lines(chunks, name))

    def __iter__(self) -> Iterator[tuple[int, str]]:
        return self

    def __next__(self) -> tuple[int, str]:
        if not self.waiting:
            self.split(next(self.blocks))
        self.number += 1
        return self.number, self.waiting.popleft()

    def split(self, block: bytes) -> None:
        self.waiting.extend(block.decode().split("\n")[:-1])

    def _checked(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        size = n_lines = 0
        for block in blocks:
            text = block if size else block.removeprefix(codecs.BOM_UTF8)
            size += len(block)
            limits.check_size(self.name, size, limits.MAX_TABLE_BYTES, "the unpacked size")
            if not text.isascii():
                text.decode()  # Raises for any other encoding than UTF-8.
            if b"\x00" in text:
                raise LoadError(f"{self.name} is not a table or text. Save it as CSV, TSV, xlsx or Parquet.")
            text = files.without_windows_line_ends(text).replace(b"\r", b"\n")
            n_lines += int(np.count_nonzero(np.frombuffer(text, np.uint8) == _LINE_FEED))
            limits.check_shape(self.name, features=n_lines - 1)
            text = text.replace(SEPARATOR.encode(), b" ")
            yield text if text.endswith(b"\n") else text + b"\n"


def _blocks(lines: _Lines, delimiter: str) -> Iterator[Block]:
    """The top of the table is taken apart line by line, and so is any later block that has an unusual line."""
    yield from _top(lines, delimiter)
    for block in lines.blocks:
        if rows := _usual_rows(block, delimiter, lines.number + 1):
            lines.number += len(rows.lines)
            yield block, rows
        else:
            lines.split(block)
            yield from blocks_of(*_split_rows(lines, delimiter))


def _top(lines: _Lines, delimiter: str) -> Iterator[Block]:
    """The blocks that hold the header and enough rows to show whether it lacks its corner."""
    rows: list[str] = []
    numbers: list[int] = []
    n_remarks = 0
    for block in lines.blocks:
        lines.split(block)
        more_rows, more_numbers = _split_rows(lines, delimiter)
        rows += more_rows
        numbers += more_numbers
        while n_remarks < len(rows) and rows[n_remarks].startswith("#"):
            n_remarks += 1
        below = rows[n_remarks + 1 : n_remarks + _SAMPLE_LINES]
        if below and not _are_one_longer(below, rows[n_remarks]):
            break
        if len(below) == _SAMPLE_LINES - 1:
            break
    if n_remarks < len(rows) and _lacks_corner(rows[n_remarks], below):
        rows[n_remarks] = SEPARATOR + rows[n_remarks]
    return blocks_of(rows, numbers)


def _lacks_corner(header: str, below: list[str]) -> bool:
    """R writes no header over the row names, so its header row is one cell short and starts too far left."""
    if SEPARATOR not in header or not _are_one_longer(below, header) or all(row.endswith(SEPARATOR) for row in below):
        return False
    first = header.partition(SEPARATOR)[0]
    names_ids = id_header(first) == IdHeader.SAMPLE or is_feature_id_header(first)
    return not names_ids or all(map(_NUMBER_THEN_ID.match, below))


def _are_one_longer(rows: list[str], header: str) -> bool:
    count = header.count(SEPARATOR) + 1
    return all(row.count(SEPARATOR) == count for row in rows)


def _delimiter(lines: Iterable[str]) -> str:
    """The mark that cuts most lines into equally many cells. A tab, if there is only one column."""
    filled = list(islice((line for line in lines if line.strip()), _SAMPLE_LINES))
    sample = [_without_quoted(line) for line in filled if not line.startswith("#")]

    def agreement(counts: Iterable[int]) -> int:
        return max(Counter(filter(None, counts)).values(), default=0)

    # Names hardly ever contain a tab, so its lines need not agree.
    if 2 * sum("\t" in line for line in sample) > len(sample):
        return "\t"
    scores = {mark: agreement(line.count(mark) for line in sample if mark in line) for mark in "\t;,"}
    # Decimal commas can agree as well as the semicolons between them, so the earlier mark wins a tie.
    best = max(scores, key=scores.__getitem__)
    if scores[best] > 1 or 2 * scores[best] >= len(sample):
        return best
    for mark in "| ":
        counts = (len(line.split(mark.strip() or None)) - 1 for line in sample)
        if agreement(counts) >= max(2, 0.9 * len(sample) - 1):
            return mark
    return "\t"


def _without_quoted(line: str) -> str:
    return re.sub(r'"[^"]*"', "x", line) if '"' in line else line


def _usual_rows(block: bytes, delimiter: str, first_line: int) -> Rows | None:
    """The block's rows, if `_split_rows` would keep each line and do no more than take the quotes from whole cells."""
    data = np.frombuffer(block, np.uint8)
    ends, quotes = np.flatnonzero(data == _LINE_FEED), quotes_in(block)
    if delimiter == " " or len(quotes) % 2 or _are_among(data[starts_after(ends)], f"{delimiter}\n#`").any():
        return None
    opening, closing = quotes[::2], quotes[1::2]
    # Before the block's first byte comes its last, which is a line feed too.
    neighbours = data[np.concatenate([opening - 1, closing + 1])]
    are_in_one_line = np.array_equal(np.searchsorted(ends, opening), np.searchsorted(ends, closing))
    if not (are_in_one_line and _are_among(neighbours, f"{delimiter}\n").all()):
        return None
    return Rows.of(block, ends, first_line + np.arange(len(ends)), delimiter, quotes)


def _are_among(data: NDArray[np.uint8], characters: str) -> NDArray[np.bool_]:
    return (data == np.frombuffer(characters.encode(), np.uint8)[:, None]).any(axis=0)


def _split_rows(lines: _Lines, delimiter: str) -> tuple[list[str], list[int]]:
    """Each waiting row that is not blank, with its cells joined by SEPARATOR, and its line number."""
    rows, numbers = [], []
    while lines.waiting:
        number, line = next(lines)
        if delimiter == " " and ("  " in line or "\t" in line or line != line.strip()):
            line = " ".join(line.split())
        if not line.lstrip(delimiter) or line.startswith("```"):
            continue
        numbers.append(number)
        if '"' not in line or line.startswith("#"):
            rows.append(line.replace(delimiter, SEPARATOR))
            continue
        try:
            rows.append(_unquoted(line, (later for _, later in lines), delimiter))
        except csv.Error:
            raise LoadError(
                f'{lines.name}, row {number}: a cell opens with a quote (") that is not closed where it ends. '
                "Close the quote or remove it."
            ) from None
    return rows, numbers


def _unquoted(line: str, following: Iterator[str], delimiter: str) -> str:
    # Often only the id is quoted, and the numbers after it need no parser.
    close = line.find('"', 1)
    if line[0] == '"' and line[close + 1 : close + 2] == delimiter and line.find('"', close + 1) < 0:
        return line[1:close] + line[close + 1 :].replace(delimiter, SEPARATOR)
    if line.count('"') % 2:  # A quoted cell may go on over several lines.
        lines = chain([line], (f"\n{later}" for later in following))
        return joined(next(csv.reader(lines, delimiter=delimiter, strict=True)))
    end = line.find(delimiter, line.rfind('"'))
    head, tail = (line, "") if end < 0 else (line[:end], line[end:])
    cells = next(csv.reader([head], delimiter=delimiter, skipinitialspace=delimiter != " "))
    return SEPARATOR.join(cells) + tail.replace(delimiter, SEPARATOR)
