"""The Broad Institute's GCT, versions 1.2 and 1.3."""

from dataclasses import replace
from itertools import chain, compress

import numpy as np

from panelhouse.loaders.choices import FormatName
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import CutOffError
from panelhouse.loaders.genes.resolver import shipped_resolver
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.globs import named_by
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.sheets import Sheet, text_sheet

_VERSIONS = ("#1.2", "#1.3")
_NULL = "-666"


class Gct(ByColumns):
    name = FormatName.GCT
    title = "GCT"
    files = "Versions 1.2 and 1.3, as text"
    values = "The matrix, whose size is checked against the second line"
    extras = "Column descriptors become attributes, and row descriptors give the genes. `-666` is a gap."

    ids = ("id",)

    def recognises(self, file: TableFile) -> bool:
        return any(cell in _VERSIONS for cell in file.first_column[:5])

    def read(self, file: TableFile, request: Request) -> Matrix:
        start = next((row for row, cell in enumerate(file.first_column) if cell in _VERSIONS), file.grid.shape[0])
        second_line = file.grid.part(slice(start + 1, start + 2)).text_rows()
        sizes = " ".join(chain(*second_line)).split()
        if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
            raise LoadError(f"{file.name} does not start with GCT's version and then the size of its matrix.")
        height, width, n_descriptors, n_facts = (*map(int, sizes), 1, 0)[:4]
        grid = file.grid.part(slice(start + 2, None))
        found = grid.shape[0] - 1 - n_facts
        if found < height:
            raise CutOffError(file.name, f"it announces {height:,} rows and has {max(found, 0):,}")
        headers = grid.row(0)
        columns = [at for at in range(1 + n_descriptors, len(headers)) if headers[at]]
        if (found, len(columns)) != (height, width) or not width:
            raise LoadError(
                f"{file.name} announces {height:,} rows and {width:,} samples, but has {found:,} and "
                f"{len(columns):,}. Correct its second line."
            )
        if request.columns:
            is_named = named_by("--columns", request.columns, [headers[at] for at in columns], file.name)
            columns = list(compress(columns, is_named))
        table = Headed(grid.part([0, *range(1 + n_facts, grid.shape[0])]), names=[*self.ids, *headers[1:]])
        matrix = self.matrix_of(table, {at: headers[at] for at in columns}, None)
        matrix.values[matrix.values == float(_NULL)] = np.nan
        facts = text_sheet(grid.part(slice(1, 1 + n_facts), [0, *columns]).transposed()).facts(matrix.sample_ids)
        described = table.body.part(
            [row for row, id_ in enumerate(table.cells("id")) if id_], slice(1, 1 + n_descriptors)
        )
        cells = described.transposed().text_rows()
        names = [_gene_header(*pair) for pair in zip(headers[1:], cells, strict=False)]
        return replace(
            matrix,
            facts={key: {id_: text for id_, text in own.items() if text != _NULL} for key, own in facts.items()},
            annotation=Sheet(file.name, ["", *names], [matrix.feature_ids, *cells]),
        )


def _gene_header(header: str, cells: list[str]) -> str:
    """The Connectivity Map puts `pr_` before a row descriptor, and a `Description` is as often the gene's symbol."""
    are_symbols = 2 * sum(cell in shipped_resolver().symbols for cell in cells[:200]) > len(cells[:200])
    return "symbol" if are_symbols else header.removeprefix("pr_")
