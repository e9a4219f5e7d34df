"""Tables of text: sample sheets, feature sheets, and the attributes beside a matrix."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.records import ATTRIBUTES
from panelhouse.loaders.tables.body import refuse_ragged
from panelhouse.loaders.tables.cells import DECIMAL_COMMA, NUMBER, TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.maxquant import QUANTITIES
from panelhouse.loaders.tables.vocabulary import (
    IdHeader,
    attribute_key,
    id_header,
    is_fact_name,
    is_feature_id_header,
    is_unnamed,
)
from panelhouse.loaders.tables.workbook import cell_text

# `None` and `?` stay: the first may be a treatment, and both are for the user to see.
NO_VALUE = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
_DECIMAL_COMMA = re.compile(r"^([-+]?\d*),(\d+(?:[eE][-+]?\d+)?)$")
# What software puts around an id: MaxQuant's quantity, R's X, leading zeros, and the .0 of a number with gaps.
_DECORATION = re.compile(rf"^(?:{'|'.join(QUANTITIES).lower()})|^(x(?=\d))?0*(?=\d)|(?<=\d)\.0$")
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
    """The grid's first row as headers over the rest. 70,8 and 7.08E+01 become 70.8, and codes 1.0 and 0.0 whole."""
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
            if not any(map(_FRACTION.search, cells)):
                cells = [cell.removesuffix(".0") for cell in cells]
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
    if not any(overlaps):
        raise LoadError(
            f"No column of {grid.name} has the table's {what} ids, such as {listed(ids[:3])}. "
            f"Its first column has {listed(sheet.columns[0][:3]) or 'nothing'}. Add a column with those ids."
        )
    if what == "sample":
        best = _sample_column(sheet, overlaps, find)
    else:  # Row numbers match numbered ids as well as the real ids do, so the header breaks a tie.
        best = max(range(len(overlaps)), key=lambda at: (overlaps[at], is_feature_id_header(sheet.headers[at])))
    keys = [find(cell) for cell in sheet.columns[best]]
    rows: dict[str, tuple[str, ...]] = {}
    for position, (key, row) in enumerate(zip(keys, zip(*sheet.columns, strict=True), strict=True), 1):
        if what == "sample" and key and rows.setdefault(key, row) != row:
            raise LoadError(
                f"{grid.name} describes the sample '{key}' twice, differently ({grid.place(position, best)}). "
                "Keep one row for each sample."
            )
    others = sheet.without(best)
    if what == "sample":
        return keys, others
    # The ids may name genes too. They come last, so that the genes beside them overrule them.
    return keys, Sheet(sheet.name, [*others.headers, sheet.headers[best]], [*others.columns, sheet.columns[best]])


def _sample_column(sheet: Sheet, overlaps: list[int], find: Callable[[str], str]) -> int:
    """Row numbers match numbered samples as well as their ids do, and would give each another's label."""
    ranks = {
        at: IdHeader.NONE if is_unnamed(header) else id_header(header)
        for at, header in enumerate(sheet.headers)
        if overlaps[at] == max(overlaps) or (2 * overlaps[at] > max(overlaps) and id_header(header) != IdHeader.PERSON)
    }
    best, *rivals = sorted((at for at in ranks if ranks[at] == max(ranks.values())), key=lambda at: -overlaps[at])
    for rival in rivals:
        pairs = zip(map(find, sheet.columns[best]), map(find, sheet.columns[rival]), strict=True)
        if not is_fact_name(sheet.headers[rival]) and any(one and other and one != other for one, other in pairs):
            raise LoadError(
                f"{sheet.name} has the samples' ids, in different orders, under both "
                f"{listed([sheet.headers[best], sheet.headers[rival]])}. Name the right column sample_id."
            )
    if find(sheet.headers[best]) and not ranks[best]:
        raise LoadError(f"{sheet.name} starts with the sample '{sheet.headers[best]}'. Add a header row above it.")
    return best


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
    return re.sub(r"[\W_]", ".", _DECORATION.sub("", id_.lower()))
