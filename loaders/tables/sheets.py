"""Tables of text: sample sheets, feature sheets, and the attributes beside a matrix."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.records import ATTRIBUTES
from panelhouse.loaders.tables.body import refuse_ragged
from panelhouse.loaders.tables.cells import DECIMAL_COMMA, NUMBER, TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.roles import listed
from panelhouse.loaders.tables.vocabulary import attribute_key, id_header, is_feature_id_header
from panelhouse.loaders.tables.workbook import cell_text

# `None` and `?` stay: the first may be a treatment, and both are for the user to see.
NO_VALUE = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
_DECIMAL_COMMA = re.compile(r"^([-+]?\d*),(\d+(?:[eE][-+]?\d+)?)$")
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
        return pa.table([pa.array(column, pa.string()) for column in self.columns], names=self.headers)

    def without(self, position: int) -> "Sheet":
        kept = [at for at in range(len(self.headers)) if at != position]
        return Sheet(self.name, [self.headers[at] for at in kept], [self.columns[at] for at in kept])

    def facts(self, ids: Sequence[str]) -> Facts:
        """The cells by key and by the id of their row. Rows with an empty id are left out."""
        facts: Facts = {}
        for position, (header, column) in enumerate(zip(self.headers, self.columns, strict=True), 1):
            stem = key = attribute_key(header) or f"unnamed {position}"
            while key in facts:
                key = f"{stem} {int(key.removeprefix(stem) or 1) + 1}"
            facts[key] = {id_: cell for id_, cell in zip(ids, column, strict=True) if id_ and cell not in NO_VALUE}
        return facts


def text_sheet(grid: Grid) -> Sheet:
    """The grid's first row as headers over the rest. 70,8 and 7.08E+01 become 70.8."""
    columns = grid.transposed().text_rows()
    kinds = grid.kinds
    has_commas = (kinds == DECIMAL_COMMA).any(axis=0) | (grid.cells.delimiter == ";")
    is_numeric = ~(kinds[1:] == TEXT).any(axis=0)
    for at in np.flatnonzero((kinds[1:] >= NUMBER).any(axis=0)):
        header, *cells = columns[at]
        if has_commas[at]:
            cells = [_DECIMAL_COMMA.sub(r"\1.\2", cell) for cell in cells]
        if is_numeric[at]:
            cells = [cell_text(float(cell)) if _EXPONENTIAL.fullmatch(cell) else cell for cell in cells]
        columns[at] = [header, *cells]
    return Sheet(grid.name, [column[0] for column in columns], [column[1:] for column in columns])


def keyed_sheet(grid: Grid, ids: Sequence[str], what: str) -> tuple[list[str], Sheet]:
    """For each row of a sheet, which of `ids` it describes or "" for none; and its other columns.

    The sheet may lie either way round, and its ids may be in any column.
    """
    refuse_ragged(grid, short_too=False)
    find = _finder(ids)

    def overlap(cells: list[str]) -> int:
        return len(set(map(find, cells)) - {""})

    sheet = text_sheet(grid)
    overlaps = list(map(overlap, sheet.columns))
    if overlap(sheet.headers[1:]) > max(overlaps):
        sheet = text_sheet(grid := grid.transposed())
        overlaps = list(map(overlap, sheet.columns))
    # Row numbers match numbered ids as well as the real ids do, so the header breaks a tie.
    ranks = [is_feature_id_header(h) if what == "feature" else h != "" and id_header(h) for h in sheet.headers]
    best = max(range(len(overlaps)), key=lambda at: (overlaps[at], ranks[at]))
    if not overlaps[best]:
        raise LoadError(
            f"No column of {grid.name} has the table's {what} ids, such as {listed(ids[:3])}. "
            f"Its first column has {listed(sheet.columns[0][:3]) or 'nothing'}. Add a column with those ids."
        )
    keys = [find(cell) for cell in sheet.columns[best]]
    rows: dict[str, tuple[str, ...]] = {}
    for position, (key, row) in enumerate(zip(keys, zip(*sheet.columns, strict=True), strict=True), 1):
        if what == "sample" and key and rows.setdefault(key, row) != row:
            raise LoadError(
                f"{grid.name} describes the sample '{key}' twice, differently ({grid.place(position, best)}). "
                "Keep one row for each sample."
            )
    return keys, sheet if what == "feature" else sheet.without(best)


def attribute_table(facts: Facts, sample_ids: Collection[str]) -> pa.Table:
    rows = [(id_, key, values[id_]) for id_ in sample_ids for key, values in facts.items() if id_ in values]
    return pa.table(list(zip(*rows, strict=True)), schema=ATTRIBUTES) if rows else ATTRIBUTES.empty_table()


def _finder(ids: Sequence[str]) -> Callable[[str], str]:
    """Finds an id as it is written, or else as R or a spreadsheet rewrites it, if that fits only one."""
    exact = set(ids)
    loose: dict[str, str] = {}
    for id_ in ids:
        key = _loosely(id_)
        loose[key] = "" if key in loose else id_
    return lambda cell: cell if cell in exact else loose.get(_loosely(cell), "")


def _loosely(id_: str) -> str:
    return re.sub(r"[\W_]", ".", re.sub(r"^(x(?=\d))?0*(?=\d)", "", id_.lower()))
