"""Finding the table on a sheet, below its titles and above its footnotes."""

from collections.abc import Callable
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import CutOffError
from panelhouse.loaders.tables.cells import EMPTY, NUMBER, TEXT, count
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.vocabulary import is_summary


def table_body(grid: Grid, *, is_row: Callable[[list[str]], bool] | None = None) -> tuple[Grid, list[str]]:
    """The header row and the rows under it, without empty rows and columns, and notes on what was left out.

    Where a table may lack its header, a first row with gaps looks like a title. `is_row` tells it from one.
    """
    grid = without_empty(grid)
    has_content = grid.kinds.max(axis=1) >= TEXT  # A row of dashes is as empty as any.
    if has_content.any():
        grid = grid.part(np.flatnonzero(has_content))
    counts = count(grid.kinds[:, 1:] != EMPTY, axis=1)
    first = grid.column(0)
    # A header or an id may start with # too, but then its row is as full as the others.
    is_remark = np.zeros(len(first), bool)
    for row in np.flatnonzero(2 * counts <= np.median(counts)).tolist():
        is_remark[row] = first[row].startswith(("#", "!")) and not first[row][1:].isdecimal()
    if is_remark.all():
        is_remark[:] = False
    usual = np.quantile(counts[~is_remark], 0.9, method="higher")
    top = int(np.argmax(~is_remark & (2 * counts > usual)))
    while top and is_row and is_row(grid.row(top - 1)):
        top -= 1
    notes = []
    if top:
        notes.append(f"Row {grid.line(top)} of {grid.name} is the header; those above it were left out.")
    if remarks := int(is_remark[top:].sum()):
        notes.append(f"Rows of {grid.name} that start with # or ! and are remarks, left out: {remarks:,}.")
    below = top + np.flatnonzero(~is_remark[top:])
    grid, counts = grid.part(below), counts[below]
    end = _end(grid, counts, grid.column(0))
    if end < len(below):
        notes.append(f"{grid.name} has notes or totals from row {grid.line(end)} on, which were left out.")
    return without_empty(grid.part(slice(end))), notes


def refuse_ragged(grid: Grid, *, short_too: bool) -> None:
    """In a row with more or fewer cells than the header, no cell can be trusted to be in its column."""
    lengths = grid.cells.lengths[grid.rows]
    needed = grid.columns[-1] + 1
    long = grid.kinds[:, grid.columns >= lengths[0]].any(axis=1)
    is_wrong = long if long.any() else (lengths < needed) & short_too
    if is_wrong.any():
        row = int(is_wrong.argmax())
        if long.any():
            remedy = "Put quotes around any cell that contains the separator."
        elif row == len(lengths) - 1:
            remedy = "It is the last row, so the file may be cut off; if not, give every gap its own empty cell."
        else:
            remedy = "Give every gap its own empty cell, as a spreadsheet does when it saves the file."
        raise LoadError(
            f"{grid.name}, row {grid.line(row)} has {lengths[row]} cells, but the header has {lengths[0]}. {remedy}"
        )


def refuse_damaged(grid: Grid) -> None:
    """For formats whose rows may leave out their last, empty cells: a cut shows where only the last row does."""
    refuse_ragged(grid, short_too=False)
    lengths = grid.cells.lengths[grid.rows]
    if len(lengths) > 2 and lengths[-1] <= grid.columns[-1] < lengths[:-1].min():
        raise CutOffError(grid.name, f"its last row has {lengths[-1]} cells, and the others {lengths[0]}")


def without_empty(grid: Grid) -> Grid:
    """The rows and columns that have any cell filled."""
    kinds = grid.kinds
    rows, columns = np.flatnonzero(kinds.max(axis=1, initial=EMPTY)), np.flatnonzero(kinds.max(axis=0, initial=EMPTY))
    if not rows.size:
        raise LoadError(f"{grid.name} is empty. Check that this is the right file.")
    return grid.part(rows, columns)


def _end(grid: Grid, counts: NDArray[np.int32], first: list[str]) -> int:
    """Where footnotes, totals and stray cells begin."""
    end = len(first)
    if not counts.any():
        return end
    has_numbers = grid.kinds[1:].max(initial=EMPTY) >= NUMBER
    # Stray cells stand apart, and fill less of their rows than any row of the table or have no ids.
    lines = grid.cells.lines[grid.rows]
    for start in np.flatnonzero(np.diff(lines) > 1)[::-1][:20] + 1:
        is_sparse = 2 * counts[start:end].max() < counts[1:start].min(initial=counts[0])
        if start < 2 or not (is_sparse and (not any(first[start:end]) or counts[start:end].max() < 2)):
            break
        end = int(start)
    longest_id = max((name.count(" ") for name in compress(first[1:200], counts[1:200])), default=0)
    for row in range(end - 1, 1, -1):
        if (not counts[row] and first[row].count(" ") > longest_id) or (has_numbers and is_summary(first[row])):
            end = row
        elif first[row].lower() not in ("max", "n", "count"):  # Summaries below a mean; elsewhere, genes.
            break
    return end
