"""Salmon's quantification of one sample."""

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.formats.reports import value_column
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.runs import sample_of_file


class Salmon(ByColumns):
    name = FormatName.SALMON
    title = "Salmon"
    files = "`quant.sf` or `quant.genes.sf`; a folder with a `quant.sf` in each sample's folder"
    values = "`NumReads`"
    globs = ("quant.sf", "quant.sf.gz", "*[._]quant.sf", "*[._]quant.sf.gz")

    ids = ("Name",)
    described = {"length": ("Length",)}

    def recognises(self, file: TableFile) -> bool:
        return bool(file.headers(self.ids, ["EffectiveLength"], ["NumReads"]))

    def read(self, file: TableFile, request: Request) -> Matrix:
        table = file.table(self.ids)
        column = value_column(table, request, "NumReads")
        sample = sample_of_file(file.path, r"[._-]?(quant)?(\.genes)?")
        return self.matrix_of(table, {column: sample}, Quantity.COUNTS if column == table.find("NumReads") else None)
