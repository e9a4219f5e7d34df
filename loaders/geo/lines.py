"""A cursor over GEO's text formats: descriptions line by line, tables in large blocks."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import CutOffError, decode, whole_lines, without_windows_line_ends

_TAG = re.compile(rb'(?i)"?!(?:series|sample|platform|dataset)_\w+')


def text_blocks(chunks: Iterable[bytes], name: object) -> Iterator[bytes]:
    """Blocks of whole lines, each of which ends with a line feed."""
    for block in whole_lines(chunks, name):
        block = block.removeprefix(BOM_UTF8)
        block = without_windows_line_ends(block) if b"\n" in block else block.replace(b"\r", b"\n")
        yield block if block.endswith(b"\n") else block + b"\n"


def unquote(cell: str) -> str:
    """A cell without its padding and quotes. GEO leaves inner quotes single; spreadsheets double them."""
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"').strip()
    return cell


def split_cells(line: str) -> list[str]:
    """The cells of a line, up to the last that holds something."""
    cells = [unquote(cell) for cell in line.split("\t")]
    while cells and not cells[-1]:
        cells.pop()
    return cells


class Lines:
    """Iterates over the lines that are not blank; `table` and `rest` take over where it stands."""

    def __init__(self, chunks: Iterable[bytes], name: object) -> None:
        self.name = name
        self._blocks = text_blocks(chunks, name)
        self._block = b""
        self._start = 0
        self._held_bytes = 0
        self._entities = 0
        self._entity_lines = 0

    def __iter__(self) -> "Lines":
        return self

    def __next__(self) -> bytes:
        while self._has_more():
            end = self._block.index(b"\n", self._start)
            line, self._start = self._block[self._start : end], end + 1
            self._check_limits(line)
            if line.strip():
                return line
        raise StopIteration

    def _check_limits(self, line: bytes) -> None:
        self._held_bytes += len(line) + 64  # A line costs about this much more as an object.
        self._entity_lines += 1
        if line.startswith(b"^"):
            self._entities, self._entity_lines = self._entities + 1, 0
        if self._entity_lines > limits.MAX_DESCRIPTION_LINES:
            raise LoadError(
                f"{self.name} has more than the limit of {limits.MAX_DESCRIPTION_LINES:,} lines in one "
                "description. Check that this is the right file."
            )
        limits.check_size(self.name, self._held_bytes, limits.MAX_HELD_BYTES, "the text outside its tables")
        if line.startswith(b"^") or len(line) > limits.MAX_SAMPLES:
            limits.check_shape(self.name, samples=max(self._entities, line.count(b"\t")))

    def _has_more(self) -> bool:
        if self._start == len(self._block):
            self._block, self._start = next(self._blocks, b""), 0
        return bool(self._block)

    def header(self) -> list[str]:
        """The column names of the table that starts here; none if it ends at once."""
        line = next(self, b"")
        if _TAG.match(line):
            self._start -= len(line) + 1
            return []
        return split_cells(decode(line))

    def table(self, what: str) -> Iterator[bytes]:
        """The rows up to the line that ends the table `what`, which must come."""
        while self._has_more():
            end = self._next_tag()
            rows, self._start = self._block[self._start : end], end
            if rows and not rows.isspace():
                yield rows
            if end < len(self._block):
                if b"_table_end" in next(self).lower():
                    return
                break
        raise CutOffError(self.name, f"{what} has no end line")

    def rest(self) -> Iterator[bytes]:
        """All that remains."""
        while self._has_more():
            rows, self._start = self._block[self._start :], len(self._block)
            yield rows

    def _next_tag(self) -> int:
        """Where the block's next `!` line starts. Searching for one byte is far faster than for a pattern."""
        position = self._start
        while (mark := self._block.find(b"!", position)) >= 0:
            start = self._block.rfind(b"\n", 0, mark) + 1
            if _TAG.match(self._block, start):
                return start
            position = self._block.index(b"\n", mark)
        return len(self._block)
