"""A table of measurements, with its optional sample sheet and feature sheet, as a dataset."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from panelhouse.loaders.choices import Orientation, Quantity, Repeated
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import read_head
from panelhouse.loaders.gaps import below_detection_notes
from panelhouse.loaders.genes.species import species_notes
from panelhouse.loaders.records import ATTRIBUTES, FEATURE_ATTRIBUTES, Dataset, Source
from panelhouse.loaders.tables.annotated import HDF5_MAGIC, read_anndata
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.folders import read_folder
from panelhouse.loaders.tables.formats import read_file
from panelhouse.loaders.tables.joining import sheet_ids
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.missing import Missing
from panelhouse.loaders.tables.repeats import told_apart, with_repeats_settled
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.roles import with_named_roles
from panelhouse.loaders.tables.sheets import facts_table
from panelhouse.loaders.tables.sides import gene_names, open_side, with_sample_sheet
from panelhouse.loaders.tables.sources import TableSource

if TYPE_CHECKING:
    from anndata import AnnData

_LARGEST_LOGARITHM = 50
Choice = TypeVar("Choice", bound=StrEnum)


def read_table(
    source: "TableSource | AnnData",
    *,
    format: str | None = None,
    sheet: str | None = None,
    samples: "TableSource | None" = None,
    features: "TableSource | None" = None,
    attributes: Sequence[str] = (),
    columns: Sequence[str] = (),
    markers: Sequence[str] = (),
    missing: Sequence[str] = (),
    repeated: str | None = None,
    long: str | None = None,
    orientation: str | None = None,
    expected_features: Collection[str] = (),
    ask: bool = True,
) -> Dataset:
    """Read a CSV, TSV, workbook, Parquet or h5ad file, a folder of one-sample files, a DataFrame or an AnnData.

    The options are those of `load table`. `expected_features` are names that are features wherever they occur, as a
    fitted panel's are. With those, or without `ask`, doubtful columns and codes get a note in place of a question.
    """
    source = Path(source) if isinstance(source, str | os.PathLike) else source
    sample_sheet = open_side("--samples", samples, source, sheet)
    feature_sheet = open_side("--features", features, source, sheet)
    request = Request(
        attributes=_as_list(attributes),
        columns=_as_list(columns),
        markers=_as_list(markers),
        long=long,
        orientation=_member(Orientation, orientation, "The orientation, which says where the samples are,"),
        repeated=_member(Repeated, repeated, "The rule for repeated names"),
        samples=sheet_ids(sample_sheet.grid) if sample_sheet else (),
        features={*expected_features, *(sheet_ids(feature_sheet.grid) if feature_sheet else ())},
        ask=ask and not expected_features,
    )
    gaps = Missing.of(_as_list(missing))
    matrix, format_name, origins = _read(source, format, sheet, gaps, request)
    matrix = _without_false_quantity(matrix)
    if matrix.zero_is_gap:
        matrix = _without_zeros(matrix)
    if not matrix.has_roles:
        matrix = with_named_roles(matrix, request)
    matrix = gaps.in_values(matrix, ask=request.ask)
    matrix = with_repeats_settled(matrix, request.repeated or Repeated.APART)
    if sample_sheet:
        matrix = with_sample_sheet(matrix, sample_sheet.grid)
    matrix = gaps.in_facts(matrix)
    feature_ids = told_apart(matrix.feature_ids)
    names, controls, notes = gene_names(matrix, feature_ids, feature_sheet.grid if feature_sheet else None)
    notes += below_detection_notes(matrix.values)
    sides = [side for side in (sample_sheet, feature_sheet) if side]
    return Dataset(
        sample_ids=matrix.sample_ids,
        feature_ids=feature_ids,
        values=matrix.values,
        attributes=facts_table(matrix.facts, matrix.sample_ids, ATTRIBUTES),
        feature_names=names,
        controls=controls,
        feature_attributes=facts_table(matrix.feature_facts, feature_ids, FEATURE_ATTRIBUTES),
        format=format_name,
        quantity=matrix.quantity,
        sources=(*origins, *(side.source for side in sides)),
        notes=(
            *matrix.notes,
            *notes,
            *species_notes(feature_ids, names),
            *(note for side in sides for note in side.notes),
        ),
    )


def _read(
    source: "TableSource | AnnData", format: str | None, sheet: str | None, gaps: Missing, request: Request
) -> tuple[Matrix, str | None, list[Source]]:
    """The matrix, the name of its format, and the files that it came from."""
    if isinstance(source, Path) and source.is_dir():
        return read_folder(source, format, gaps, request)
    is_anndata = read_head(source).startswith(HDF5_MAGIC) if isinstance(source, Path) else hasattr(source, "obs_names")
    if is_anndata:
        matrix, origin = read_anndata(source)
        return matrix, None, [origin]
    file = TableFile(source, sheet, gaps)
    matrix, format_name = read_file(file, format, request)
    return replace(matrix, notes=(*file.opened.notes, *matrix.notes)), format_name, [file.opened.source]


def _without_false_quantity(matrix: Matrix) -> Matrix:
    """People take logarithms or centre values and keep a format's headers. The values' own shape then decides."""
    if matrix.quantity not in (Quantity.INTENSITY, Quantity.COUNTS):
        return matrix
    values = matrix.values[:: len(matrix.values) // 2000 + 1]
    values = values[np.isfinite(values)]
    if not values.size:
        return matrix
    are_logarithms = values.max() < _LARGEST_LOGARITHM and (values % 1 > 0).mean() > 0.5
    if are_logarithms or (values < 0).mean() > 0.4:
        note = f"The values are not the {matrix.quantity} that the format writes; they seem to have been transformed."
        return replace(matrix, quantity=None, zero_is_gap=matrix.zero_is_gap and bool(values.min() >= 0)).noting(note)
    return matrix


def _without_zeros(matrix: Matrix) -> Matrix:
    is_zero = matrix.values == 0
    if not is_zero.any():
        return matrix
    matrix.values[is_zero] = np.nan
    return matrix.noting(f"Zeros, which mean not detected, were loaded as gaps: {is_zero.sum():,}.")


def _as_list(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given))


def _member(choices: type[Choice], given: str | None, what: str) -> Choice | None:
    if given is not None and given.lower() not in list(choices):
        *others, last = (f"'{choice}'" for choice in choices)
        raise LoadError(f"{what} is {', '.join(others)} or {last}; not '{given}'.")
    return None if given is None else choices(given.lower())
