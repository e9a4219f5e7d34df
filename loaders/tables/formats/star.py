"""The gene counts of the STAR aligner, which come once for each way that a library may be stranded."""

from dataclasses import replace

import numpy as np

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.read_counts import ReadCounts, headerless_body, read_joined
from panelhouse.loaders.tables.formats.reports import value_column
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.numbers import block_values
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.runs import sample_of_file

_STRANDS = ("unstranded", "stranded_first", "stranded_second")
# An unstranded library has half of its reads on each strand, and a stranded one nearly all on one.
_STRANDED_SHARE = 0.8


class Star(ReadCounts):
    name = FormatName.STAR
    title = "STAR"
    files = "`ReadsPerGene.out.tab` or the GDC's version of it; a folder of them; a table joined from them"
    values = (
        "The strand that has 80% of the reads, else the unstranded counts. `--columns` takes `unstranded`, "
        "`stranded_first` or `stranded_second`."
    )
    extras = "`N_unmapped` and the like are controls, outside the library size."
    globs = ("*ReadsPerGene.out.tab", "*ReadsPerGene.out.tab.gz", "*star_gene_counts.tsv")

    counters = frozenset({"N_unmapped", "N_noFeature"})
    genes = {"ensembl": ReadCounts.ids, "symbol": ("gene_name",)}

    def read(self, file: TableFile, request: Request) -> Matrix:
        table = self._table(file)
        if table is None:
            return read_joined(file, request)
        is_gene = [not id_.startswith("N_") for id_ in table.cells(*self.ids)]
        stranded = table.body.part(columns=list(map(table.need, _STRANDS[1:])))
        reads = np.nansum(block_values(stranded, are_whole=True)[is_gene], axis=0)
        strand = _STRANDS[1 + reads.argmax()] if reads.max() > _STRANDED_SHARE * reads.sum() else _STRANDS[0]
        column = value_column(table, request, strand)
        sample = sample_of_file(file.path, r"[._-]?(ReadsPerGene\.out|rna_seq\.augmented_star_gene_counts)?")
        matrix = self.matrix_of(table, {column: sample}, Quantity.COUNTS if table.headers[column] in _STRANDS else None)
        chosen = table.headers[column]
        matrix = replace(matrix, facts={"strand": {sample: chosen}}, other_names={})
        return matrix.noting(f"The values are the counts '{chosen}'; --columns takes others.")

    def _table(self, file: TableFile) -> Headed | None:
        """One sample's columns under their names. None for a table with other headers."""
        if file.headers(self.ids, _STRANDS):
            return file.table(self.ids)
        body = headerless_body(file)
        if body is None:
            return None
        grid, notes = body
        if grid.shape[1] != 1 + len(_STRANDS):
            raise LoadError(f"{file.name} has neither a header row nor STAR's four columns. Add a header row.")
        return replace(Headed.above(grid, [*self.ids, *_STRANDS]), notes=tuple(notes))
