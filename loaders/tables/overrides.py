"""The user's corrections to sample attributes."""

from pathlib import Path

import pyarrow as pa

from panelhouse.loaders.arrays import text_table
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.records import ATTRIBUTES
from panelhouse.loaders.tables.body import refuse_ragged
from panelhouse.loaders.tables.sheets import NO_VALUE, text_sheet
from panelhouse.loaders.tables.sources import open_table
from panelhouse.loaders.tables.vocabulary import attribute_key, id_header


def read_overrides(path: Path) -> pa.Table:
    """Corrections in long form (sample_id, key, value) or wide form (sample_id, then a column for each key).

    A null value withdraws the attribute: `NA` does so in either form, an empty cell only in the long one.
    """
    grid = open_table(path).grid
    refuse_ragged(grid, short_too=False)
    sheet = text_sheet(grid)
    ranks = [id_header(header) for header in sheet.headers]
    if len(ranks) < 2 or not max(ranks):
        raise LoadError(
            f"{path} needs a header row: sample_id, key and value, or sample_id and the attributes to correct."
        )
    id_column = ranks.index(max(ranks))
    ids, sheet = sheet.columns[id_column], sheet.without(id_column)
    columns = dict(zip(map(header_key, sheet.headers), sheet.columns, strict=True))
    keys = columns.get("key") or columns.get("attribute")
    if keys and "value" in columns:
        cells = list(zip(range(len(ids)), keys, columns["value"], strict=True))
    else:
        cells = [(row, key, value) for key, column in sheet.items() for row, value in enumerate(column) if value]
    values: dict[tuple[str, str], str | None] = {}
    for row, key, cell in cells:
        place = f"{path}, row {grid.line(row + 1)}"
        value = None if cell in NO_VALUE else cell
        if not ids[row] or not attribute_key(key):
            raise LoadError(f"{place}: the value '{cell}' lacks its sample id or its key. Fill it in.")
        if values.setdefault((ids[row], attribute_key(key)), value) != value:
            raise LoadError(f"{place} gives '{ids[row]}' a second, different '{key}'. Keep one.")
    if not values:
        raise LoadError(f"{path} has a header but no corrections. Add a row for each.")
    return text_table([(*place, value) for place, value in values.items()], ATTRIBUTES)
