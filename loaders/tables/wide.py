"""A table, turned so that its samples are rows, taken apart into ids, values and attributes."""

from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.tables.cells import NUMBER, TEXT, count
from panelhouse.loaders.tables.globs import named_by
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.ids import (
    counts_up,
    feature_id_row,
    lacks_feature_ids,
    refuse_bad_ids,
    refuse_values_as_ids,
    sample_id_column,
)
from panelhouse.loaders.tables.matrix import Matrix, numbered
from panelhouse.loaders.tables.numbers import block_values, refuse_text
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.roles import assign_roles, is_measured
from panelhouse.loaders.tables.sheets import Facts, Sheet, text_sheet
from panelhouse.loaders.tables.units import quantity_of, unit_sets, without_unit
from panelhouse.loaders.tables.vocabulary import (
    describes_features,
    is_annotation_header,
    is_detection_limit,
    is_fact_name,
    is_statistic,
)


def split_matrix(grid: Grid, request: Request) -> Matrix:
    """`grid` has a header row of names, perhaps rows that describe the features, and a row for each sample."""
    is_nameless = grid.is_transposed and lacks_feature_ids(grid, request.samples)
    if is_nameless:
        grid = grid.part([0, *range(grid.shape[0])])
    described = 1 + np.flatnonzero(~are_samples(grid, request))
    rows = np.setdiff1d(np.arange(1, grid.shape[0]), described)
    if not rows.size:
        raise LoadError(f"{grid.name} has a header but no samples. Check that this is the whole file.")
    naming = 0 if is_nameless else feature_id_row(grid, described.tolist(), request.features)
    headers = ["", *numbered("feature", grid.shape[1] - 1)] if is_nameless else grid.row(naming)
    if grid.is_transposed and not is_nameless:
        refuse_values_as_ids(grid.part([naming], slice(1, None)), headers[0])
    body = grid.part(rows)
    id_column, skipped = sample_id_column(body, headers, samples=request.samples, features=request.features)
    columns = np.delete(np.arange(grid.shape[1]), skipped)
    # Naming the column of ids as an attribute does no harm.
    globs = [glob for glob in request.attributes if glob.lower() not in {headers[at].lower() for at in skipped}]
    roles = assign_roles(
        body.part(columns=columns), [headers[at] for at in columns.tolist()], replace(request, attributes=globs)
    )
    features, attributes = columns[roles.features], columns[roles.attributes]
    limits.check_shape(grid.name, samples=len(rows), features=len(features))
    notes = list(roles.notes)

    ids = [headers[at] for at in features.tolist()]
    nameless = ids.count("")
    if 0 < nameless < len(ids) / 2:
        features, ids = features[list(map(bool, ids))], list(filter(None, ids))
        notes.append(f"Features without an id, left out: {nameless:,}.")

    if id_column is None:
        sample_ids = numbered("sample", len(rows))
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
    titles = grid.part(others).column(0)
    descriptions = _descriptions(grid.part(others, features), titles)
    id_title = headers[0] if grid.is_transposed else ""
    annotation = Sheet(grid.name, [id_title, *descriptions.headers], [ids, *descriptions.columns])
    refuse_bad_ids(grid.part([naming], features).transposed(), ids, "feature", may_repeat=True)
    if is_nameless:
        notes.append(f"The features have no ids, so they are numbered in order from {headers[1]}.")
    if others:
        notes.append(f"Read as descriptions or summaries, not as samples ({len(others):,}): {listed(titles)}.")
    block = body.part(columns=features).transposed()
    refuse_text(block, ids, sample_ids, may_be_attribute=not grid.is_transposed, may_be_description=grid.is_transposed)
    matrix = Matrix(sample_ids, block_values(block, are_whole=request.are_whole), facts, annotation, tuple(notes))
    matrix = replace(matrix, feature_facts=_limits(annotation), has_roles=True)
    return _in_one_unit(matrix, grid.column(0)) if grid.is_transposed else matrix


def _descriptions(rows: Grid, titles: list[str]) -> Sheet:
    """Of the rows that are no samples, those that hold words or are named as annotation."""
    is_telling = (rows.kinds == TEXT).any(axis=1)
    is_telling |= np.array([is_annotation_header(title) for title in titles], bool)
    return Sheet(rows.name, list(compress(titles, is_telling)), rows.part(np.flatnonzero(is_telling)).text_rows())


