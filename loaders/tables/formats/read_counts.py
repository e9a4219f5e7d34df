"""What the read counters' tables share: rows that count the reads of no gene, and often no header row."""

from dataclasses import replace
from typing import ClassVar

from panelhouse.loaders.choices import Quantity
from panelhouse.loaders.genes.resolver import shipped_resolver
from panelhouse.loaders.records import READ_COUNTER
from panelhouse.loaders.tables.body import table_body
from panelhouse.loaders.tables.cells import TEXT
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.plain import read_plain
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.vocabulary import id_header, is_feature_id_header, stem_of


class ReadCounts(ByColumns):
    counters: ClassVar[frozenset[str]]
    """Ids, any of which near the top or the bottom shows the format."""

    ids = ("gene_id",)
    counts_whole_reads = True

    def recognises(self, file: TableFile) -> bool:
        return not self.counters.isdisjoint(file.first_column[:10] + file.first_column[-10:])


def headerless_body(file: TableFile) -> tuple[Grid, list[str]] | None:
    """The rows of counts, and notes on what was left out around them. None if the table has a header."""
    if _has_header(table_body(file.grid)[0]):
        return None
    stems = [stem_of(name) for name in file.first_column[:50]]

    def is_row(cells: list[str]) -> bool:
        name = cells[0]
        is_in_series = stem_of(name) != name and stems.count(stem_of(name)) > 1
        return is_in_series or shipped_resolver().is_known(name) or bool(READ_COUNTER.fullmatch(name))

    return table_body(file.grid, is_row=is_row)


def read_joined(file: TableFile, request: Request) -> Matrix:
    """A table that someone has joined from the counts of several samples."""
    return replace(read_plain(file, replace(request, are_whole=True)), quantity=Quantity.COUNTS)


def _has_header(grid: Grid) -> bool:
    """Whether a table of counts starts with anything but a gene and its counts."""
    corner = grid.row(0)[0]
    if grid.shape[1] < 2 or id_header(corner) or is_feature_id_header(corner):
        return True
    return bool(grid.part([0]).kinds[0, -1] == TEXT) and not shipped_resolver().is_exact(corner)
