"""A table, turned so that its samples are rows, taken apart into ids, values and attributes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.tables.cells import NUMBER, TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.ids import (
    counts_up,
    feature_id_row,
    refuse_bad_ids,
    refuse_values_as_ids,
    sample_id_column,
)
from panelhouse.loaders.tables.numbers import block_values, refuse_text
from panelhouse.loaders.tables.roles import assign_roles, is_measured
from panelhouse.loaders.tables.sheets import Facts, Sheet, text_sheet
from panelhouse.loaders.tables.vocabulary import is_annotation_header, is_fact_name


@dataclass(frozen=True)
class Hints:
    """What is known from outside the table. With `ask`, columns of doubtful role are refused."""

    globs: Sequence[str]
    samples: Collection[str]
    features: Collection[str]
    ask: bool


@dataclass(frozen=True)
class Matrix:
    """`values` is features by samples. `annotation` has a row for each feature, with its id first."""

    sample_ids: list[str]
    values: NDArray[np.float64]
    facts: Facts
    annotation: Sheet
    notes: tuple[str, ...]

    @property
    def feature_ids(self) -> list[str]:
        return self.annotation.columns[0]


def split_matrix(grid: Grid, hints: Hints) -> Matrix:
    """`grid` has a header row of names, perhaps rows that describe the features, and a row for each sample."""
    described = _annotation_rows(grid, hints)
    rows = np.setdiff1d(np.arange(1, grid.shape[0]), described)
    if not rows.size:
        raise LoadError(f"{grid.name} has a header but no samples. Check that this is the whole file.")
    naming = feature_id_row(grid, described, hints.features)
    headers, body = grid.row(naming), grid.part(rows)
    if grid.is_transposed:
        refuse_values_as_ids(grid.part([naming], slice(1, None)), headers[0])
    id_column, skipped = sample_id_column(body, headers, samples=hints.samples, features=hints.features)
    columns = np.setdiff1d(np.arange(grid.shape[1]), skipped)
    roles = assign_roles(
        body.part(columns=columns),
        [headers[at] for at in columns],
        globs=_globs(hints, headers, skipped),
        known=hints.features,
        ask=hints.ask,
    )
    features, attributes = columns[roles.features], columns[roles.attributes]
    limits.check_shape(grid.name, samples=len(rows), features=len(features))
    notes = list(roles.notes)

    if id_column is None:
        sample_ids = [f"sample_{number:0{len(str(len(rows)))}}" for number in range(1, len(rows) + 1)]
        notes.append(f"The samples have no ids, so they are numbered in order from {sample_ids[0]}.")
    else:
        sample_ids = body.column(id_column)
        refuse_bad_ids(body.part(columns=[id_column]), sample_ids, "sample")
    labels = text_sheet(grid.part([naming, *rows], attributes))
    if grid.is_transposed and 0 in attributes and not is_fact_name(headers[0]):
        labels.headers[0] = "title"  # The corner names the features, not the labels beside it.
    facts = labels.facts(sample_ids)
    if id_column is not None and (grid.is_transposed or not facts):
        facts.setdefault("title", dict(zip(sample_ids, sample_ids, strict=True)))

    others = [row for row in (0, *described) if row != naming]
    cells = grid.part([naming, *others], features).text_rows()
    titles = [headers[0] if grid.is_transposed else "", *grid.part(others).column(0)]
    refuse_bad_ids(grid.part([naming], features).transposed(), cells[0], "feature")
    if others:
        notes.append(f"Read as descriptions of the features, not as samples: {listed(titles[1:])}.")
    block = body.part(columns=features).transposed()
    refuse_text(block, cells[0], sample_ids, may_be_attribute=True)
    return Matrix(sample_ids, block_values(block), facts, Sheet(grid.name, titles, cells), tuple(notes))


def _globs(hints: Hints, headers: list[str], skipped: list[int]) -> list[str]:
    """Naming the column of ids as an attribute does no harm."""
    return [glob for glob in hints.globs if glob.lower() not in {headers[at].lower() for at in skipped}]


def _annotation_rows(grid: Grid, hints: Hints) -> list[int]:
    """Rows of symbols, descriptions, positions or units: text where the other rows have numbers."""
    kinds, names = grid.kinds[1:, 1:], grid.column(0)[1:]
    is_number = kinds >= NUMBER
    if not (is_numeric := is_number.any(axis=0)).any():
        return []
    numbers, texts = is_number.sum(axis=1), (kinds == TEXT).sum(axis=1, where=is_numeric)
    is_named = np.array([is_annotation_header(name) for name in names], bool)
    if grid.is_transposed:
        is_counter = [not name and counts_up(grid.part([row], slice(1, None))) for row, name in enumerate(names, 1)]
        is_named |= np.isin(names, ("t", "B")) & ("logFC" in names)  # limma's statistics
        is_annotation = (texts > numbers) | is_named | is_counter
    else:
        # These follow the header. Further down, text is a sample that failed or a repeated header, and is refused.
        is_text = (numbers == 0) & (texts > is_numeric.sum() / 2) & ((texts > 2) | [not name for name in names])
        is_annotation = np.logical_and.accumulate(is_text | (is_named & (len(set(names)) == len(names))))
    for row in np.flatnonzero(is_annotation & ~is_named & (texts > 0)).tolist():
        is_annotation[row] = not is_measured(grid.part([row + 1], 1 + np.flatnonzero(is_numeric)).transposed())
    return [int(row) + 1 for row in np.flatnonzero(is_annotation) if names[row] not in hints.samples]
