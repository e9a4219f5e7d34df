"""What a report is made of. An exhibit sees only the rows of its own query, so the SQL beside it is its source."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from panelhouse.analysis.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Row = dict[str, Any]
Rows = Sequence[Row]


@dataclass(frozen=True)
class Cell:
    """A table's text, with smaller text after it."""

    text: str
    aside: str = ""
    is_strong: bool = False


@dataclass(frozen=True)
class Column:
    """`kind` is a class of the style sheet, such as key, number, ranged or text."""

    heading: str
    cell: Callable[[Row], str | Cell]
    kind: str = "number"
    group: str = ""


@dataclass(frozen=True)
class Exhibit:
    """`is_extra` puts it past its section's bound: the report names it, but does not show it.

    Where the query gives too many rows to hold one by one, `work_out` reads it by columns and gives a few.
    """

    title: str
    caption: str
    sql: str
    _: KW_ONLY
    is_extra: bool = False
    work_out: Callable[[], Rows] | None = None


@dataclass(frozen=True, kw_only=True)
class Chart(Exhibit):
    name: str
    alt: str
    draw: Callable[[Rows], "Figure"]


@dataclass(frozen=True, kw_only=True)
class Listing(Exhibit):
    """A table. `arrange` turns the query's rows into the table's, and the column `under` gives them subheadings."""

    columns: Sequence[Column]
    arrange: Callable[[Rows], Rows] = list
    under: str = ""


@dataclass(frozen=True, kw_only=True)
class Passage(Exhibit):
    """Running text, which the macro `template` of passages.html.jinja writes from what `arrange` gives."""

    template: str
    arrange: Callable[[Rows], Any] = list


def grouped(rows: Iterable[Row], *keys: str) -> dict[Any, list[Row]]:
    """Rows by the value of one column, or by the tuple of several, in order of first appearance."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys), []).append(row)
    return groups


def numbers_of(rows: Rows, name: str) -> Floats:
    """A column, with NaN for null."""
    return np.array([row[name] for row in rows], dtype=float)


def pages(items: Sequence[Any], size: int) -> Iterator[tuple[int, str, Sequence[Any]]]:
    """Runs of at most `size` items: each with its number from 0, and the ending of its figure's name."""
    for number, start in enumerate(range(0, len(items), size)):
        yield number, f":{number + 1}" if number else "", items[start : start + size]
