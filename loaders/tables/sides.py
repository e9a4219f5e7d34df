"""Sample sheets and feature sheets, joined to a matrix."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from panelhouse.loaders.arrays import text_array, text_table
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.genes.annotation import control_ids, feature_annotation, names_from_ids
from panelhouse.loaders.records import FEATURE_NAMES
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.joining import keyed_sheet
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.sheets import Sheet
from panelhouse.loaders.tables.sources import Opened, TableSource, open_cells, open_table
from panelhouse.loaders.tables.vocabulary import IdHeader, id_header


def open_side(option: str, side: "TableSource | None", table: object, sheet: str | None) -> Opened | None:
    """The sheet that an option names. In the table's own workbook, it is another sheet than the table's."""
    if side is None:
        return None
    if not (
        isinstance(side, str | os.PathLike) and isinstance(table, Path) and Path(side).resolve() == table.resolve()
    ):
        return open_table(side)
    others = [open_table(side, sheet=name) for name in open_cells(side, sheet=sheet).other_sheets]
    wants_samples = option == "--samples"
    fitting = [each for each in others if (max(map(id_header, each.grid.row(0))) >= IdHeader.PERSON) == wants_samples]
    if len(fitting or others) != 1:
        raise LoadError(
            f"{option} is the table's own file, {side}, and it does not have just one other sheet that fits. "
            f"Save that sheet as a file of its own, or leave out {option}."
        )
    [chosen] = fitting or others
    return replace(chosen, notes=(f"{option} is {chosen.grid.name}.", *chosen.notes))


def with_sample_sheet(matrix: Matrix, grid: Grid) -> Matrix:
    keys, sheet, notes = keyed_sheet(grid, matrix.sample_ids, "sample", matrix.other_names)
    described = set(keys) - {""}
    # A second run of a sample takes the row of the first.
    rows = {id_: id_ if id_ in described else matrix.other_names.get(id_) for id_ in matrix.sample_ids}
    facts = dict(matrix.facts)
    for key, by_row in sheet.facts(keys).items():
        values = {id_: by_row[row] for id_, row in rows.items() if row in by_row}
        own = facts.get(key, {})
        if key != "title" and any(own.get(id_, value) != value for id_, value in values.items()):
            notes.append(f"The table and the sample sheet differ in '{key}'; the sheet's values are used.")
        facts[key] = own | values
    if absent := [id_ for id_, row in rows.items() if row not in described]:
        notes.append(f"Not in the sample sheet, so without its attributes: {listed(absent)}.")
    if unused := keys.count(""):
        notes.append(f"Rows of the sample sheet that match no sample of the table: {unused:,}.")
    return replace(matrix, facts=facts).noting(*notes)


def gene_names(matrix: Matrix, ids: list[str], grid: Grid | None) -> tuple[pa.Table, frozenset[str], list[str]]:
    """A feature's names come from the feature sheet, else from the table's own columns, else from its name.

    `ids` are the matrix's features, with the repeats told apart.
    """
    own, notes = matrix.annotation, []
    repeats = [(id_, name) for id_, name in zip(ids, matrix.feature_ids, strict=True) if id_ != name]
    distinct = list(dict.fromkeys(matrix.feature_ids))
    names = _for_repeats_too(names_from_ids(distinct, header=own.headers[0]), repeats)
    controls = control_ids(distinct) | matrix.controls.intersection(distinct)
    controls |= {id_ for id_, name in repeats if name in controls}
    if len(own.headers) > 1:
        found, flagged = _annotation(ids, own.without(0))
        names, controls = _overruled(names, found, flagged), controls | flagged
    if grid:
        keys, sheet, _ = keyed_sheet(grid, distinct, "feature")
        found, flagged = _annotation(keys, sheet)
        flagged |= {id_ for id_, name in repeats if name in flagged}
        names, controls = _overruled(names, _for_repeats_too(found, repeats), flagged), controls | flagged
        if absent := len(set(distinct) - set(keys)):
            notes.append(f"Features that are not in the feature sheet: {absent:,} of {len(distinct):,}.")
    if controls:
        notes.append(f"Controls, contaminants and decoys, which are never candidate markers: {len(controls):,}.")
    return _overruled(names, text_table([], FEATURE_NAMES), frozenset(controls)), frozenset(controls), notes


def _annotation(keys: list[str], sheet: Sheet) -> tuple[pa.Table, frozenset[str]]:
    return feature_annotation(Sheet(sheet.name, ["\0", *sheet.headers], [keys, *sheet.columns]).table(), "\0")


def _overruled(names: pa.Table, found: pa.Table, controls: frozenset[str]) -> pa.Table:
    replaced = text_array([*found["feature_id"].to_pylist(), *controls])
    return pa.concat_tables([names.filter(pc.invert(pc.is_in(names["feature_id"], replaced))), found])


def _for_repeats_too(names: pa.Table, repeats: list[tuple[str, str]]) -> pa.Table:
    if not repeats:
        return names
    of_name = defaultdict(list)
    for feature_id, name, kind in zip(*names.to_pydict().values(), strict=True):
        of_name[feature_id].append((name, kind))
    copies = [(repeat, *found) for repeat, first in repeats for found in of_name[first]]
    return pa.concat_tables([names, text_table(copies, FEATURE_NAMES)])
