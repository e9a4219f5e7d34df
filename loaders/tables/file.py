"""A table's file, opened only as far as recognising its format needs."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.files import read_head
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.tables.body import refuse_damaged, table_body, without_empty
from panelhouse.loaders.tables.cells import NUMBER, TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.missing import Missing
from panelhouse.loaders.tables.sources import Opened, TableSource, open_cells

_TOP_ROWS, _TOP_COLUMNS = 40, 5000


class TableFile:
    """A path or a DataFrame."""

    def __init__(self, source: TableSource, sheet: str | None, missing: Missing) -> None:
        self._source, self._sheet, self._missing = source, sheet, missing
        self.path = Path(source) if isinstance(source, str | os.PathLike) else None
        self.name = str(self.path or "The DataFrame")

    @cached_property
    def start(self) -> bytes:
        """The first bytes, unpacked."""
        return read_head(self.path)[:4096] if self.path else b""

    @cached_property
    def opened(self) -> Opened:
        opened = open_cells(self._source, sheet=self._sheet)
        self._missing.mark_words(opened.grid)
        return opened

    def use(self, opened: Opened) -> None:
        """Take these cells as the file's, for a format whose text needs sorting out before it is cut into cells."""
        self._missing.mark_words(opened.grid)
        self.opened = opened

    @cached_property
    def grid(self) -> Grid:
        """All rows and columns that have a cell."""
        return without_empty(self.opened.grid)

    @cached_property
    def first_column(self) -> list[str]:
        return self.grid.column(0)

    @cached_property
    def _headers(self) -> dict[int, list[str]]:
        """The rows near the top that have more words than numbers."""
        top = self.grid.part(slice(_TOP_ROWS), slice(_TOP_COLUMNS))
        rows = np.flatnonzero((top.kinds == TEXT).sum(axis=1) > np.minimum((top.kinds >= NUMBER).sum(axis=1), 3))
        return {row: top.row(row) for row in rows.tolist()}

    @cached_property
    def _keys(self) -> dict[int, set[str]]:
        return {row: set(map(header_key, cells)) for row, cells in self._headers.items()}

    def header_row(self, *required: Sequence[str]) -> int | None:
        """The first row that has a name from each of the `required` lists."""
        wanted = [set(map(header_key, names)) for names in required]
        return next((row for row, keys in self._keys.items() if all(keys & names for names in wanted)), None)

    def headers(self, *required: Sequence[str]) -> list[str]:
        """The first cells of that row; none if there is no such row."""
        row = self.header_row(*required)
        return [] if row is None else self._headers[row]

    def table(self, *required: Sequence[str], end: int | None = None) -> Headed:
        """The table under that row, and before the row `end`. Its rows may leave out their last, empty cells."""
        top = self.header_row(*required)
        if top is None:
            wanted = " and ".join(listed(names, 3).replace(", ", " or ") for names in required)
            raise LoadError(f"{self.name} has no header row with {wanted}.")
        grid, notes = table_body(self.grid.part(slice(top, end)))
        if grid.shape[0] < 2:
            raise LoadError(f"{self.name} has a header but no rows. Check that this is the whole file.")
        refuse_damaged(grid)
        return Headed(grid, tuple(notes))
