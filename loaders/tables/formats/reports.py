"""What the search engines' long reports share: a row for each run and precursor, which restates its protein's value."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from panelhouse.loaders.choices import Quantity
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.globs import named_by
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.long import Pivot
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.runs import run_names


def value_column(table: Headed, request: Request, *names: str) -> int:
    """The column that --columns names, or else the first of `names` that the table has."""
    if not request.columns:
        return table.need(*names)
    chosen = np.flatnonzero(named_by("--columns", request.columns, table.headers, table.name)).tolist()
    if len(chosen) != 1:
        found = listed([table.headers[at] for at in chosen]) or "none"
        raise LoadError(f"{table.name} has a row for each value, so --columns must name one column, not {found}.")
    return int(chosen[0])


def read_report(
    format: ByColumns,
    table: Headed,
    request: Request,
    *,
    runs: Sequence[str],
    proteins: Sequence[str],
    values: Sequence[str],
    facts: Sequence[str] = (),
) -> Matrix:
    """Each keyword has the names of a column; `facts` are several columns that describe the runs."""
    named = [row for row, id_ in enumerate(table.body.column(table.need(*proteins))) if id_]
    table = table.with_rows(named, "without a protein")
    paths, ids = table.body.column(table.need(*runs)), table.cells(*proteins)
    distinct = list(dict.fromkeys(paths))
    short = dict(zip(distinct, run_names(distinct), strict=True))
    pivot = Pivot(table, [short[path] for path in paths], ids)
    matrix = pivot.matrix(value_column(table, request, *values), request, restates=True)
    found, _, _ = pivot.sorted_out([at for name in facts if (at := table.find(name)) is not None])
    return replace(
        pivot.described(matrix, {kind: table.cells(*names) for kind, names in format.genes.items()}),
        facts={key.rpartition(".")[2]: own for key, own in found.items()},
        other_names={name: path for path, name in short.items()},
        controls=format.controls(table, ids),
        quantity=Quantity.INTENSITY,
        zero_is_gap=format.zero_is_gap,
    )
