"""Tables with one row for each value."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.tables.cells import BELOW, NUMBER, TEXT
from panelhouse.loaders.tables.globs import named_by
from panelhouse.loaders.tables.headed import Headed
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.numbers import block_values, refuse_text
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.sheets import Facts, Sheet, text_sheet
from panelhouse.loaders.tables.vocabulary import IdHeader, id_header, is_fact_name, is_feature_id_header

_FEATURE = re.compile(r"(test|param(eter)?|cytokine|lipid|measure(ment)?|key|species|antigen|name)(name|id|cd|code)?")
_VALUE = re.compile(
    r"(log2?|norm(ali[sz]ed)?|raw|calc(ulated)?|obs)?(a?val(ue)?|conc(entration)?|intensity|abundance|expr(ession)?"
    r"|counts?|reads|result|level|signal|quantity|area|tpm|fpkm|mfi|c[tq])([pnum]gml)?"
)
_MOST_COLUMNS = 100
# With more columns of values than this, the table is a wide one.
_MOST_RIVALS = 4


class Pivot:
    """The rows of a long table, each with its sample and its feature. Both keep the order of their first rows."""

    def __init__(self, table: Headed, samples: Sequence[str], features: Sequence[str]) -> None:
        for what, ids in (("sample", samples), ("feature", features)):
            if "" in ids:
                line = table.body.line(ids.index(""))
                raise LoadError(f"{table.name}, row {line} names no {what}. Fill it in, or remove the row.")
        self.table = table
        self.sample_ids, self._samples = _coded(samples)
        self.feature_ids, self._features = _coded(features)
        limits.check_shape(table.name, samples=len(self.sample_ids), features=len(self.feature_ids))

    def matrix(self, column: int, request: Request, *, restates: bool = False) -> Matrix:
        """The values of `column`. With `restates`, the format writes a value again for each of its parts."""
        block = self.table.body.part(columns=[column]).transposed()
        if (is_text := block.kinds[0] == TEXT).any():
            row = int(is_text.argmax())
            ids = [self.feature_ids[self._features[row]]], [self.sample_ids[self._samples[row]]]
            refuse_text(block.part(columns=[row]), *ids)
        numbers = block_values(block, features=self._features[None])[0]
        rows = np.arange(len(numbers))
        pairs = self._features * len(self.sample_ids) + self._samples
        if restates or not request.repeated:
            rows = np.sort(np.unique(np.column_stack([pairs, numbers.view(np.int64)]), axis=0, return_index=True)[1])
        if restates:
            rows = rows[~np.isnan(numbers[rows])]
        turns = _turns(pairs[rows])
        if turns.any() and not request.repeated:
            raise self._repeat(int(rows[turns.argmax()]))
        # A feature has as many lines of the matrix as any one sample has values of it.
        heights = np.ones(len(self.feature_ids), np.intp)
        np.maximum.at(heights, self._features[rows], turns + 1)
        limits.check_shape(self.table.name, samples=len(self.sample_ids), features=int(heights.sum()))
        values = np.full((heights.sum(), len(self.sample_ids)), np.nan)
        values[(np.cumsum(heights) - heights)[self._features[rows]] + turns, self._samples[rows]] = numbers[rows]
        names = np.repeat(np.array(self.feature_ids, object), heights).tolist()
        notes = [*self.table.notes, f"Pivoted {len(numbers):,} rows; the values are '{self.table.headers[column]}'."]
        if not restates and len(rows) < len(numbers):
            notes.append(f"Rows that repeat another's sample, feature and value: {len(numbers) - len(rows):,}.")
        return Matrix(self.sample_ids, values, {}, Sheet(self.table.name, [""], [names]), tuple(notes))

    def per_sample(self, cells: Sequence[str]) -> dict[str, list[str]]:
        """The distinct texts that each sample has in a column."""
        return _distinct(self.sample_ids, self._samples, cells)

    def per_feature(self, cells: Sequence[str]) -> dict[str, list[str]]:
        return _distinct(self.feature_ids, self._features, cells)

    def described(self, matrix: Matrix, columns: dict[str, Sequence[str]]) -> Matrix:
        """The matrix with these columns as the annotation of its features."""
        texts = [self.per_feature(cells) for cells in columns.values()]
        cells = [[";".join(own.get(id_, ())) for id_ in matrix.feature_ids] for own in texts]
        sheet = matrix.annotation
        return replace(matrix, annotation=Sheet(sheet.name, [*sheet.headers, *columns], [*sheet.columns, *cells]))

    def sorted_out(self, columns: Sequence[int]) -> tuple[Facts, dict[str, Sequence[str]], list[str]]:
        """Of these columns: those that describe the samples, those that describe the features, and the rest."""
        facts: Facts = {}
        descriptions: dict[str, Sequence[str]] = {}
        others = []
        for at in columns:
            sheet = text_sheet(self.table.grid.part(columns=[at]))
            [header], [cells] = sheet.headers, sheet.columns
            by_sample = self.per_sample(cells)
            if _are_single(by_sample) and not is_feature_id_header(header):
                facts |= Sheet(sheet.name, [header], [[own[0] for own in by_sample.values()]]).facts(list(by_sample))
            elif _are_single(self.per_feature(cells)):
                descriptions[header] = cells
            else:
                others.append(header)
        return facts, descriptions, others

    def _repeat(self, row: int) -> LoadError:
        sample, feature = self.sample_ids[self._samples[row]], self.feature_ids[self._features[row]]
        return LoadError(
            f"{self.table.name}, row {self.table.body.line(row)} gives '{sample}' a "
            f"second value of '{feature}'. If these are replicates, give --repeated mean. If another column tells the "
            "samples apart, as a visit does, join it on: --long SAMPLE+VISIT,FEATURE,VALUE."
        )


def read_long(table: Headed, names: str, request: Request) -> Matrix:
    """`names` are the columns of the sample, the feature and the value, as --long has them."""
    parts = [part.strip() for part in names.split(",")]
    if len(parts) != 3:
        raise LoadError(f"--long takes three columns, as in --long sample,analyte,value; not '{names}'.")
    sample, feature = (_joined_columns(table, part) for part in parts[:2])
    value = table.need(parts[2])
    if len({*sample, *feature, value}) < len([*sample, *feature, value]):
        raise LoadError(f"--long '{names}' names a column twice. Give the sample's, the feature's and the value's.")
    pivot = Pivot(table, _ids(table, sample), _ids(table, feature))
    parts_of_ids = [at for group in (sample, feature) if len(group) > 1 for at in group]
    rest = [at for at in range(len(table.headers)) if at not in (*sample, *feature, value)]
    facts, descriptions, others = pivot.sorted_out([*parts_of_ids, *rest])
    matrix = pivot.matrix(value, request)
    matrix.annotation.headers[0] = table.headers[feature[0]]
    matrix = replace(pivot.described(matrix, descriptions), facts=facts)
    if others:
        return matrix.noting(f"Columns that vary with both sample and feature, left out: {listed(others)}.")
    return matrix


def find_long(table: Headed, request: Request) -> str | None:
    """What --long would be, if the headers show a long table and its ids repeat as they would in one."""
    headers = table.headers
    if len(headers) > _MOST_COLUMNS or request.orientation or table.body.shape[0] < 2:
        return None
    kinds = table.body.kinds
    is_numeric = ((kinds >= NUMBER) | (kinds == BELOW)).sum(axis=0) > (kinds == TEXT).sum(axis=0)
    ranks = {at: id_header(header) for at, header in enumerate(headers) if header}
    samples = [at for at in sorted(ranks, key=lambda at: -ranks[at]) if ranks[at] and _repeats(table, at)]
    features = [at for at, header in enumerate(headers) if _names_features(header) and at not in samples[:1]]
    features = [
        at for at in features if (not is_numeric[at] or is_feature_id_header(headers[at])) and _repeats(table, at)
    ]
    if features and not samples:
        samples = _completing(table, features[0], np.flatnonzero(~is_numeric).tolist())
    if not samples or not features or any(ranks[at] == IdHeader.SAMPLE and at not in samples for at in ranks):
        return None
    sample = samples[0]
    feature = max(features, key=lambda at: len(set(table.body.column(at))))
    if len(set(table.body.column(feature))) < 2:
        return None
    numeric = [at for at in np.flatnonzero(is_numeric).tolist() if at not in (*samples, *features) and headers[at]]
    if request.columns:
        values = np.flatnonzero(named_by("--columns", request.columns, headers, table.name)).tolist()
    else:
        named = [at for at in numeric if _VALUE.fullmatch(header_key(headers[at]))]
        values = named or [at for at in numeric if not is_fact_name(headers[at])]
    if not values or len(values) > _MOST_RIVALS:
        return None
    names = f"{headers[sample]},{headers[feature]},{headers[values[0]]}"
    if len(values) > 1:
        raise LoadError(
            f"{table.name} has one row for each '{headers[sample]}' and '{headers[feature]}', but its values may be "
            f"any of {listed([headers[at] for at in values])}. Say which, as in --long '{names}'. If each row is a "
            "sample, give --orientation rows."
        )
    return names


def _completing(table: Headed, feature: int, columns: list[int]) -> list[int]:
    """The columns that, with the features' column, tell every row from every other, as samples' ids would."""
    names = table.body.column(feature)
    repeating = [at for at in columns if at != feature and _repeats(table, at)]
    return [at for at in repeating if len(set(zip(table.body.column(at), names, strict=True))) == len(names)]


def _names_features(header: str) -> bool:
    return is_feature_id_header(header) or bool(_FEATURE.fullmatch(header_key(header)))


def _repeats(table: Headed, column: int) -> bool:
    cells = table.body.column(column)
    return 3 * len(set(cells)) <= 2 * len(cells)


def _joined_columns(table: Headed, names: str) -> list[int]:
    whole = table.find(names)
    return [table.need(name) for name in names.split("+")] if whole is None else [whole]


def _ids(table: Headed, columns: list[int]) -> list[str]:
    if len(columns) == 1:
        return table.body.column(columns[0])
    return ["_".join(cells) for cells in table.body.part(columns=columns).text_rows()]


def _coded(cells: Sequence[str]) -> tuple[list[str], NDArray[np.intp]]:
    codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
    return list(codes), np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))


def _turns(keys: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each key, how often it has come before."""
    order = np.argsort(keys, kind="stable")
    turns = np.empty(len(keys), np.intp)
    turns[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return turns


def _distinct(ids: list[str], owners: NDArray[np.intp], cells: Sequence[str]) -> dict[str, list[str]]:
    texts, codes = _coded(cells)
    found: dict[str, list[str]] = {}
    for pair in np.unique(owners * len(texts) + codes).tolist():
        owner, code = divmod(pair, len(texts))
        if texts[code]:
            found.setdefault(ids[owner], []).append(texts[code])
    return found


def _are_single(texts: dict[str, list[str]]) -> bool:
    return all(len({text.casefold() for text in own}) == 1 for own in texts.values())
