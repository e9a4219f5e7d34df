"""Text whose cells are separated by tabs, semicolons, commas, bars or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import decode
from panelhouse.loaders.tables.grid import SEPARATOR, Grid, grid_of_rows, joined
from panelhouse.loaders.tables.vocabulary import IdHeader, id_header, is_feature_id_header

_SAMPLE_LINES = 60
_NUMBER_THEN_ID = re.compile(rf"\d+{SEPARATOR}(?![-\d]*[.,]\d+{SEPARATOR})")


def _lines(content: bytes, name: str) -> list[str]:
    """The lines of a file, whatever ends them."""
    text = decode(content)
    if "\x00" in text:
        raise LoadError(f"{name} is not a table or text. Save it as CSV, TSV, xlsx or Parquet.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    limits.check_shape(name, features=text.count("\n") - 1)
    return text.replace(SEPARATOR, " ").split("\n")


def read_delimited(content: bytes, name: str) -> Grid:
    lines = _lines(content, name)
    delimiter = _delimiter(lines)
    rows, numbers = _split_rows(lines, delimiter, name)
    _add_corner(rows)
    return grid_of_rows(name, rows, numbers, delimiter=delimiter)


def _add_corner(rows: list[str]) -> None:
    """R writes no header over the row names, so its header row is one cell short and starts too far left."""
    top = next((at for at, row in enumerate(rows) if not row.startswith("#")), len(rows))
    header, below = rows[top : top + 1], rows[top + 1 : top + _SAMPLE_LINES]
    if (
        below
        and SEPARATOR in header[0]
        and {row.count(SEPARATOR) for row in below} == {header[0].count(SEPARATOR) + 1}
        and not all(row.endswith(SEPARATOR) for row in below)
    ):
        first = header[0].partition(SEPARATOR)[0]
        names_ids = id_header(first) == IdHeader.SAMPLE or is_feature_id_header(first)
        if not names_ids or all(map(_NUMBER_THEN_ID.match, below)):
            rows[top] = SEPARATOR + rows[top]


def _delimiter(lines: Iterable[str]) -> str:
    """The mark that cuts most lines into equally many cells. A tab, if there is only one column."""
    filled = list(islice((line for line in lines if line.strip()), _SAMPLE_LINES))
    sample = [re.sub(r'"[^"]*"', "x", line) for line in filled if not line.startswith("#")]

    def agreement(counts: Iterable[int]) -> int:
        return max(Counter(filter(None, counts)).values(), default=0)

    # Names hardly ever contain a tab, so its lines need not agree.
    if 2 * sum("\t" in line for line in sample) > len(sample):
        return "\t"
    scores = {mark: agreement(line.count(mark) for line in sample) for mark in "\t;,"}
    # Decimal commas can agree as well as the semicolons between them, so the earlier mark wins a tie.
    best = max(scores, key=scores.__getitem__)
    if scores[best] > 1 or 2 * scores[best] >= len(sample):
        return best
    for mark in "| ":
        counts = (len(line.split(mark.strip() or None)) - 1 for line in sample)
        if agreement(counts) >= max(2, 0.9 * len(sample) - 1):
            return mark
    return "\t"


def _split_rows(lines: list[str], delimiter: str, name: str) -> tuple[list[str], list[int]]:
    """Each row that is not blank, with its cells joined by SEPARATOR, and its line number."""
    rows, numbers = [], []
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if delimiter == " " and ("  " in line or "\t" in line or line != line.strip()):
            line = " ".join(line.split())
        if not line.lstrip(delimiter) or line.startswith("```"):
            continue
        numbers.append(number)
        if '"' not in line or line.startswith("#"):
            rows.append(line.replace(delimiter, SEPARATOR))
            continue
        try:
            rows.append(_unquoted(line, (later for _, later in numbered), delimiter))
        except csv.Error:
            raise LoadError(
                f'{name}, row {number}: a cell opens with a quote (") that is not closed where it ends. '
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
