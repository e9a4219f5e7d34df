"""The Metabolomics Workbench's mwTab text files."""

import re
from dataclasses import replace

from panelhouse.loaders.choices import FormatName, Quantity
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.files import CutOffError, chunks_of, read_text, source_of
from panelhouse.loaders.tables.delimited import read_delimited
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.by_columns import ByColumns
from panelhouse.loaders.tables.globs import named_by
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.repeats import told_apart, with_runs_apart
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.sheets import Facts
from panelhouse.loaders.tables.sources import Opened

_START = re.compile(r"(?m)^\W?(?!EXTENDED)(\w+_DATA)_START\b")
# Prose, whose quotes need not close; and the format's own null.
_NO_CELLS = re.compile(r"(?m)^([A-Z]{2,3}:|#).*|(?<=\t)\\N(?=\s|$)")
_FACTORS = "SUBJECT_SAMPLE_FACTORS"


class MwTab(ByColumns):
    name = FormatName.MWTAB
    title = "mwTab"
    files = "The text form, with MS or NMR data"
    values = "The first block of data"
    extras = "The factors, the subject and the additional sample data become attributes."

    ids = ("metabolite",)

    def recognises(self, file: TableFile) -> bool:
        return b"#METABOLOMICS WORKBENCH" in file.start.replace(b"\x00", b"").upper() and file.start[:1] != b"{"

    def read(self, file: TableFile, request: Request) -> Matrix:
        text = read_text(file.path).replace("\r\n", "\n").replace("\r", "\n") if file.path else ""
        blocks = _START.findall(text)
        if not file.path or not blocks:
            raise LoadError(
                f"{file.name} has no block of data. An untargeted study keeps its values in a results file: load that."
            )
        content = _NO_CELLS.sub("", text).encode()
        grid = read_delimited(lambda: chunks_of(content), file.name)
        file.use(Opened(grid, source_of(file.path)))
        first = grid.column(0)
        if f"{blocks[0]}_END" not in first:
            raise CutOffError(file.name, f"it lacks the line {blocks[0]}_END")
        rows = range(first.index(f"{blocks[0]}_START") + 1, first.index(f"{blocks[0]}_END"))
        factor_rows = [row for row in rows[1:2] if first[row].lower() == "factors"]
        if len(rows) - len(factor_rows) < 2:
            raise LoadError(f"{file.name} has an empty block of data. Load the study's results file.")
        block = grid.part([row for row in rows if row not in factor_rows])
        headers = block.row(0)
        is_chosen = named_by("--columns", request.columns or ["*"], headers, file.name)
        columns = [at for at, header in enumerate(headers) if at and header and is_chosen[at]]
        names = [headers[at] for at in columns]
        is_peak = re.search(r"(?im)^\w+:UNITS.*(peak|intensit|area|height)", text)
        table = Headed(block, names=[*self.ids, *headers[1:]])
        matrix = self.matrix_of(
            table, dict(zip(columns, told_apart(names), strict=True)), Quantity.INTENSITY if is_peak else None
        )
        described = _sample_facts(grid.part([row for row, cell in enumerate(first) if cell == _FACTORS], slice(5)))
        facts: Facts = {}
        for id_, name, at in zip(matrix.sample_ids, names, columns, strict=True):
            factors = _pairs(grid.part(factor_rows, [at]).row(0)[0], "|", ":") if factor_rows else {}
            for key, value in (factors | described.get(name, {})).items():
                facts.setdefault(key, {})[id_] = value
        matrix = with_runs_apart(replace(matrix, facts=facts), names)
        return matrix.noting(f"Further blocks of data, left out: {len(blocks) - 1}.") if blocks[1:] else matrix


def _sample_facts(rows: Grid) -> dict[str, dict[str, str]]:
    """Each line has a subject, a sample, its factors and its further data."""
    facts = {}
    for cells in rows.text_rows():
        _, subject, sample, factors, more = (*cells, "", "", "", "")[:5]
        facts[sample] = _pairs(f"subject:{subject}", "|", ":") | _pairs(more, ";", "=") | _pairs(factors, "|", ":")
    return facts


def _pairs(text: str, separator: str, mark: str) -> dict[str, str]:
    pairs = ((key.strip(), value.strip()) for key, _, value in (part.partition(mark) for part in text.split(separator)))
    return {key.lower(): value for key, value in pairs if key and value not in ("", "-", "NA")}
