"""The gene counts of the STAR aligner, which come once for each way that a library may be stranded."""

from dataclasses import replace

import numpy as np

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.body import table_body
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.formats.htseq import has_header, read_joined
from panelhouse.loaders.tables.formats.reports import value_column
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.numbers import block_values
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.runs import sample_of_file

_COUNTERS = {"N_unmapped", "N_noFeature"}
_STRANDS = ("unstranded", "stranded_first", "stranded_second")
# An unstranded library has half of its reads on each strand, and a stranded one nearly all on one.
_STRANDED_SHARE = 0.8


class Star(ByColumns):
    name = FormatName.STAR
    title = "STAR"
    files = "`ReadsPerGene.out.tab` or the GDC's version of it; a folder of them; a table joined from them"
    values = (
        "The strand that has 80% of the reads, else the unstranded counts. `--columns` takes `unstranded`, "
        "`stranded_first` or `stranded_second`."
    )
    extras = "`N_unmapped` and the like are controls, outside the library size."
    globs = ("*ReadsPerGene.out.tab", "*ReadsPerGene.out.tab.gz", "*star_gene_counts.tsv")

    ids = ("gene_id",)
    genes = {"ensembl": ids, "symbol": ("gene_name",)}
    counts_whole_reads = True

    def recognises(self, file: TableFile) -> bool:
        return not _COUNTERS.isdisjoint(file.first_column[:10] + file.first_column[-10:])

    def read(self, file: TableFile, request: Request) -> Matrix:
        grid, notes = table_body(file.grid)
        if file.headers(self.ids, _STRANDS):
            table = file.table(self.ids)
        elif has_header(grid):
            return read_joined(file, request)
        elif grid.shape[1] == 1 + len(_STRANDS):
            table = replace(Headed.above(grid, [*self.ids, *_STRANDS]), notes=tuple(notes))
        else:
            raise LoadError(f"{file.name} has neither a header row nor STAR's four columns. Add a header row.")
        is_gene = [not id_.startswith("N_") for id_ in table.cells(*self.ids)]
        stranded = table.body.part(columns=list(map(table.need, _STRANDS[1:])))
        reads = np.nansum(block_values(stranded, are_whole=True)[is_gene], axis=0)
        strand = _STRANDS[1 + reads.argmax()] if reads.max() > _STRANDED_SHARE * reads.sum() else _STRANDS[0]
        column = value_column(table, request, strand)
        sample = sample_of_file(file.path, r"[._-]?(ReadsPerGene\.out|rna_seq\.augmented_star_gene_counts)?")
        matrix = self.matrix_of(table, {column: sample}, Quantity.COUNTS if table.headers[column] in _STRANDS else None)
        return replace(matrix, facts={"strand": {sample: table.headers[column]}}, other_names={}).noting(
            f"The values are the counts '{table.headers[column]}'; --columns takes others."
        )
