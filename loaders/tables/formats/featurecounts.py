"""The count table of Subread's featureCounts."""

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns


class FeatureCounts(ByColumns):
    name = FormatName.FEATURECOUNTS
    title = "featureCounts"
    files = "Its count table"
    values = "The counts of each alignment file"
    extras = "`length` is a feature attribute."

    ids = ("Geneid",)
    genes = {"symbol": ("gene_name",)}
    described = {"length": ("Length",)}
    others = ("Chr", "Start", "End", "Strand")
    quantity = Quantity.COUNTS
    counts_whole_reads = True

    def recognises(self, file: TableFile) -> bool:
        return bool(file.headers(self.ids, *([name] for name in (*self.others, "Length"))))
