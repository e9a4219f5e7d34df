"""The tables of proteins and peptide groups that Proteome Discoverer exports."""

import re
from dataclasses import replace

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.sheets import Facts

# A file, perhaps a channel, the sample's type, and its study factors: `F1: 126, Sample, AD`.
_SAMPLE = re.compile(r"(F\d+)\W+(?:(1\d\d[NC]?D?|Light|Medium|Heavy)\W+)?(Sample|Control|Blank|Standard)\W*(.*)")
_KINDS = r"Normali[sz]ed|Scaled|Grouped|Counts?|Ratios?|by.Bio|Origin|"


class ProteomeDiscoverer(ByColumns):
    name = FormatName.PROTEOME_DISCOVERER
    title = "Proteome Discoverer"
    files = "Proteins or peptide groups, as text or a workbook, with R-friendly headers or without"
    values = "`Abundances (Normalized)`, else `Abundance`, else `Abundances (Scaled)`. Zeros are gaps."
    extras = (
        "Contaminants and proteins that are not master proteins are controls. A sample is named by its file and "
        "channel (`F1 126`), and has the attributes `sample type`, `factor 1`, `factor 2`, ..."
    )

    ids = ("Accession", "Annotated Sequence")
    genes = {"uniprot": ("Accession", "Master Protein Accessions"), "symbol": ("Gene Symbol", "Gene")}
    flags = {"Contaminant": r"true|x|\+", "Master": r".*(candidate|rejected)|none"}
    value_headers = (rf"Abundances?[\W_]*(?P<quantity>{_KINDS})[\W_]+(?P<sample>.+)",)
    quantities = dict.fromkeys(("Normalized", "Normalised", "", "Scaled"), Quantity.INTENSITY)
    zero_is_gap = True

    def recognises(self, file: TableFile) -> bool:
        return self.has_quantities(file.headers(self.ids))

    def read(self, file: TableFile, request: Request) -> Matrix:
        matrix = super().read(file, request)
        parts = list(filter(None, map(_SAMPLE.fullmatch, matrix.sample_ids)))
        ids = [" ".join(filter(None, each.group(1, 2))) for each in parts]
        if len(set(ids)) < len(matrix.sample_ids):
            return matrix
        facts: Facts = {}
        for id_, each in zip(ids, parts, strict=True):
            factors = {f"factor {n}": text.strip() for n, text in enumerate(each[4].split(","), 1) if text}
            for key, text in {"title": each[0], "sample type": each[3].lower(), **factors}.items():
                facts.setdefault(key, {})[id_] = text
        other_names = dict(zip(ids, matrix.other_names.values(), strict=True))
        return replace(matrix, sample_ids=ids, facts=facts, other_names=other_names)
