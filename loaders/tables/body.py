"""Finding the table on a sheet, below its titles and above its footnotes."""

from itertools import compress

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.cells import NUMBER, TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.vocabulary import is_summary


def table_body(grid: Grid) -> tuple[Grid, list[str]]:
    """The header row and the rows under it, without empty rows and columns, and notes on what was left out."""
    grid = without_empty(grid)
    if (has_content := (grid.kinds >= TEXT).any(axis=1)).any():  # A row of dashes is as empty as any.
        grid = grid.part(np.flatnonzero(has_content))
    counts = np.count_nonzero(grid.kinds[:, 1:], axis=1)
    first = grid.column(0)
    # A header or an id may start with # too, but then its row is as full as the others.
    is_remark = np.array([cell.startswith(("#", "!")) for cell in first]) & (2 * counts <= np.median(counts))
    if is_remark.all():
        is_remark[:] = False
    usual = np.quantile(counts[~is_remark], 0.9, method="higher")
    top = int(np.argmax(~is_remark & (2 * counts > usual)))
    notes = []
    if top:
        notes.append(
            f"Row {grid.cells.lines[grid.rows[top]]} of {grid.name} is the header; those above it were left out."
        )
    below = top + np.flatnonzero(~is_remark[top:])
    grid, counts = grid.part(below), counts[below]
    if (end := _end(grid, counts, [first[row] for row in below])) < len(below):
        notes.append(
            f"{grid.name} has notes or totals from row {grid.cells.lines[grid.rows[end]]} on, which were left out."
        )
    return without_empty(grid.part(slice(end))), notes


def refuse_ragged(grid: Grid, *, short_too: bool) -> None:
    """In a row with more or fewer cells than the header, no cell can be trusted to be in its column."""
    lengths = grid.cells.lengths[grid.rows]
    needed = grid.columns[-1] + 1
    long = grid.kinds[:, grid.columns >= lengths[0]].any(axis=1)
    if (wrong := np.flatnonzero(long if long.any() else (lengths < needed) & short_too)).size:
        row = wrong[0]
        remedy = (
            "Put quotes around any cell that contains the separator."
            if long.any()
            else "The file may be cut off; if not, give every gap its own empty cell."
        )
        raise LoadError(
            f"{grid.name}, row {grid.cells.lines[grid.rows[row]]} has {lengths[row]} cells, but the header has "
            f"{lengths[0]}. {remedy}"
        )


def without_empty(grid: Grid) -> Grid:
    """The rows and columns that have any cell filled."""
    kinds = grid.kinds
    if not kinds.any():
        raise LoadError(f"{grid.name} is empty. Check that this is the right file.")
    return grid.part(np.flatnonzero(kinds.any(axis=1)), np.flatnonzero(kinds.any(axis=0)))


def _end(grid: Grid, counts: NDArray[np.intp], first: list[str]) -> int:
    """Where footnotes, totals and stray cells begin."""
    end = len(first)
    if not counts[0]:
        return end
    has_numbers = (grid.kinds[1:] >= NUMBER).any()
    # Stray cells stand apart, and fill less of their rows than any row of the table or have no ids.
    lines = np.asarray(grid.cells.lines)[grid.rows]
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
