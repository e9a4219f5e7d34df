"""A table's cells, laid out for the template."""

from dataclasses import dataclass
from itertools import groupby

from panelhouse.report.exhibits import Cell, Column, Listing, Rows
from panelhouse.report.wording import NOTHING

MAX_ROWS = 150
_BLANKS = (Cell(""), Cell(NOTHING))


@dataclass(frozen=True)
class Line:
    """Each cell comes with its column's kind and the rows that it spans. `heading` goes above the line."""

    heading: str
    cells: list[tuple[str, Cell, int]]


@dataclass(frozen=True)
class LaidOut:
    columns: list[Column]
    groups: list[tuple[str, int]]
    lines: list[Line]
    n_more: int

    @property
    def style(self) -> str:
        """Classes of the style sheet. Among many intervals, each goes under its value."""
        n_ranged, kinds = sum(column.kind == "ranged" for column in self.columns), {each.kind for each in self.columns}
        applies = {
            "dense": len(self.columns) > 8,
            "stacked": n_ranged > 4 or (n_ranged > 2 and len(self.columns) > 7),
            "narrow": len(self.columns) < 5 and kinds <= {"key", "text", "number", "ranged", "marks"},
        }
        return " ".join(name for name, is_on in applies.items() if is_on)


def lay_out(listing: Listing, rows: Rows) -> LaidOut:
    """Columns that are empty throughout are left out, and a run of equal keys becomes one cell."""
    rows = listing.arrange(rows)
    shown = rows[:MAX_ROWS]
    headings = [row[listing.under] if listing.under else "" for row in shown]
    paths: list[tuple[object, ...]] = [(heading,) for heading in headings]
    above = zip([None, *headings], headings, strict=False)
    lines = [Line("" if heading == previous else heading, []) for previous, heading in above]
    columns = []
    for column in listing.columns:
        cells = [cell if isinstance(cell, Cell) else Cell(cell) for cell in map(column.cell, shown)]
        if all(cell in _BLANKS for cell in cells):
            continue
        columns.append(column)
        if column.kind == "key":
            paths = [(*path, cell) for path, cell in zip(paths, cells, strict=True)]
        for _, run in groupby(range(len(shown)), paths.__getitem__ if column.kind == "key" else None):
            first, *rest = run
            lines[first].cells.append((column.kind, cells[first], 1 + len(rest)))
    groups = [(name, len(list(run))) for name, run in groupby(column.group for column in columns)]
    return LaidOut(columns, groups if any(name for name, _ in groups) else [], lines, len(rows) - len(shown))
