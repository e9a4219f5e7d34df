"""FragPipe's combined tables, and the reports of its TMT-Integrator."""

import re
from dataclasses import replace

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import NOT_OF_THE_SAMPLE, ByColumns
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.units import intensity_or_logarithm

_REFERENCE = ("ReferenceIntensity",)
_REFERENCE_CHANNEL = re.compile(r"(?i)Ref(Int|DInt)[ ._]")
_QUANTITY = r"(Max.?LFQ.)?((Total|Unique|Razor).)?(Intensity|Spectral.Count)"


class FragPipe(ByColumns):
    name = FormatName.FRAGPIPE
    title = "FragPipe"
    files = "`combined_protein.tsv`, `combined_peptide.tsv`; TMT-Integrator's `abundance_*` and `ratio_*`"
    values = (
        "`MaxLFQ Total Intensity`, else `MaxLFQ Intensity`, else an intensity, whose zeros are gaps; else spectral "
        "counts. For TMT, the samples' channels."
    )
    extras = "`contam_` and `rev_` proteins are controls."

    ids = ("Index", "Modified Sequence", "Peptide Sequence", "Protein ID", "Protein")
    genes = {"uniprot": ("Protein ID",), "symbol": ("Gene", "Gene Names")}
    flags = {"Protein": NOT_OF_THE_SAMPLE}
    others = (*_REFERENCE, "NumberPSM", "MaxPepProb", "Spectrum Number", "Protein", "Start", "End", "Charge")
    value_headers = (rf"(?!Combined|Summarized|{_QUANTITY}$)(?P<sample>.+?)[ ._](?P<quantity>{_QUANTITY})",)
    quantities = {
        **dict.fromkeys(("MaxLFQ Total Intensity", "MaxLFQ Intensity", "MaxLFQ Razor Intensity"), Quantity.INTENSITY),
        **dict.fromkeys(("Intensity", "Razor Intensity", "Total Intensity"), Quantity.INTENSITY),
        **dict.fromkeys(("Unique Intensity", "MaxLFQ Unique Intensity"), Quantity.INTENSITY),
        **dict.fromkeys(("Spectral Count", "Total Spectral Count", "Unique Spectral Count"), Quantity.COUNTS),
    }
    zero_is_gap = True

    def recognises(self, file: TableFile) -> bool:
        headers = file.headers(["Protein ID"], ["Protein", "Entry Name"])
        is_own = self.has_quantities(headers) or "Top Peptide Probability" in headers
        return is_own or bool(file.headers(["Index"], _REFERENCE))

    def read(self, file: TableFile, request: Request) -> Matrix:
        table = file.table(self.ids)
        if table.find(*_REFERENCE) is None:
            return self.read_columns(table, request)
        references = [header for header in table.headers if _REFERENCE_CHANNEL.match(header)]
        matrix = self.read_the_rest(table, request, without=references)
        # TMT-Integrator writes log2 unless it is told not to.
        return replace(matrix, quantity=intensity_or_logarithm(matrix.values))

    def feature_ids(self, table: Headed) -> list[str]:
        """Where a database's header is not UniProt's, as a contaminant's may not be, the whole of it is the id."""
        pairs = zip(super().feature_ids(table), table.cells("Protein"), strict=True)
        return [protein if protein and (not id_ or " " in id_) else id_ for id_, protein in pairs]