def are_samples(grid: Grid, request: Request) -> NDArray[np.bool_]:
    """For each row under the header, whether it is a sample, and not symbols, positions, units or statistics."""
    kinds, names = grid.kinds[1:, 1:], grid.column(0)[1:]
    is_number = kinds >= NUMBER
    if not (is_numeric := is_number.any(axis=0)).any():
        return np.ones(len(names), bool)
    numbers = count(is_number, axis=1)
    texts = count((kinds == TEXT) & is_numeric, axis=1)
    if grid.is_transposed:
        is_text = texts > numbers
        is_named = _columns_about_features(grid, names)
    else:
        is_text = (numbers == 0) & (texts > is_numeric.sum() / 2) & ((texts > 2) | [not name for name in names])
        is_named = _leading_rows_about_features(names, is_text)
        # Further down, text is a sample that failed or a repeated header, and is refused.
        is_text &= np.logical_and.accumulate(is_text | is_named)
    for row in np.flatnonzero(is_text & ~is_named).tolist():
        is_text[row] = not is_measured(grid.part([row + 1], 1 + np.flatnonzero(is_numeric)).transposed())
    is_summary = np.array([is_statistic(name) for name in names], bool)
    if (~is_text & ~is_named & ~is_summary).sum() > 1:
        is_named |= is_summary
    is_sample = ~(is_text | is_named) | np.array([name in request.samples for name in names], bool)
    return _chosen(grid.name, names, is_sample, is_text, request) if grid.is_transposed else is_sample


def _columns_about_features(grid: Grid, names: list[str]) -> NDArray[np.bool_]:
    """Which of the file's columns are named as annotation or as limma's statistics, or only count the rows."""
    of_limma = ("t", "B", "F", "LR") if "logFC" in names or "AveExpr" in names else ()
    is_named = [name in of_limma or is_annotation_header(name) or describes_features(name) for name in names]
    is_counter = [not name and counts_up(grid.part([row], slice(1, None))) for row, name in enumerate(names, 1)]
    return np.logical_or(is_named, is_counter)


def _leading_rows_about_features(names: list[str], is_text: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which rows are named as annotation, down to the first sample. Where names repeat, they are labels."""
    are_distinct = len(set(names)) == len(names)
    is_named = np.zeros(len(names), bool)
    for row, name in enumerate(names):
        is_annotation = is_annotation_header(name)
        if not (is_text[row] or (is_annotation and are_distinct)):
            break
        is_named[row] = is_annotation
    return is_named


def _chosen(
    file: str, names: list[str], is_sample: NDArray[np.bool_], is_text: NDArray[np.bool_], request: Request
) -> NDArray[np.bool_]:
    """The columns that --columns names, or else those of one unit. `*` stands for all that may be samples."""
    if request.columns:
        is_named = named_by("--columns", request.columns, names, file)
        specific = [glob for glob in request.columns if glob != "*" and not glob.startswith("!")]
        return is_named & (is_sample | (named_by("--columns", specific, names, file) & ~is_text))
    positions = np.flatnonzero(is_sample)
    for columns in list(unit_sets(list(compress(names, is_sample))).values())[1:]:
        is_sample[positions[columns]] = False
    return is_sample


def _in_one_unit(matrix: Matrix, names: list[str]) -> Matrix:
    """Where the samples are one of several units' columns, the unit is no part of their ids."""
    sets = unit_sets(names)
    for glob, columns in sets.items():
        if {names[at] for at in columns} == set(matrix.sample_ids):
            short = {name: without_unit(name, glob) for name in matrix.sample_ids}
            facts = {key: {short[id_]: text for id_, text in own.items()} for key, own in matrix.facts.items()}
            facts["title"] = {id_: id_ for id_ in short.values()}
            other_names = {id_: name for name, id_ in short.items()}
            matrix = replace(matrix, sample_ids=list(short.values()), facts=facts, other_names=other_names)
            are_whole = (matrix.values % 1 == 0).mean() > 0.5
            matrix = replace(matrix, quantity=quantity_of(glob) if are_whole else None)
            return matrix.noting(f"Each sample is there in {len(sets)} units. Took '{glob}'; --columns takes another.")
    return matrix


def _limits(annotation: Sheet) -> Facts:
    limits = {header.lower(): cells for header, cells in annotation.items() if is_detection_limit(header)}
    return Sheet(annotation.name, list(limits), list(limits.values())).facts(annotation.columns[0])
