"""A table of measurements, with its optional sample sheet and feature sheet, as a dataset."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.files import read_head
from panelhouse.loaders.genes.annotation import feature_annotation, is_control_id, names_from_ids
from panelhouse.loaders.genes.columns import header_kinds
from panelhouse.loaders.records import Dataset, Source
from panelhouse.loaders.tables.annotated import HDF5_MAGIC, read_anndata
from panelhouse.loaders.tables.body import refuse_ragged
from panelhouse.loaders.tables.cells import NUMBER
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.ids import below_banners, with_ids_first
from panelhouse.loaders.tables.matrix import Hints, Matrix, split_matrix
from panelhouse.loaders.tables.maxquant import with_one_quantity
from panelhouse.loaders.tables.orientation import Orientation, find_orientation
from panelhouse.loaders.tables.sheets import Facts, Sheet, attribute_table, keyed_sheet
from panelhouse.loaders.tables.sources import Opened, TableSource, open_table
from panelhouse.loaders.tables.vocabulary import IdHeader, id_header, is_annotation_header

if TYPE_CHECKING:
    from anndata import AnnData


def read_table(
    source: "TableSource | AnnData",
    *,
    sheet: str | None = None,
    samples: "TableSource | None" = None,
    features: "TableSource | None" = None,
    attributes: Sequence[str] = (),
    orientation: str | None = None,
    expected_features: Collection[str] = (),
) -> Dataset:
    """Read a CSV, TSV, workbook, Parquet or h5ad file, a DataFrame or an AnnData.

    `samples` and `features` are sheets that describe them. `attributes` are globs for numeric columns that are
    not markers. `orientation` says where the samples are, "rows" or "columns", if the table does not show it.
    `expected_features` are names that are features wherever they occur, as a fitted panel's are.
    """
    if orientation is not None and orientation not in list(Orientation):
        raise LoadError(f"The orientation is 'rows' or 'columns', wherever the samples are; not '{orientation}'.")
    globs = [attributes] if isinstance(attributes, str) else list(attributes)
    sample_sheet, feature_sheet = (None if side is None else open_table(side) for side in (samples, features))
    source = Path(source) if isinstance(source, str | os.PathLike) else source
    if read_head(source).startswith(HDF5_MAGIC) if isinstance(source, Path) else hasattr(source, "obs_names"):
        matrix, origin = read_anndata(source, globs)
    else:
        known = {*expected_features, *_first_column(feature_sheet)}
        hints = Hints(globs, _first_column(sample_sheet), known, ask=not (globs or expected_features))
        matrix, origin = _read_matrix(open_table(source, sheet=sheet), orientation, hints)

    facts, notes = matrix.facts, list(matrix.notes)
    if sample_sheet:
        facts, more = _with_sample_sheet(matrix, sample_sheet.grid)
        notes += more
    names, controls, more = _gene_names(matrix, feature_sheet.grid if feature_sheet else None)
    sides = [side for side in (sample_sheet, feature_sheet) if side]
    return Dataset(
        sample_ids=matrix.sample_ids,
        feature_ids=matrix.feature_ids,
        values=matrix.values,
        attributes=attribute_table(facts, matrix.sample_ids),
        feature_names=names,
        controls=controls,
        sources=(origin, *(side.source for side in sides)),
        notes=(*notes, *more, *(note for side in sides for note in side.notes)),
    )


def _first_column(sheet: Opened | None) -> set[str]:
    return set(sheet.grid.column(0)[1:]) - {""} if sheet else set()


def _read_matrix(opened: Opened, orientation: str | None, hints: Hints) -> tuple[Matrix, Source]:
    grid, maxquant = with_one_quantity(with_ids_first(opened.grid))
    if min(grid.shape) < 2 and not (grid.shape[0] > 1 and grid.row(0)[0] in hints.features):
        raise LoadError(
            f"{grid.name} has only one {'row' if grid.shape[0] < 2 else 'column'}, which starts with "
            f"{listed(grid.row(0), 3)}. A table needs a header row, and cells separated by commas, semicolons "
            "or tabs. A list of genes is loaded with `load genes`."
        )
    header = grid.part([0], slice(1, None)).numbers
    if header.size and (header != np.rint(header)).all() and not np.isnan(header).any() and not orientation:
        raise LoadError(
            f"{grid.name} starts with a row of values, {listed(grid.row(0), 3)}. Add a header row of names; "
            "or, if these are the names, say where the samples are with --orientation."
        )
    if _is_feature_sheet(grid):
        raise LoadError(
            f"{grid.name} names genes but has no values. Give it with --features beside a table of values, "
            "or load it as a list with `load genes`."
        )
    side = orientation or find_orientation(grid, samples=hints.samples, features=hints.features)
    refuse_ragged(grid, short_too=bool((grid.kinds[1:, -1] >= NUMBER).any()))
    matrix = split_matrix(below_banners(grid) if side == Orientation.ROWS else grid.transposed(), hints)
    if maxquant:  # It writes 0 for a protein that it could not quantify.
        matrix.values[matrix.values == 0] = np.nan
    if ids := matrix.feature_ids:
        content = f"{len(ids):,} features from '{ids[0]}' to '{ids[-1]}'"
    else:
        content = "no values. To use it as a sample sheet, give it with --samples beside a table of values"
    read = f"Read {len(matrix.sample_ids):,} samples from the {side}, with {content}."
    return replace(matrix, notes=(*opened.notes, *maxquant, read, *matrix.notes)), opened.source


def _is_feature_sheet(grid: Grid) -> bool:
    """Whether the table has gene identifiers and nothing that could be a measurement."""
    headers = grid.row(0)
    kinds = {kind for header in headers[1:100] for kind in header_kinds(header)}
    if id_header(headers[0]) >= IdHeader.PERSON or kinds <= {"description", "refseq"}:
        return False
    numeric = np.flatnonzero((grid.kinds[1:] >= NUMBER).any(axis=0))
    return all(is_annotation_header(headers[at]) for at in numeric if at)


def _with_sample_sheet(matrix: Matrix, grid: Grid) -> tuple[Facts, list[str]]:
    keys, sheet = keyed_sheet(grid, matrix.sample_ids, "sample")
    facts, notes = dict(matrix.facts), []
    for key, values in sheet.facts(keys).items():
        own = facts.get(key, {})
        if key != "title" and any(own.get(id_, value) != value for id_, value in values.items()):
            notes.append(f"The table and the sample sheet differ in '{key}'; the sheet's values are used.")
        facts[key] = own | values
    described = set(keys)
    if absent := [id_ for id_ in matrix.sample_ids if id_ not in described]:
        notes.append(f"Not in the sample sheet, so without its attributes: {listed(absent)}.")
    if unused := keys.count(""):
        notes.append(f"Rows of the sample sheet that match no sample of the table: {unused:,}.")
    return facts, notes


def _gene_names(matrix: Matrix, grid: Grid | None) -> tuple[pa.Table, frozenset[str], list[str]]:
    """A feature's names come from the feature sheet, else from the table's own columns, else from its id."""
    ids, own, notes = matrix.feature_ids, matrix.annotation, []
    described = [(ids, own.without(0))] if len(own.headers) > 1 else []
    if grid:
        keys, sheet = keyed_sheet(grid, ids, "feature")
        described.append((keys, sheet))
        if absent := len(set(ids) - set(keys)):
            notes.append(f"Features that are not in the feature sheet: {absent:,} of {len(ids):,}.")
    names, controls = names_from_ids(ids, header=own.headers[0]), set(filter(is_control_id, ids))
    for keys, sheet in described:
        table = Sheet(sheet.name, ["\0", *sheet.headers], [keys, *sheet.columns]).table()
        found, flagged = feature_annotation(table, "\0")
        replaced = pa.array([*found["feature_id"].to_pylist(), *flagged], pa.string())
        names = pa.concat_tables([names.filter(pc.invert(pc.is_in(names["feature_id"], replaced))), found])
        controls |= flagged
    return names, frozenset(controls), notes
