"""The output of htseq-count, which has no header row."""

from dataclasses import replace

import numpy as np

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.tables.cells import NUMBER
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.read_counts import ReadCounts, headerless_body, read_joined
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.matrix import Matrix, numbered
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.runs import sample_of_file


class HtSeq(ReadCounts):
    name = FormatName.HTSEQ
    title = "HTSeq"
    files = "The output of `htseq-count`; a folder of them; a table joined from them"
    values = "The counts. Samples without a header are named by the file, or numbered."
    extras = "`__no_feature` and the like are controls, outside the library size."
    globs = tuple(
        f"*.{ending}{packed}" for ending in ("txt", "tsv", "tab", "count*", "htseq") for packed in ("", ".gz")
    )

    counters = frozenset({"__no_feature", "no_feature"})
    genes = {"symbol": ("gene_name",)}

    def read(self, file: TableFile, request: Request) -> Matrix:
        body = headerless_body(file)
        if body is None:
            return read_joined(file, request)
        grid, notes = body
        columns = [at for at in np.flatnonzero((grid.kinds >= NUMBER).mean(axis=0) > 0.5).tolist() if at]
        own = sample_of_file(file.path, r"([._-]?(htseq|counts?))*")
        samples = dict(zip(columns, numbered("sample", len(columns)) if len(columns) > 1 else [own], strict=True))
        names = [*self.ids, *(samples.get(at, "gene_name") for at in range(1, grid.shape[1]))]
        matrix = self.matrix_of(Headed.above(grid, names), samples, Quantity.COUNTS)
        return replace(matrix, other_names={}).noting(*notes)
