"""A download of HGNC's table, to use in place of the shipped one."""

from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.genes.hgnc import HEADERS, HGNC
from panelhouse.loaders.tables.body import refuse_ragged
from panelhouse.loaders.tables.sources import open_table


def read_hgnc(path: Path) -> pa.Table:
    """HGNC's complete set or a custom download, without the withdrawn entries."""
    grid = open_table(path).grid
    keys = [header_key(header) for header in grid.row(0)]
    if not all(set(HEADERS[column]) & set(keys) for column in ("symbol", "hgnc")):
        raise LoadError(
            f"{path} has no columns for the HGNC ID and the approved symbol. "
            "Give hgnc_complete_set.txt, or a custom download, from genenames.org."
        )
    refuse_ragged(grid, short_too=False)
    wanted = [key for key in ("status", *chain(*HEADERS.values())) if key in keys]
    cells = grid.part(slice(1, None), [keys.index(key) for key in wanted]).transposed().text_rows()
    table = pa.table([pa.array([cell or None for cell in column], pa.string()) for column in cells], wanted)
    if "status" in wanted:
        table = table.filter(pc.field("status") == "Approved")
    genes = pa.table([_merged(table, column) for column in HEADERS], schema=HGNC)
    genes = genes.filter(pc.field("symbol").is_valid())
    if not genes.num_rows:
        raise LoadError(f"{path} has no approved genes. Download HGNC's complete set again.")
    return genes


def _merged(table: pa.Table, column: str) -> pa.ChunkedArray:
    """A custom download may have HGNC's own cross-reference and the other database's; HGNC's comes first."""
    sources = [table[header] for header in HEADERS[column] if header in table.column_names]
    cells = pc.coalesce(*sources, pa.chunked_array([pa.nulls(table.num_rows, pa.string())]))
    if column == "entrez":
        cells = pc.replace_substring_regex(cells, r"\.0$", "")
    return cells if column in ("symbol", "name") else pc.replace_substring_regex(cells, r"\s*,\s*", "|")
