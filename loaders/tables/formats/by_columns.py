"""What the formats share that have a row for each feature, and one or several columns for each sample."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import ClassVar

import numpy as np

from panelhouse.loaders import limits
from panelhouse.loaders.choices import Quantity
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.tables.body import refuse_damaged
from panelhouse.loaders.tables.cells import NUMBER
from panelhouse.loaders.tables.file import TableFile
from panelhouse.loaders.tables.formats.format import Format
from panelhouse.loaders.tables.globs import named_by
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.ids import refuse_bad_ids
from panelhouse.loaders.tables.likeness import refuse_unlike_columns
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.numbers import block_values, refuse_text
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.runs import run_names
from panelhouse.loaders.tables.sheets import Sheet, text_sheet
from panelhouse.loaders.tables.wide import are_samples

Names = tuple[str, ...]
# How the search engines' databases mark contaminants and decoys.
NOT_OF_THE_SAMPLE = r"(?i:(sp\|)?(con__|contam_|cont_|crap[-_]|rev_|decoy_).*)"


class ByColumns(Format):
    """A format of this kind declares its columns. Of several names for one column, the first that is there counts."""

    ids: ClassVar[Names]
    genes: ClassVar[Mapping[str, Names]] = {}
    """The columns of each kind of gene identifier: entrez, ensembl, uniprot or symbol."""
    described: ClassVar[Mapping[str, Names]] = {}
    """The column of each feature attribute."""
    flags: ClassVar[Mapping[str, str]] = {}
    """Columns that mark controls, contaminants and decoys, each with the pattern of its mark."""
    value_headers: ClassVar[Names] = ()
    """Patterns with the groups `sample` and `quantity`. Without any, the columns not named here are samples."""
    quantities: ClassVar[Mapping[str, Quantity | None]] = {}
    """What each `quantity` is, the preferred one first."""
    others: ClassVar[Names] = ()
    """Further columns that are no samples."""
    quantity: ClassVar[Quantity | None] = None
    zero_is_gap: ClassVar[bool] = False
    counts_whole_reads: ClassVar[bool] = False

    def read(self, file: TableFile, request: Request) -> Matrix:
        return self.read_columns(file.table(self.ids), request)

    def has_quantities(self, headers: Sequence[str]) -> bool:
        return any(quantity in self._preferred for quantity in self._by_quantity(headers))

    def read_columns(self, table: Headed, request: Request) -> Matrix:
        if not self.value_headers:
            return self.read_the_rest(table, request)
        sets = self._by_quantity(table.headers)
        if request.columns:
            chosen = np.flatnonzero(named_by("--columns", request.columns, table.headers, table.name)).tolist()
            key = next((key for key, own in sets.items() if own.keys() >= set(chosen)), None)
            samples = {at: table.headers[at] if key is None else sets[key][at] for at in chosen}
        else:
            present = [key for key in self._preferred if key in sets]
            if not present:
                raise LoadError(f"{table.name} has no quantity for each sample. Name such columns with --columns.")
            # A quantity that was switched off is written all the same, as zeros.
            key = next(
                (key for key in present if (table.body.part(columns=list(sets[key])).numbers > 0).any()), present[0]
            )
            samples = self.without_totals(sets[key])
        matrix = self.matrix_of(table, samples, self._preferred.get(key, self.quantity) if key is not None else None)
        first = table.headers[next(iter(samples))]
        return matrix.noting(f"The values are the columns like '{first}'; --columns takes others.")

    def read_the_rest(self, table: Headed, request: Request, without: Sequence[str] = ()) -> Matrix:
        """With all columns as the samples, but for those of `without` and those that describe the features."""
        declared = (without, self.ids, self.others, self.flags, *self.genes.values(), *self.described.values())
        named = {table.find(name) for names in declared for name in names}
        rest = [at for at in range(len(table.headers)) if at not in named and table.headers[at]]
        is_sample = are_samples(table.grid.part(columns=[table.need(*self.ids), *rest]).transposed(), request)
        if not is_sample.any():
            raise LoadError(f"{table.name} has no columns of samples. Check that this is the right file.")
        matrix = self.matrix_of(table, {at: table.headers[at] for at in compress(rest, is_sample)}, self.quantity)
        refuse_unlike_columns(matrix, request)
        return matrix

    def without_totals(self, samples: dict[int, str]) -> dict[int, str]:
        """The columns of a quantity, without those that sum up the others."""
        return samples

    def feature_ids(self, table: Headed) -> list[str]:
        return table.body.column(table.need(*self.ids))

    def matrix_of(self, table: Headed, samples: Mapping[int, str], quantity: Quantity | None) -> Matrix:
        """`samples` has the name of each column of values."""
        refuse_damaged(table.grid)
        table = table.with_rows([row for row, id_ in enumerate(self.feature_ids(table)) if id_], "without an id")
        ids, columns = self.feature_ids(table), list(samples)
        limits.check_shape(table.name, samples=len(columns), features=len(ids))
        sample_ids = run_names(list(samples.values()))
        refuse_bad_ids(table.grid.part([0], columns).transposed(), sample_ids, "sample")
        block = table.body.part(columns=columns)
        refuse_text(block, ids, sample_ids, may_be_description=True)
        genes = {kind: table.cells(*names) for kind, names in self.genes.items() if table.find(*names) is not None}
        described = {key: at for key, names in self.described.items() if (at := table.find(*names)) is not None}
        facts = replace(text_sheet(table.grid.part(columns=list(described.values()))), headers=list(described))
        used = {*columns, *described.values(), *(table.find(*names) for names in (self.ids, *self.genes.values()))}
        numeric = np.flatnonzero((table.body.kinds >= NUMBER).any(axis=0)).tolist()
        unused = [table.headers[at] for at in numeric if at not in used and table.headers[at]]
        matrix = Matrix(
            sample_ids,
            block_values(block, are_whole=self.counts_whole_reads and quantity is Quantity.COUNTS),
            {},
            Sheet(table.name, [table.headers[table.need(*self.ids)], *genes], [ids, *genes.values()]),
            table.notes,
            other_names={id_: table.headers[at] for id_, at in zip(sample_ids, columns, strict=True)},
            feature_facts=facts.facts(ids),
            controls=self.controls(table, ids),
            quantity=quantity,
            zero_is_gap=self.zero_is_gap and quantity is Quantity.INTENSITY,
        )
        if unused:
            return matrix.noting(f"Other columns of numbers, left out ({len(unused):,}): {listed(unused, 4)}.")
        return matrix

    def controls(self, table: Headed, ids: Sequence[str]) -> frozenset[str]:
        found = set(filter(re.compile(NOT_OF_THE_SAMPLE).fullmatch, ids))
        for header, pattern in self.flags.items():
            mark = re.compile(pattern, re.IGNORECASE)
            found.update(id_ for id_, cell in zip(ids, table.cells(header), strict=True) if mark.fullmatch(cell))
        return frozenset(found)

    @property
    def _preferred(self) -> dict[str, Quantity | None]:
        return {header_key(name): quantity for name, quantity in self.quantities.items()}

    def _by_quantity(self, headers: Sequence[str]) -> dict[str, dict[int, str]]:
        """For each quantity, the sample of each of its columns."""
        patterns = [re.compile(pattern, re.IGNORECASE) for pattern in self.value_headers]
        sets: dict[str, dict[int, str]] = {}
        for at, header in enumerate(headers):
            if parts := next(filter(None, (pattern.fullmatch(header) for pattern in patterns)), None):
                sets.setdefault(header_key(parts["quantity"]), {})[at] = parts["sample"]
        return sets
