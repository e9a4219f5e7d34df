"""Perseus' matrices, which say of each column whether it holds values, categories, numbers or text."""

import re
from dataclasses import replace

import numpy as np

from panelhouse.loaders.choices import FormatName
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.formats.maxquant import MaxQuant
from panelhouse.loaders.tables.globs import named_by
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.sheets import Sheet

_ANNOTATION_ROW = re.compile(r"#!\{(?:[CN]:)?(.*?)\}(.*)")
_TYPED_HEADER = re.compile(r"([CNTM]): ")
_MAIN = "E"


class Perseus(ByColumns):
    name = FormatName.PERSEUS
    title = "Perseus"
    files = "A matrix with a `#!{Type}` row, or with headers such as `T: Protein IDs`"
    values = "The main columns, on whatever scale they were left"
    extras = "Annotation rows become attributes. MaxQuant's flags mark controls."

    ids = (*MaxQuant.ids, "Protein.Group", "PG.ProteinGroups", "Accession", "Protein ID", "Protein", "Name", "ID")
    genes = {
        "symbol": ("Gene names", "Genes", "PG.Genes", "Gene"),
        "uniprot": (*MaxQuant.genes["uniprot"], "Protein.Group"),
    }
    flags = MaxQuant.flags

    def recognises(self, file: TableFile) -> bool:
        has_types = any(cell.startswith("#!{Type}") for cell in file.first_column[:10])
        return has_types or any(header.startswith("T: ") for header in file.grid.part([0], slice(-50, None)).row(0))

    def read(self, file: TableFile, request: Request) -> Matrix:
        marked = [row for row, cell in enumerate(file.first_column) if _ANNOTATION_ROW.match(cell)]
        top = marked[0] - 1 if marked else 0
        headers = file.grid.row(top)
        rows = {}
        for first, *rest in file.grid.part(marked).text_rows():
            [(key, cell)] = _ANNOTATION_ROW.findall(first)
            rows[key] = [cell, *rest]
        types = rows.pop("Type", None) or list(map(_type_of, headers))
        rows.pop("Description", None)
        is_main = np.array(types) == _MAIN
        if request.columns:
            is_main = named_by("--columns", request.columns, headers, file.name)
        if not is_main.any() or "T" not in types:
            raise LoadError(f"{file.name} needs main columns, and a text column that names the rows.")
        names = [_TYPED_HEADER.sub("", header) for header in headers]
        table = Headed(file.grid.part(np.setdiff1d(np.arange(top, file.grid.shape[0]), marked)), names=names)
        if table.find(*self.ids) is None:
            names[types.index("T")] = self.ids[-1]
            table = Headed(table.grid, names=names)
        columns = np.flatnonzero(is_main).tolist()
        short = [_without_quantity(names[at]) for at in columns]
        samples = short if len(set(short)) == len(short) else [names[at] for at in columns]
        matrix = self.matrix_of(table, dict(zip(columns, samples, strict=True)), None)
        facts = Sheet(file.name, list(rows), [[cells[at] for at in columns] for cells in rows.values()])
        return replace(matrix, facts=facts.facts(matrix.sample_ids))


def _type_of(header: str) -> str:
    typed = _TYPED_HEADER.match(header)
    return typed[1] if typed else _MAIN


def _without_quantity(header: str) -> str:
    parts = re.fullmatch(MaxQuant.value_headers[0], header)
    return parts["sample"] if parts else header
