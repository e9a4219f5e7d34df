"""Olink's exports: the long table of any product, and the wide workbook of Target, Flex and Focus."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from panelhouse.loaders.choices import Quantity, Zero
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.format import Format
from panelhouse.loaders.tables.formats.plates import PASSED, PLATE, QC, SAMPLE_TYPE, STUDY_SAMPLE, control_sample_notes
from panelhouse.loaders.tables.formats.reports import value_column
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.long import Pivot
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.missing import Missing
from panelhouse.loaders.tables.numbers import block_values, refuse_text
from panelhouse.loaders.tables.repeats import told_apart, with_runs_apart
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.sheets import Sheet, text_sheet

_VALUES = ("NPX", "Quantified_value", "QuantifiedValue", "PCNormalizedNPX")
_QC = ("SampleQC", "QC_Warning")
_TYPES = ("SampleType", "Sample_Type")
_LIMITS = ("LOD", "MaxLOD", "Plate_LOD", "LODNPX")
# Columns that vary with the assay or the well, though a small file may not show it.
_NOT_OF_SAMPLES = re.compile(
    r"|index|olinkid|uniprot|assay.*|missingfreq|panel.*|block|.*lo[dq].*|.*npx|count|normalization|unit"
    r"|quantified.*|qcdeviation.*|dataanalysisrefid|.*version|intracv|intercv|sampleid|plateid|sampleqc|qcwarning|sampletype"
)
_TOP_ROWS = {"panel", "assay", "uniprotid", "olinkid", "unit"}
_BOTTOM_ROWS = re.compile(r"(max|plate)?[lu]?lo[dq]|missingdatafreq|normalization|assaywarning|lowestquantifiablelevel")
_CONTROL_SAMPLE = re.compile(
    r"(?i)control[ _]?sample.*|(neg(ative)?|plate)[ _]?(ctrl|control).*|(ipc|calibrator)([\W_\d].*)?"
)
_CONTROL_ASSAY = re.compile(r"(?i).*\b(ctrl|control)\b.*|.*_ctrl")
_NO_VALUE = Missing.of(["No Data", "> ULOQ", ">ULOQ"])


class Olink(Format):
    name = "olink"
    title = "Olink"
    files = "The long CSV, Parquet or zip; the wide workbook"
    values = "`NPX`, which is a logarithm, else the quantified value, for each `OlinkID`. NPX under the LOD is kept."
    extras = (
        "Control assays are controls. Samples get `plate`, `qc` (the worst of their panels) and `sample type`; "
        "features get `assay`, `panel` and `lod` (the highest of their plates)."
    )

    def recognises(self, file: TableFile) -> bool:
        keys = set(map(header_key, file.first_column[:15]))
        return bool(file.headers(["SampleID"], ["OlinkID"])) or (
            "assay" in keys and bool(keys & {"olinkid", "uniprotid"})
        )

    def read(self, file: TableFile, request: Request) -> Matrix:
        matrix = _read_long(file, request) if file.headers(["SampleID"], ["OlinkID"]) else _read_wide(file)
        types = {id_: "control" if _CONTROL_SAMPLE.fullmatch(id_) else STUDY_SAMPLE for id_ in matrix.sample_ids}
        matrix.facts[SAMPLE_TYPE] = types | matrix.facts.get(SAMPLE_TYPE, {})
        return replace(matrix, zero=Zero.VALUE).noting(*control_sample_notes(matrix.facts))


def _read_long(file: TableFile, request: Request) -> Matrix:
    table = file.table(["SampleID"], ["OlinkID"])
    names, ids = table.cells("SampleID"), table.cells("OlinkID")
    runs = _runs(table, names, ids)
    pivot = Pivot(table, runs, ids)
    column = value_column(table, request, *_VALUES)
    _NO_VALUE.mark_words(table.body.part(columns=[column]))
    matrix = pivot.matrix(column, request)
    extra = [at for at, header in enumerate(table.headers) if not _NOT_OF_SAMPLES.fullmatch(header_key(header))]
    facts, _, others = pivot.sorted_out(extra)
    facts[PLATE] = {id_: " + ".join(sorted(own)) for id_, own in pivot.per_sample(table.cells("PlateID")).items()}
    facts[QC] = {id_: _worst(own) for id_, own in pivot.per_sample(table.cells(*_QC)).items()}
    facts[SAMPLE_TYPE] = {id_: own[0].lower() for id_, own in pivot.per_sample(table.cells(*_TYPES)).items()}
    described = {
        key: {id_: own[0] for id_, own in pivot.per_feature(table.cells(key)).items()} for key in ("assay", "panel")
    }
    is_npx = "npx" in table.headers[column].lower()
    if is_npx and (at := table.find(*_LIMITS)) is not None:
        limits = pivot.per_feature(text_sheet(table.grid.part(columns=[at])).columns[0])
        described["lod"] = _highest(limits)
    kinds = pivot.per_feature(table.cells("AssayType"))
    controls = [id_ for id_ in pivot.feature_ids if _is_control(described["assay"].get(id_, ""), *kinds.get(id_, ()))]
    matrix = replace(
        pivot.described(matrix, {"uniprot": _separated(table.cells("UniProt")), "symbol": table.cells("Assay")}),
        facts=facts,
        feature_facts=described,
        controls=frozenset(controls),
        quantity=Quantity.LOGARITHM
        if is_npx
        else Quantity.CONCENTRATION
        if "quant" in table.headers[column].lower()
        else None,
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


def _read_wide(file: TableFile) -> Matrix:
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
    _NO_VALUE.mark_words(grid.part(rows, columns))
    block = grid.part(rows, columns).transposed()
    refuse_text(block, ids, sample_ids)

    def of_samples(kind: str) -> dict[str, list[str]]:
        cells = grid.part(rows, [at for at, own in enumerate(kinds) if own == kind]).text_rows()
        return {id_: sorted(set(own) - {""}) for id_, own in zip(sample_ids, cells, strict=True) if any(own)}

    def of_features(key: str) -> list[str]:
        return [above.get(key, blank)[at] for at in columns]

    limits = text_sheet(grid.part([row for row in bottom if keys[row].endswith("lod")], [0, *columns]).transposed())
    described = Sheet(file.name, ["assay", "panel"], [of_features("assay"), of_features("panel")]).facts(ids)
    titles = " ".join(file.first_column[: min(top.values())])
    is_quantified = "unit" in top or "quantified" in titles.lower()
    matrix = Matrix(
        sample_ids,
        block_values(block),
        {
            PLATE: {id_: " + ".join(own) for id_, own in of_samples("plateid").items()},
            QC: {id_: _worst(own) for id_, own in of_samples("qcwarning").items()},
        },
        Sheet(file.name, ["", "uniprot", "symbol"], [ids, _separated(of_features("uniprotid")), of_features("assay")]),
        feature_facts=described | {"lod": _highest({id_: own for id_, *own in zip(ids, *limits.columns, strict=True)})},
        controls=frozenset(compress(ids, map(_is_control, of_features("assay")))),
        quantity=Quantity.CONCENTRATION
        if is_quantified
        else None
        if re.search(r"\bCt\b", titles)
        else Quantity.LOGARITHM,
    )
    return with_runs_apart(matrix, names)


def _is_control(*names: str) -> bool:
    return any(map(_CONTROL_ASSAY.fullmatch, names))


def _separated(accessions: Sequence[str]) -> list[str]:
    """An assay for a complex joins its proteins with `_`."""
    return [cell.replace("_", ";") for cell in accessions]


def _worst(flags: Sequence[str]) -> str:
    found = sorted({flag.lower() for flag in flags} - {PASSED, "na"})
    return found[0] if found else PASSED


def _highest(limits: dict[str, list[str]]) -> dict[str, str]:
    numbers = {
        id_: [text for text in own if re.fullmatch(r"-?\d+(\.\d+)?(e-?\d+)?", text)] for id_, own in limits.items()
    }
    return {id_: max(own, key=float) for id_, own in numbers.items() if own}
