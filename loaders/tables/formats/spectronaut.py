"""Spectronaut's pivot reports and its normal, long ones."""

from panelhouse.loaders.choices import Quantity, Zero
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.formats.reports import read_report
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request

_RUNS = ("R.FileName", "R.Label", "R.Raw File Name")
_GROUPS = ("PG.ProteinGroups", "PG.ProteinAccessions", "PG.UniProtIds")
_QUANTITIES = ("PG.Quantity", "PG.MS2Quantity", "PG.MS1Quantity")
_OF_PEPTIDES = ("EG.TotalQuantity (Settings)", "PEP.Quantity")


class Spectronaut(ByColumns):
    name = "spectronaut"
    title = "Spectronaut"
    files = "A pivot report or a normal report"
    values = "`PG.Quantity`; in a pivot report of peptides, theirs. `Filtered` and zeros are gaps."
    extras = "Decoy rows are left out. `R.Condition`, `R.Replicate` and `R.Fraction` become attributes."

    ids = ("EG.PrecursorId", "PEP.StrippedSequence", *_GROUPS, "PG.Genes")
    genes = {"symbol": ("PG.Genes",), "uniprot": _GROUPS}
    # R makes `X.1..run.raw` of `[1] run.raw`.
    value_headers = (r"(\[\d+\] ?|X\.\d+\.\.)?(?P<sample>.+)\.(?P<quantity>(PG|PEP|EG)\..+)",)
    quantities = dict.fromkeys((*_OF_PEPTIDES, *_QUANTITIES), Quantity.INTENSITY)
    zero = Zero.NOT_DETECTED

    def recognises(self, file: TableFile) -> bool:
        return bool(file.headers(_GROUPS, _RUNS)) or self.has_quantities(file.headers(self.ids))

    def read(self, file: TableFile, request: Request) -> Matrix:
        table = file.table(self.ids)
        if table.find(*_RUNS) is None:
            return self.read_columns(table, request)
        targets = [row for row, cell in enumerate(table.cells("EG.IsDecoy")) if cell.lower() != "true"]
        facts = ("R.Condition", "R.Replicate", "R.Fraction")
        table = table.with_rows(targets, "of decoys")
        return read_report(self, table, request, runs=_RUNS, proteins=_GROUPS, values=_QUANTITIES, facts=facts)
