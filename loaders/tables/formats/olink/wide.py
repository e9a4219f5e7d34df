"""Olink's wide sheet: rows that name the assays, a row for each sample, and rows of limits."""

import re
from itertools import compress

from panelhouse.loaders.choices import Quantity
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.olink.cells import highest, is_control, mark_gaps, separated, worst
from panelhouse.loaders.tables.formats.plates import PLATE, QC
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.numbers import block_values, refuse_text
from panelhouse.loaders.tables.repeats import told_apart, with_runs_apart
from panelhouse.loaders.tables.sheets import Sheet, text_sheet

_TOP_ROWS = {"panel", "assay", "uniprotid", "olinkid", "unit"}
_BOTTOM_ROWS = re.compile(r"(max|plate)?[lu]?lo[dq]|missingdatafreq|normalization|assaywarning|lowestquantifiablelevel")


def read_wide(file: TableFile) -> Matrix:
    grid, keys = file.grid, list(map(header_key, file.first_column))
    top = {key: row for row, key in enumerate(keys[:15]) if key in _TOP_ROWS}
    bottom = [row for row, key in enumerate(keys) if _BOTTOM_ROWS.fullmatch(key)]
    rows = [row for row in range(max(top.values(), default=0) + 1, min(bottom, default=len(keys))) if keys[row]]
    if "assay" not in top or not rows:
        raise LoadError(f"{file.name} has neither the columns SampleID and OlinkID, nor a row 'Assay' above samples.")
    above = {key: grid.row(row) for key, row in top.items()}
    assays, blank = above["assay"], [""] * grid.shape[1]
    kinds = list(map(header_key, assays))
    columns = [at for at, kind in enumerate(kinds) if at and kind and not kind.startswith(("plateid", "qc"))]
    ids = [above.get("olinkid", blank)[at] or assays[at] for at in columns]
    names = [file.first_column[row] for row in rows]
    sample_ids = told_apart(names)
    notes = mark_gaps(grid.part(rows, columns))
    block = grid.part(rows, columns).transposed()
    refuse_text(block, ids, sample_ids)

    def of_samples(kind: str) -> dict[str, list[str]]:
        cells = grid.part(rows, [at for at, own in enumerate(kinds) if own == kind]).text_rows()
        return {id_: sorted(set(own) - {""}) for id_, own in zip(sample_ids, cells, strict=True) if any(own)}

    def of_features(key: str) -> list[str]:
        return [above.get(key, blank)[at] for at in columns]

    limits = text_sheet(grid.part([row for row in bottom if keys[row].endswith("lod")], [0, *columns]).transposed())
    described = Sheet(file.name, ["assay", "panel"], [of_features("assay"), of_features("panel")]).facts(ids)
    matrix = Matrix(
        sample_ids,
        block_values(block),
        {
            PLATE: {id_: " + ".join(own) for id_, own in of_samples("plateid").items()},
            QC: {id_: worst(own) for id_, own in of_samples("qcwarning").items()},
        },
        Sheet(file.name, ["", "uniprot", "symbol"], [ids, separated(of_features("uniprotid")), of_features("assay")]),
        feature_facts=described | {"lod": highest({id_: own for id_, *own in zip(ids, *limits.columns, strict=True)})},
        controls=frozenset(compress(ids, map(is_control, of_features("assay")))),
        quantity=_quantity(file.first_column[: max(top.values()) + 1]),
    )
    return with_runs_apart(matrix.noting(*notes), names)


def _quantity(titles: list[str]) -> Quantity | None:
    """The first cells of the rows above the samples say what was exported. Raw Ct values are neither."""
    words = set(" ".join(titles).lower().split())
    if words & {"quantified", "unit"}:
        return Quantity.CONCENTRATION
    return None if "ct" in words else Quantity.LOGARITHM
