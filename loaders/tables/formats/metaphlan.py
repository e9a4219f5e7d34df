"""MetaPhlAn's profiles, merged or of one sample."""

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.runs import sample_of_file

_SINGLE = "relative_abundance"


class MetaPhlAn(ByColumns):
    name = FormatName.METAPHLAN
    title = "MetaPhlAn"
    files = "A merged table, one profile, or a folder of profiles"
    values = "Relative abundances. Every rank is a feature; `--markers '*s__*' --markers '!*t__*'` keeps the species."
    globs = ("*.txt", "*.tsv", "*.txt.gz", "*.tsv.gz")
    absent = 0.0

    ids = ("clade_name",)
    others = ("NCBI_tax_id", "clade_taxid", "additional_species")
    quantity = Quantity.PROPORTION

    def recognises(self, file: TableFile) -> bool:
        return bool(file.headers(self.ids))

    def read(self, file: TableFile, request: Request) -> Matrix:
        table = file.table(self.ids)
        if (column := table.find(_SINGLE)) is None:
            return self.read_the_rest(table, request)
        sample = sample_of_file(file.path, r"([._-]?(metaphlan\d?|bugs_list|profiled?))*")
        return self.matrix_of(table, {column: sample}, self.quantity)
