"""The output of htseq-count, which has no header row."""

from dataclasses import replace

import numpy as np

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.genes.resolver import shipped_resolver
from panelhouse.loaders.tables.body import table_body
from panelhouse.loaders.tables.cells import NUMBER, TEXT
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.matrix import Matrix, numbered
from panelhouse.loaders.tables.plain import read_plain
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.runs import sample_of_file
from panelhouse.loaders.tables.vocabulary import id_header, is_feature_id_header

_COUNTERS = {"__no_feature", "no_feature"}


class HtSeq(ByColumns):
    name = FormatName.HTSEQ
    title = "HTSeq"
    files = "The output of `htseq-count`; a folder of them; a table joined from them"
    values = "The counts. Samples without a header are named by the file, or numbered."
    extras = "`__no_feature` and the like are controls, outside the library size."
    globs = tuple(
        f"*.{ending}{packed}" for ending in ("txt", "tsv", "tab", "count*", "htseq") for packed in ("", ".gz")
    )

    ids = ("gene_id",)
    genes = {"symbol": ("gene_name",)}
    counts_whole_reads = True

    def recognises(self, file: TableFile) -> bool:
        return not _COUNTERS.isdisjoint(file.first_column[:10] + file.first_column[-10:])

    def read(self, file: TableFile, request: Request) -> Matrix:
        grid, notes = table_body(file.grid)
        if has_header(grid):
            return read_joined(file, request)
        columns = [at for at in np.flatnonzero((grid.kinds >= NUMBER).mean(axis=0) > 0.5).tolist() if at]
        own = sample_of_file(file.path, r"([._-]?(htseq|counts?))*")
        samples = dict(zip(columns, numbered("sample", len(columns)) if len(columns) > 1 else [own], strict=True))
        names = [*self.ids, *(samples.get(at, "gene_name") for at in range(1, grid.shape[1]))]
        matrix = self.matrix_of(Headed.above(grid, names), samples, Quantity.COUNTS)
        return replace(matrix, other_names={}).noting(*notes)


def read_joined(file: TableFile, request: Request) -> Matrix:
    """A table that someone has joined from the counts of several samples."""
    return replace(read_plain(file, replace(request, are_whole=True)), quantity=Quantity.COUNTS)


def has_header(grid: Grid) -> bool:
    """Whether a table of counts starts with anything but a gene and its counts."""
    corner = grid.row(0)[0]
    if grid.shape[1] < 2 or id_header(corner) or is_feature_id_header(corner):
        return True
    return bool(grid.part([0]).kinds[0, -1] == TEXT) and not shipped_resolver().is_exact(corner)
