"""A folder with a file for each sample, as read counters and profilers leave it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.records import Source
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats import FORMATS, Format, format_named, read_file
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.missing import Missing
from panelhouse.loaders.tables.repeats import repeated_names
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.sheets import Facts


def read_folder(folder: Path, name: str | None, gaps: Missing, request: Request) -> tuple[Matrix, str, list[Source]]:
    """The files of one format in the folder or one level down, side by side."""
    formats = [format_named(name)] if name else list(FORMATS.values())
    for format in formats:
        paths = sorted({path for glob in format.globs for level in ("", "*/") for path in folder.glob(level + glob)})
        matrices, sources = _read_each(format, [path for path in paths if path.is_file()], gaps, request)
        if matrices:
            matrix = _side_by_side(folder, matrices, absent=format.absent)
            matrix = matrix.noting(f"Joined {len(matrices):,} files of {folder}.")
            read = {Path(source.location) for source in sources}
            if others := [path.name for path in paths if path.resolve() not in read]:
                matrix = matrix.noting(f"Files that are not {format.title}'s, left out: {listed(others)}.")
            return matrix, format.name, sources
    titles = ", ".join(format.title for format in FORMATS.values() if format.globs)
    raise LoadError(f"{folder} is a folder, and has no files of {titles}. Give the path of a file.")


def _read_each(format: Format, paths: list[Path], gaps: Missing, request: Request) -> tuple[list[Matrix], list[Source]]:
    matrices, sources = [], []
    for path in paths:
        file = TableFile(path, None, gaps)
        try:
            is_own = format.recognises(file)
        except LoadError:  # A log or an empty file; it is counted among those left out.
            is_own = False
        if is_own:
            matrices.append(read_file(file, format.name, request)[0])
            sources.append(file.opened.source)
            limits.check_shape(path.parent, samples=len(matrices), features=len(matrices[0].feature_ids))
    return matrices, sources


def _side_by_side(folder: Path, matrices: list[Matrix], *, absent: float | None) -> Matrix:
    first = matrices[0]
    sample_ids = [id_ for matrix in matrices for id_ in matrix.sample_ids]
    if repeated := repeated_names(sample_ids):
        raise LoadError(f"{folder} has more than one file for {listed(repeated)}. Keep one for each sample.")
    if unlike := [matrix for matrix in matrices if matrix.feature_ids != first.feature_ids]:
        if absent is None:
            raise LoadError(
                f"{first.annotation.name} and {unlike[0].annotation.name} do not list the same features, so they were "
                "cut off or made with different references. Keep only files that belong together."
            )
        ids = list(dict.fromkeys(id_ for matrix in matrices for id_ in matrix.feature_ids))
        rows = {id_: row for row, id_ in enumerate(ids)}
        blocks = [np.full((len(ids), len(matrix.sample_ids)), absent) for matrix in matrices]
        for block, matrix in zip(blocks, matrices, strict=True):
            block[[rows[id_] for id_ in matrix.feature_ids]] = matrix.values
        first = replace(first, annotation=replace(first.annotation, headers=[""], columns=[ids]))
    else:
        blocks = [matrix.values for matrix in matrices]
    facts: Facts = {}
    for matrix in matrices:
        for key, values in matrix.facts.items():
            facts.setdefault(key, {}).update(values)
    notes = tuple(dict.fromkeys(note for matrix in matrices for note in matrix.notes))
    return replace(first, sample_ids=sample_ids, values=np.hstack(blocks), facts=facts, notes=notes)
