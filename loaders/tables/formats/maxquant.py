"""MaxQuant's tables, which have several quantities and peptide counts for each sample."""

import re
from dataclasses import replace

import numpy as np

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.tables.cells import NUMBER
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request

_OWN_COLUMNS = ("Protein IDs", "Majority protein IDs", "Peptide counts (all)")


class MaxQuant(ByColumns):
    name = FormatName.MAXQUANT
    title = "MaxQuant"
    files = "`proteinGroups.txt`, `peptides.txt`"
    values = "`LFQ intensity`, else `Reporter intensity corrected`, else `Intensity`. Zeros are gaps."
    extras = "Reverse hits, contaminants and proteins only identified by site are controls."

    ids = ("Protein IDs", "Majority protein IDs", "Sequence")
    genes = {"symbol": ("Gene names",), "uniprot": ("Majority protein IDs", "Protein IDs", "Proteins")}
    flags = dict.fromkeys(("Reverse", "Potential contaminant", "Contaminant", "Only identified by site"), r"\+")
    value_headers = (
        r"(?P<quantity>LFQ.intensity|Reporter.intensity(.corrected|.count)?|Intensity|iBAQ)"
        r"[ ._](?!peptides$)(?P<sample>.+)",
    )
    quantities = dict.fromkeys(
        ("LFQ intensity", "Reporter intensity corrected", "Reporter intensity", "Intensity", "iBAQ"), Quantity.INTENSITY
    )
    zero_is_gap = True

    def recognises(self, file: TableFile) -> bool:
        return self.has_quantities(file.headers(self.ids)) or bool(file.headers(*[[name] for name in _OWN_COLUMNS]))

    def read(self, file: TableFile, request: Request) -> Matrix:
        table = file.table(self.ids)
        # Excel cuts a cell at 32,767 characters, as the lists of evidence ids may be, and makes a row of the rest.
        is_rest = np.array([re.fullmatch(r"\d*(;\d*)+", id_) is not None for id_ in self.feature_ids(table)])
        quantities = [at for at, header in enumerate(table.headers) if self.has_quantities([header])]
        is_rest &= ~(table.body.part(columns=quantities).kinds >= NUMBER).all(axis=1)
        table = table.with_rows(np.flatnonzero(~is_rest), "that a spreadsheet made of overlong cells")
        matrix = self.read_columns(table, request)
        return replace(matrix, facts={"title": matrix.other_names})

    def without_totals(self, samples: dict[int, str]) -> dict[int, str]:
        """Each channel is also given summed over the experiments, and each experiment summed over its labels."""
        channels = {name.partition(" ")[0] for name in samples.values() if re.match(r"(\d+|[LMH]) ", name)}
        experiments = {name[2:] for name in samples.values() if re.match(r"[LMH] ", name)}
        return {at: name for at, name in samples.items() if name not in channels and name not in experiments}
