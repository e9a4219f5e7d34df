"""Spectronaut's pivot reports and its normal, long ones."""

from dataclasses import replace

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.formats.reports import read_report
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request

_RUNS = ("R.FileName", "R.Label", "R.Raw File Name")
_GROUPS = ("PG.ProteinGroups", "PG.ProteinAccessions", "PG.UniProtIds")
_PEPTIDES = ("EG.PrecursorId", "PEP.StrippedSequence")
_QUANTITIES = ("PG.Quantity", "PG.MS2Quantity", "PG.MS1Quantity")
_OF_PEPTIDES = ("EG.TotalQuantity (Settings)", "PEP.Quantity")


class Spectronaut(ByColumns):
    name = FormatName.SPECTRONAUT
    title = "Spectronaut"
    files = "A pivot report or a normal report"
    values = "`PG.Quantity`; in a pivot report of peptides, theirs. `Filtered` and zeros are gaps."
    extras = "Decoy rows are left out. `R.Condition`, `R.Replicate` and `R.Fraction` become attributes."

    ids = (*_PEPTIDES, *_GROUPS, "PG.Genes")
    genes = {"symbol": ("PG.Genes",), "uniprot": _GROUPS}
    # R makes `X.1..run.raw` of `[1] run.raw`.
    value_headers = (r"(\[\d+\] ?|X\.\d+\.\.)?(?P<sample>.+)\.(?P<quantity>(PG|PEP|EG)\..+)",)
    quantities = dict.fromkeys((*_OF_PEPTIDES, *_QUANTITIES), Quantity.INTENSITY)
    zero_is_gap = True

    def recognises(self, file: TableFile) -> bool:
        return bool(file.headers(_GROUPS, _RUNS)) or self.has_quantities(file.headers(self.ids))

    def read(self, file: TableFile, request: Request) -> Matrix:
        table = file.table(self.ids)
        if table.find(*_RUNS) is None:
            return self.read_columns(table if request.columns else self._of_its_quantity(table), request)
        targets = [row for row, cell in enumerate(table.cells("EG.IsDecoy")) if cell.lower() != "true"]
        facts = ("R.Condition", "R.Replicate", "R.Fraction")
        table = table.with_rows(targets, "of decoys")
        return read_report(self, table, request, runs=_RUNS, proteins=_GROUPS, values=_QUANTITIES, facts=facts)

    def _of_its_quantity(self, table: Headed) -> Headed:
        """A pivot report of peptides that has only their proteins' quantities is one of proteins."""
        is_of_peptides = not self._by_quantity(table.headers).keys().isdisjoint(map(header_key, _OF_PEPTIDES))
        if is_of_peptides or table.find(*_PEPTIDES) is None or table.find(*_GROUPS) is None:
            return table
        firsts = {group: row for row, group in reversed(list(enumerate(table.cells(*_GROUPS))))}
        table = table.with_rows(sorted(firsts.values()), "that repeat their protein's values")
        peptides = {table.find(name) for name in _PEPTIDES}
        return replace(table, names=["" if at in peptides else name for at, name in enumerate(table.headers)])
