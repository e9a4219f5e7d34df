"""The profiles and final reports of Illumina's GenomeStudio."""

import re

import numpy as np

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.errors import listed
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request

_QUANTITY = r"(?P<quantity>AVG_Signal|AVG_Beta)"


class GenomeStudio(ByColumns):
    name = FormatName.GENOMESTUDIO
    title = "GenomeStudio"
    files = "A sample probe, gene or methylation profile, alone or as the first table of a final report"
    values = "`AVG_Signal` or `AVG_Beta`"

    ids = ("PROBE_ID", "ID_REF", "ProbeID", "IlmnID", "TargetID", "SYMBOL")
    genes = {"entrez": ("ENTREZ_GENE_ID",), "symbol": ("SYMBOL", "UCSC_RefGene_Name", "ILMN_GENE", "TargetID")}
    value_headers = (rf"(?P<sample>.+)[.: _-]{_QUANTITY}", rf"{_QUANTITY}[.: _-](?P<sample>.+)")
    quantities = {"AVG_Signal": Quantity.INTENSITY, "AVG_Beta": None}

    def recognises(self, file: TableFile) -> bool:
        return self.has_quantities(file.headers(self.ids))

    def read(self, file: TableFile, request: Request) -> Matrix:
        top = file.header_row(self.ids) or 0
        lone = [row for row in np.flatnonzero(np.count_nonzero(file.grid.kinds, axis=1) == 1).tolist() if row > top]
        texts = zip(lone, map("".join, file.grid.part(lone).text_rows()), strict=True)
        later = {row: text for row, text in texts if re.fullmatch(r"\[.+\]", text)}
        matrix = self.read_columns(file.table(self.ids, end=min(later, default=None)), request)
        return matrix.noting(f"Further sections, left out: {listed(list(later.values()))}.") if later else matrix
