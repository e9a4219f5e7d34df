"""Tables of text: sample sheets, feature sheets, and the attributes beside a matrix."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow as pa

from panelhouse.loaders.arrays import text_array, text_table
from panelhouse.loaders.tables.cells import DECIMAL_COMMA, NUMBER, TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.numbers import block_values
from panelhouse.loaders.tables.vocabulary import attribute_key
from panelhouse.loaders.tables.workbook import cell_text

# `None` and `?` stay: the first may be a treatment, and both are for the user to see.
NO_VALUE = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[,'\u2019\s]|\..*\.")
_MARKED = re.compile(rf"{_GROUPED.pattern}|\.\d{{3}}$")
_FRACTION = re.compile(r"\.(?!0$)")
_EXPONENTIAL = re.compile(r"[-+]?\d(\.\d+)?[eE][-+]\d+")

# For each key, the value of each sample that has one.
Facts = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Sheet:
    """Columns of text under their headers."""

    name: str
    headers: list[str]
    columns: list[list[str]]

    def table(self) -> pa.Table:
        return pa.Table.from_arrays(list(map(text_array, self.columns)), names=self.headers)

    def items(self) -> Iterator[tuple[str, list[str]]]:
        return zip(self.headers, self.columns, strict=True)

    def without(self, *positions: int) -> "Sheet":
        kept = [at for at in range(len(self.headers)) if at not in positions]
        return Sheet(self.name, [self.headers[at] for at in kept], [self.columns[at] for at in kept])

    def facts(self, ids: Sequence[str]) -> Facts:
        """The cells by key and by the id of their row. Rows with an empty id are left out."""
        facts: Facts = {}
        for position, (header, column) in enumerate(self.items(), 1):
            stem = key = attribute_key(header) or f"unnamed {position}"
            while key in facts:
                key = f"{stem} {int(key.removeprefix(stem) or 1) + 1}"
            facts[key] = {id_: cell for id_, cell in zip(ids, column, strict=True) if id_ and cell not in NO_VALUE}
        return facts


def text_sheet(grid: Grid, *, has_quantities: bool = True) -> Sheet:
    """The grid's first row as headers over the rest, with its numbers written plainly.

    70,8 and 7.08E+01 become 70.8, a grouped 1,291 becomes 1291, and codes 1.0 and 0.0 become whole. Without
    `has_quantities`, a comma between numbers is left alone, for it separates ids.
    """
    columns = grid.transposed().text_rows()
    kinds = grid.kinds[1:]
    numbers, texts = (kinds >= NUMBER).sum(axis=0), (kinds == TEXT).sum(axis=0)
    for at in np.flatnonzero(numbers).tolist():
        header, *cells = columns[at]
        if has_quantities and numbers[at] >= texts[at]:
            cells = _without_local_marks(grid.part(slice(1, None), [at]).transposed(), cells)
        if not texts[at]:
            cells = [cell_text(float(cell)) if _EXPONENTIAL.fullmatch(cell) else cell for cell in cells]
            if not any(map(_FRACTION.search, cells)):
                cells = [cell.removesuffix(".0") for cell in cells]
        columns[at] = [header, *cells]
    return Sheet(grid.name, [column[0] for column in columns], [column[1:] for column in columns])


def _without_local_marks(row: Grid, cells: list[str]) -> list[str]:
    """Only numbers with a comma or a separator of thousands are rewritten, so an id such as 007 stays."""
    is_number = row.kinds[0] >= NUMBER
    if not any(_MARKED.search(cell) for cell in compress(cells, is_number)):
        return cells
    written = row.numbers[0].tolist()
    # A column typed by hand may have 4,5 beside 3.6. Only cells such as 1,291 depend on a convention.
    is_mixed = (row.kinds == DECIMAL_COMMA).any() and not (row.kinds > DECIMAL_COMMA).any()
    meant = written if is_mixed else block_values(row)[0].tolist()
    for at in np.flatnonzero(is_number).tolist():
        if _DECIMAL_COMMA.fullmatch(cells[at]) and meant[at] == written[at]:
            cells[at] = cells[at].replace(",", ".")
        elif meant[at] != written[at] or _GROUPED.search(cells[at]):
            cells[at] = cell_text(meant[at])
    return cells


def facts_table(facts: Facts, ids: Collection[str], schema: pa.Schema) -> pa.Table:
    """One row for each id and key that has a value."""
    rows = [(id_, key, values[id_]) for id_ in ids for key, values in facts.items() if id_ in values]
    return text_table(rows, schema)
