"""DIA-NN's matrices and its main report."""

import numpy as np

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import NOT_OF_THE_SAMPLE, ByColumns
from panelhouse.loaders.tables.formats.reports import read_report
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.numbers import column_values
from panelhouse.loaders.tables.request import Request

_RUNS = ("Run", "File.Name")
_GROUPS = ("Protein.Group",)
# The report is filtered by precursor alone. These are the further cuts with which DIA-NN makes its own matrices.
_CUTS = {"Global.PG.Q.Value": 0.01, "PG.Q.Value": 0.05}


class DiaNn(ByColumns):
    name = FormatName.DIANN
    title = "DIA-NN"
    files = "`pg_matrix.tsv`, `pr_matrix.tsv`, `gg_matrix.tsv`; `report.tsv` or `report.parquet`"
    values = (
        "The runs' columns. From the report, `PG.MaxLFQ` of the groups with a global q-value up to 0.01 and one in "
        "the run up to 0.05. Zeros are gaps."
    )
    extras = "`cRAP-` and `Cont_` proteins are controls."

    ids = ("Precursor.Id", *_GROUPS, "Genes")
    genes = {"symbol": ("Genes",), "uniprot": _GROUPS}
    flags = {"Protein.Group": NOT_OF_THE_SAMPLE}
    others = (
        "Protein.Ids", "Protein.Names", "First.Protein.Description", "N.Sequences", "N.Proteotypic.Sequences",
        "Proteotypic", "Stripped.Sequence", "Modified.Sequence", "Precursor.Charge",
    )  # fmt: skip
    quantity = Quantity.INTENSITY
    zero_is_gap = True

    def recognises(self, file: TableFile) -> bool:
        own = ("Protein.Names", "First.Protein.Description", "PG.MaxLFQ", "Precursor.Id")
        return bool(file.headers(_GROUPS, own) or file.headers(["Genes"], ["N.Proteotypic.Sequences"]))

    def read(self, file: TableFile, request: Request) -> Matrix:
        table = file.table(self.ids)
        if table.find(*_RUNS) is None:
            return self.read_the_rest(table, request)
        for name, cut in _CUTS.items():
            if (at := table.find(name)) is not None:
                q_values = column_values(table.body, at)
                table = table.with_rows(np.flatnonzero(~(q_values > cut)), f"with '{name}' over {cut}")
        values = ("PG.MaxLFQ", "PG.Normalised", "PG.Quantity")
        return read_report(self, table, request, runs=_RUNS, proteins=_GROUPS, values=values)
