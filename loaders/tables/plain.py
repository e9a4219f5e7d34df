"""A table of no named format: deciding its layout, and then checking the decision."""

from collections import Counter
from dataclasses import replace

import numpy as np

from panelhouse.loaders.choices import Orientation
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.genes.columns import header_kinds
from panelhouse.loaders.tables.body import refuse_ragged, table_body
from panelhouse.loaders.tables.cells import NUMBER
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.ids import below_banners, with_ids_first
from panelhouse.loaders.tables.likeness import refuse_unlike_columns, without_summary_rows
from panelhouse.loaders.tables.long import find_long, read_long
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.orientation import find_orientation
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.vocabulary import IdHeader, id_header, is_annotation_header, shape_of
from panelhouse.loaders.tables.wide import split_matrix


def read_plain(file: TableFile, request: Request) -> Matrix:
    grid, notes = table_body(file.grid)
    table = Headed(grid, tuple(notes))
    if names := request.long or find_long(table, request):
        refuse_ragged(grid, short_too=False)
        return read_long(table, names, request)
    grid = with_ids_first(grid)
    _refuse_other_tables(grid, request)
    side = request.orientation or find_orientation(grid, request)
    refuse_ragged(grid, short_too=bool((grid.kinds[1:, -1] >= NUMBER).any()))
    if side is Orientation.COLUMNS:
        matrix = split_matrix(grid.transposed(), request)
        refuse_unlike_columns(matrix, request)
    else:
        by_columns = replace(request, markers=(*request.markers, *request.columns))
        matrix = without_summary_rows(split_matrix(below_banners(grid), by_columns), request)
    if not matrix.feature_ids and not (request.orientation or request.attributes):
        _refuse_lost_values(grid)
    if ids := matrix.feature_ids:
        content = f"{len(ids):,} features from '{ids[0]}' to '{ids[-1]}'"
    else:
        content = "no values. To use it as a sample sheet, give it with --samples beside a table of values"
    read = f"Read {len(matrix.sample_ids):,} samples from the {side}, with {content}."
    return replace(matrix, notes=(*notes, read, *matrix.notes))


def _refuse_other_tables(grid: Grid, request: Request) -> None:
    if min(grid.shape) < 2 and not (grid.shape[0] > 1 and grid.row(0)[0] in request.features):
        raise LoadError(
            f"{grid.name} has only one {'row' if grid.shape[0] < 2 else 'column'}, which starts with "
            f"{listed(grid.row(0), 3)}. A table needs a header row, and cells separated by commas, semicolons "
            "or tabs. A list of genes is loaded with `load genes`."
        )
    header = grid.part([0], slice(1, None)).numbers
    if header.size and (header != np.rint(header)).all() and not np.isnan(header).any() and not request.orientation:
        raise LoadError(
            f"{grid.name} starts with a row of values, {listed(grid.row(0), 3)}. Add a header row of names; "
            "or, if these are the names, say where the samples are with --orientation."
        )
    if _is_feature_sheet(grid) and not request.columns:
        raise LoadError(
            f"{grid.name} names genes but has no values. Give it with --features beside a table of values, "
            "or load it as a list with `load genes`."
        )


def _is_feature_sheet(grid: Grid) -> bool:
    """Whether the table has gene identifiers and nothing that could be a measurement."""
    headers = grid.row(0)
    kinds = {kind for header in headers[1:100] for kind in header_kinds(header)}
    if id_header(headers[0]) >= IdHeader.PERSON or kinds <= {"description", "refseq"}:
        return False
    numeric = np.flatnonzero((grid.kinds[1:] >= NUMBER).any(axis=0))
    return all(is_annotation_header(headers[at]) for at in numeric if at)


def _refuse_lost_values(grid: Grid) -> None:
    """A sample sheet has a few numbers under names of their own. More than that are values that were not found."""
    headers, numbers = grid.row(0), grid.part(slice(1, None)).numbers
    numeric = [at for at in np.flatnonzero(np.isfinite(numbers).mean(axis=0) > 0.5).tolist() if at]
    shapes = (shape_of(headers[at]) for at in numeric)
    serial = Counter(shape for shape in shapes if "9" in shape)
    fractional = (np.nan_to_num(numbers[:, numeric], posinf=0, neginf=0) % 1 > 0).any(axis=0)
    if max(serial.values(), default=0) > 2 or fractional.sum() > max(2, len(headers) / 2):
        raise LoadError(
            f"{grid.name} would have no features, for its numbers all have names like those of attributes: "
            f"{listed([headers[at] for at in numeric], 5)}. If these are samples, give --orientation columns; if "
            "they are markers, name them with --markers. For a dataset without values, give --attributes '*'."
        )
