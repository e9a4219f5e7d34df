"""Finding the table on a sheet, below its titles and above its footnotes."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.cells import EMPTY, NUMBER
from panelhouse.loaders.tables.grid import Grid

_SUMMARY = re.compile(r"(?i)(grand )?totals?|sum|mean|average|median|st\.? ?dev|std")


def table_body(grid: Grid) -> tuple[Grid, list[str]]:
    """The header row and the rows under it, without empty rows and columns, and notes on what was left out."""
    grid = without_empty(grid)
    counts = np.count_nonzero(grid.kinds[:, 1:], axis=1)
    first = grid.column(0)
    is_remark = np.array([cell.startswith(("#", "!")) and cell != "#N/A" for cell in first])
    is_remark &= grid.cells.lengths[grid.rows] != np.median(grid.cells.lengths[grid.rows])
    is_remark |= np.array([cell.startswith(("# ", "!")) for cell in first]) & (counts == 0)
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
    return _with_corner(without_empty(grid.part(slice(end)))), notes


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
    lines = np.array([grid.cells.lines[row] for row in grid.rows])
    for start in np.flatnonzero(np.diff(lines) > 1)[::-1][:20] + 1:
        is_sparse = 2 * counts[start:end].max() < counts[1:start].min(initial=counts[0])
        if start < 2 or not (is_sparse and (not any(first[start:end]) or counts[start:end].max() < 2)):
            break
        end = int(start)
    while end > 2 and (
        (not counts[end - 1] and " " in first[end - 1] and " " not in first[end - 2][:40] + first[1])
        or (not counts[end - 1] and first[end - 1].count(" ") > first[1].count(" ") + 1)
        or (has_numbers and _SUMMARY.fullmatch(first[end - 1]))
    ):
        end -= 1
    return end


def _with_corner(grid: Grid) -> Grid:
    """R writes no header over the row names, so its header row starts one cell too far to the left."""
    cells, header = grid.cells, int(grid.rows[0])
    lengths = cells.lengths[grid.rows]
    if len(lengths) < 2 or (lengths[1:] != lengths[0] + 1).any() or grid.columns[-1] != lengths[0]:
        return grid
    names = ["", *cells.texts([header], list(range(lengths[0])))[0]]
    cells.kinds[header, 1:], cells.numbers[header, 1:] = (
        cells.kinds[header, :-1].copy(),
        cells.numbers[header, :-1].copy(),
    )
    cells.kinds[header, 0] = EMPTY
    cells.lengths[header] += 1

    def texts(rows: list[int], columns: list[int]) -> list:
        found = cells.texts(rows, columns)
        return [
            [names[at] for at in columns] if row == header else cell
            for row, cell in zip(rows, found, strict=True)
        ]

    return replace(grid, cells=replace(cells, texts=texts))
