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

_SAMPLE_LINES = 60


def text_lines(content: bytes, name: str) -> list[str]:
    """The lines of a file, whatever ends them."""
    text = decode(content)
    if "\x00" in text:
        raise LoadError(f"{name} is not a table or text. Save it as CSV, TSV, xlsx or Parquet.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    limits.check_shape(name, features=text.count("\n") - 1)
    return text.replace(SEPARATOR, " ").split("\n")


def read_delimited(content: bytes, name: str) -> Grid:
    lines = text_lines(content, name)
    delimiter = find_delimiter(lines)
    numbered = list(split_rows(lines, delimiter, name))
    rows, numbers = [row for _, row in numbered], [number for number, _ in numbered]
    return grid_of_rows(name, rows, numbers, delimiter=delimiter)


def find_delimiter(lines: Iterable[str]) -> str:
    """The mark that cuts most lines into equally many cells. A tab, if there is only one column."""
    filled = list(islice((line for line in lines if line.strip()), _SAMPLE_LINES))
    sample = [re.sub(r'"[^"]*"', "x", line) for line in filled if not line.startswith("#")]

    def agreement(counts: Iterable[int]) -> int:
        return max(Counter(filter(None, counts)).values(), default=0)

    # Names hardly ever contain a tab, so its lines need not agree.
    if 2 * sum("\t" in line for line in sample) > len(sample):
        return "\t"
    scores = {mark: agreement(line.count(mark) for line in sample) for mark in "\t;,"}
    if 2 * sum(";" in line for line in sample) > len(sample) and any(";" in line for line in sample[-1:]):
        # Decimal commas agree as well as the semicolons between them do.
        scores[","] *= not all(re.search(r",\d|^[^,]*$", line) for line in sample if ";" in line) or (
            scores[","] > scores[";"] + 1
        )
    best = max(scores, key=scores.__getitem__)
    if scores[best] > 1 or 2 * scores[best] >= len(sample):
        return best
    for mark in "| ":
        counts = (len(line.split(mark.strip() or None)) - 1 for line in sample)
        if agreement(counts) >= max(2, 0.9 * len(sample) - 1):
            return mark
    return "\t"


def split_rows(
    lines: Iterable[str], delimiter: str, name: str, *, start: int = 1
) -> Iterator[tuple[int, str]]:
    """The line number of each row that is not blank, and its cells joined by SEPARATOR."""
    numbered = enumerate(lines, start)
    for number, line in numbered:
        if delimiter == " ":
            line = " ".join(line.split())
        if '"' not in line or line.startswith("#"):
            if line:
                yield number, line.replace(delimiter, SEPARATOR)
            continue
        try:
            if line.count('"') % 2:  # A quoted cell may go on over several lines.
                rest = (f"\n{later}" for _, later in numbered)
                cells = next(csv.reader(chain([line], rest), delimiter=delimiter, strict=True))
                yield number, joined(cells)
            else:  # Often only the id is quoted, and the numbers after it need no parser.
                end = line.find(delimiter, line.rfind('"'))
                head, tail = (line, "") if end < 0 else (line[:end], line[end:])
                cells = next(csv.reader([head], delimiter=delimiter, skipinitialspace=True))
                yield number, SEPARATOR.join(cells) + tail.replace(delimiter, SEPARATOR)
        except csv.Error:
            raise LoadError(
                f'{name}, row {number}: a cell opens with a quote (") that is not closed where it ends. '
                "Close the quote or remove it."
            ) from None
