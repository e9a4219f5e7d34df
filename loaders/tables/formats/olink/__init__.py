"""Olink's exports: the long table of any product, and the wide workbook of Target, Flex and Focus."""

import re

from panelhouse.loaders.choices import FormatName
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.format import Format
from panelhouse.loaders.tables.formats.olink.long import read_long
from panelhouse.loaders.tables.formats.olink.wide import read_wide
from panelhouse.loaders.tables.formats.plates import SAMPLE_TYPE, STUDY_SAMPLE, control_sample_notes, refuse_columns
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request

__all__ = ["Olink"]

_CONTROL_SAMPLE = re.compile(
    r"(?i)control[ _]?sample.*|(neg(ative)?|plate)[ _]?(ctrl|control).*|(ipc|calibrator)([\W_\d].*)?"
)


class Olink(Format):
    name = FormatName.OLINK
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
        if file.headers(["SampleID"], ["OlinkID"]):
            matrix = read_long(file, request)
        else:
            refuse_columns(file, request)
            matrix = read_wide(file)
        types = {id_: "control" if _CONTROL_SAMPLE.fullmatch(id_) else STUDY_SAMPLE for id_ in matrix.sample_ids}
        matrix.facts[SAMPLE_TYPE] = types | matrix.facts.get(SAMPLE_TYPE, {})
        return matrix.noting(*control_sample_notes(matrix.facts))
