"""SomaScan's ADAT files, and the tables that SomaDataIO writes from them."""

import re

import numpy as np

from panelhouse.loaders.choices import FormatName
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import CutOffError
from panelhouse.loaders.tables.body import refuse_ragged
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.format import Format
from panelhouse.loaders.tables.formats.plates import PLATE, QC, SAMPLE_TYPE, control_sample_notes, refuse_columns
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.numbers import block_values, refuse_text
from panelhouse.loaders.tables.repeats import told_apart, with_runs_apart
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.sheets import Facts, Sheet, text_sheet
from panelhouse.loaders.tables.units import intensity_or_logarithm

_TABLE = "^TABLE_BEGIN"
_SEQ_ID = re.compile(r"(?:seq\.)?(\d{4,5})[-.](\d{1,3})(?:_\d+)?")
_GENES = {"EntrezGeneID": "entrez", "UniProt": "uniprot", "EntrezGeneSymbol": "symbol"}
_DESCRIBED = {"Target": "target", "Dilution": "dilution", "ColCheck": QC, "eLOD": "lod"}
_KEYS = {"plateid": PLATE, "rowcheck": QC, "sampletype": SAMPLE_TYPE}


class SomaScan(Format):
    name = FormatName.SOMASCAN
    title = "SomaScan"
    files = "ADAT; a table with `SampleId` and columns such as `seq.10000.28`"
    values = "The RFU of each `SeqId`"
    extras = (
        "Reagents that are not for a human protein are controls. Samples get `plate`, `qc`, `sample type` and their "
        "other fields; features get `target`, `dilution` and `qc`."
    )

    def recognises(self, file: TableFile) -> bool:
        is_flat = any(header.startswith("seq.") for header in file.headers(["SampleId"], ["PlateId", "SampleType"]))
        return is_flat or "^HEADER" in file.first_column[:5]

    def read(self, file: TableFile, request: Request) -> Matrix:
        refuse_columns(file, request)
        table, columns, reagents = _parts(file) if "^HEADER" in file.first_column[:5] else _flat_parts(file)
        ids = [_SEQ_ID.sub(r"\1-\2", id_) for id_ in reagents["SeqId"]]
        names = table.body.column(table.need("SampleId"))
        sample_ids = told_apart([name or "unnamed" for name in names])
        block = table.body.part(columns=columns).transposed()
        refuse_text(block, ids, sample_ids)
        values = block_values(block)
        facts = _sample_facts(table, columns, sample_ids)
        # The format separates several genes by spaces or bars.
        genes = {
            kind: [re.sub(r"[ ,|]+", ";", cell) for cell in reagents[own]]
            for own, kind in _GENES.items()
            if own in reagents
        }
        described = {key: reagents[own] for own, key in _DESCRIBED.items() if own in reagents}
        blank = [""] * len(ids)
        kinds = zip(ids, reagents.get("Type", blank), reagents.get("Organism", blank), strict=True)
        matrix = Matrix(
            sample_ids,
            values,
            facts,
            Sheet(file.name, ["", *genes], [ids, *genes.values()]),
            tuple(control_sample_notes(facts)),
            feature_facts=Sheet(file.name, list(described), list(described.values())).facts(ids),
            controls=frozenset(id_ for id_, kind, organism in kinds if _is_control(kind, organism)),
            quantity=intensity_or_logarithm(values),
        )
        return with_runs_apart(matrix, names)


def _sample_facts(table: Headed, values: list[int], sample_ids: list[str]) -> Facts:
    not_fields = {*values, table.need("SampleId")}
    fields = [at for at, header in enumerate(table.headers) if header and at not in not_fields]
    written = text_sheet(table.grid.part(columns=fields)).facts(sample_ids)
    facts = {_KEYS.get(key, key): own for key, own in written.items()}
    for key in facts.keys() & {QC, SAMPLE_TYPE}:
        facts[key] = {id_: text.lower() for id_, text in facts[key].items()}
    return facts


def _parts(file: TableFile) -> tuple[Headed, list[int], dict[str, list[str]]]:
    """The samples' table, its columns of values, and the rows above it, which describe those columns."""
    if _TABLE not in file.first_column:
        raise CutOffError(file.name, f"it lacks the line {_TABLE}")
    start = file.first_column.index(_TABLE) + 1
    top = next((row for row in range(start, len(file.first_column) - 1) if file.first_column[row]), None)
    if top is None:
        raise CutOffError(file.name, "it ends before its first sample")
    above = file.grid.part(slice(start, top))
    is_filled = above.kinds.any(axis=0)
    corner = int(is_filled.argmax())
    columns = np.flatnonzero(is_filled)[1:].tolist()
    reagents = dict(zip(above.column(corner), above.part(columns=columns).text_rows(), strict=True))
    if "SeqId" not in reagents or not columns:
        raise LoadError(f"{file.name} has no row of SeqIds after {_TABLE}.")
    grid = file.grid.part(slice(top, None))
    refuse_ragged(file.grid.part([start, *range(top + 1, file.grid.shape[0])], slice(columns[-1] + 1)), short_too=True)
    return Headed(grid), columns, reagents


def _flat_parts(file: TableFile) -> tuple[Headed, list[int], dict[str, list[str]]]:
    table = file.table(["SampleId"])
    if not (columns := [at for at, header in enumerate(table.headers) if _SEQ_ID.fullmatch(header)]):
        raise LoadError(f"{file.name} has no columns named by a SeqId, such as seq.10000.28.")
    return table, columns, {"SeqId": [table.headers[at] for at in columns]}


def _is_control(kind: str, organism: str) -> bool:
    return kind.lower() not in ("", "protein") or not (not organism or re.search("(?i)human|sapiens", organism))
