"""Olink's long table, with a row for each sample and assay."""

import re
from collections import Counter
from dataclasses import replace

from panelhouse.loaders.choices import Quantity
from panelhouse.loaders.errors import listed
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.olink.cells import highest, is_control, mark_gaps, separated, worst
from panelhouse.loaders.tables.formats.plates import PLATE, QC, SAMPLE_TYPE
from panelhouse.loaders.tables.formats.reports import value_column
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.long import Pivot
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.repeats import with_runs_apart
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.sheets import text_sheet

_VALUES = ("NPX", "Quantified_value", "QuantifiedValue", "PCNormalizedNPX")
_QUANTITIES = {"npx": Quantity.LOGARITHM, "quant": Quantity.CONCENTRATION}
_QC = ("SampleQC", "QC_Warning")
_TYPES = ("SampleType", "Sample_Type")
_LIMITS = ("LOD", "MaxLOD", "Plate_LOD", "LODNPX")
# Columns that vary with the assay or the well, though a small file may not show it.
_NOT_OF_SAMPLES = re.compile(
    r"|index|olinkid|uniprot|assay.*|missingfreq|panel.*|block|.*lo[dq].*|.*npx|count|normalization|unit"
    r"|quantified.*|qcdeviation.*|dataanalysisrefid|.*version|intracv|intercv"
    r"|sampleid|plateid|sampleqc|qcwarning|sampletype"
)


def read_long(file: TableFile, request: Request) -> Matrix:
    table = file.table(["SampleID"], ["OlinkID"])
    names, ids = table.cells("SampleID"), table.cells("OlinkID")
    runs = _runs(table, names, ids)
    pivot = Pivot(table, runs, ids)
    column = value_column(table, request, *_VALUES)
    notes = mark_gaps(table.body.part(columns=[column]))
    matrix = pivot.matrix(column, request).noting(*notes)
    extra = [at for at, header in enumerate(table.headers) if not _NOT_OF_SAMPLES.fullmatch(header_key(header))]
    facts, _, others = pivot.sorted_out(extra)
    facts[PLATE] = {id_: " + ".join(sorted(own)) for id_, own in pivot.per_sample(table.cells("PlateID")).items()}
    facts[QC] = {id_: worst(own) for id_, own in pivot.per_sample(table.cells(*_QC)).items()}
    facts[SAMPLE_TYPE] = {id_: own[0].lower() for id_, own in pivot.per_sample(table.cells(*_TYPES)).items()}
    described = {
        key: {id_: own[0] for id_, own in pivot.per_feature(table.cells(key)).items()} for key in ("assay", "panel")
    }
    quantity = next((own for word, own in _QUANTITIES.items() if word in table.headers[column].lower()), None)
    if quantity is Quantity.LOGARITHM and (at := table.find(*_LIMITS)) is not None:
        limits = pivot.per_feature(text_sheet(table.grid.part(columns=[at])).columns[0])
        described["lod"] = highest(limits)
    kinds = pivot.per_feature(table.cells("AssayType"))
    controls = [id_ for id_ in pivot.feature_ids if is_control(described["assay"].get(id_, ""), *kinds.get(id_, ()))]
    matrix = replace(
        pivot.described(matrix, {"uniprot": separated(table.cells("UniProt")), "symbol": table.cells("Assay")}),
        facts=facts,
        feature_facts=described,
        controls=frozenset(controls),
        quantity=quantity,
    )
    if others:
        matrix = matrix.noting(f"Columns that vary with both sample and assay, left out: {listed(others)}.")
    name_of = dict(zip(runs, names, strict=True))
    return with_runs_apart(matrix, [name_of[id_] for id_ in matrix.sample_ids])


def _runs(table: Headed, names: list[str], ids: list[str]) -> list[str]:
    """Each row's sample. One that has an assay twice was run twice, and its wells tell the runs of a panel apart."""
    twice = {name for (name, _), count in Counter(zip(names, ids, strict=True)).items() if count > 1}
    if not twice:
        return names
    rows = list(zip(names, table.cells("Panel"), table.cells("PlateID"), table.cells("WellID", "Index"), strict=True))
    turns: Counter[tuple[str, ...]] = Counter()
    runs = {}
    for well in sorted({row for row in rows if row[0] in twice}):
        turns[well[:2]] += 1
        runs[well] = well[0] if turns[well[:2]] == 1 else f"{well[0]}#{turns[well[:2]]}"
    return [runs.get(row, row[0]) for row in rows]
