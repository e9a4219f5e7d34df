"""A table, turned so that its samples are rows, taken apart into ids, values and attributes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders import limits
from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.genes.columns import header_key
from panelhouse.loaders.genes.resolver import shipped_resolver
from panelhouse.loaders.tables.cells import NUMBER, TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.numbers import block_values
from panelhouse.loaders.tables.roles import assign_roles, listed
from panelhouse.loaders.tables.sheets import Facts, Sheet, text_sheet
from panelhouse.loaders.tables.vocabulary import (
    is_annotation_header,
    is_fact_name,
    is_feature_id_header,
    sample_id_rank,
)


@dataclass(frozen=True)
class Hints:
    """What is known from outside the table. With `ask`, columns of doubtful role are refused."""

    globs: Sequence[str]
    samples: Collection[str]
    features: Collection[str]
    ask: bool


@dataclass(frozen=True)
class Matrix:
    """`values` is features by samples. `annotation` has a row for each feature, with its id first."""

    sample_ids: list[str]
    values: NDArray[np.float64]
    facts: Facts
    annotation: Sheet
    notes: tuple[str, ...]

    @property
    def feature_ids(self) -> list[str]:
        return self.annotation.columns[0]


def split_matrix(grid: Grid, hints: Hints) -> Matrix:
    """`grid` has a header row of names, perhaps rows that describe the features, and a row for each sample."""
    described = _annotation_rows(grid, hints)
    rows = np.setdiff1d(np.arange(1, grid.shape[0]), described)
    if not rows.size:
        raise LoadError(f"{grid.name} has a header but no samples. Check that this is the whole file.")
    naming = _naming_row(grid, described, hints)
    headers, body = grid.row(naming), grid.part(rows)
    id_column, skipped = _id_column(body, headers, hints)
    columns = np.setdiff1d(np.arange(grid.shape[1]), skipped)
    roles = assign_roles(
        body.part(columns=columns),
        [headers[at] for at in columns],
        globs=_globs(hints, headers, skipped),
        known=hints.features,
        ask=hints.ask,
    )
    features, attributes = columns[roles.features], columns[roles.attributes]
    limits.check_shape(grid.name, samples=len(rows), features=len(features))
    notes = list(roles.notes)

    if id_column is None:
        sample_ids = [f"sample_{number:0{len(str(len(rows)))}}" for number in range(1, len(rows) + 1)]
        notes.append(f"The samples have no ids, so they are numbered in order from {sample_ids[0]}.")
    else:
        sample_ids = body.column(id_column)
        refuse_bad_ids(body.part(columns=[id_column]), sample_ids, "sample")
    facts = text_sheet(grid.part([naming, *rows], attributes)).facts(sample_ids)
    if grid.is_transposed and not columns[0] and not is_fact_name(headers[0]) and 0 in attributes:
        # The corner names the features; the labels beside it have no name of their own.
        facts = {"title" if at == 0 else key: values for at, (key, values) in enumerate(facts.items())}
    if id_column is not None and (grid.is_transposed or not facts):
        facts.setdefault("title", dict(zip(sample_ids, sample_ids, strict=True)))

    others = [row for row in (0, *described) if row != naming]
    cells = grid.part([naming, *others], features).text_rows()
    titles = [headers[0] if grid.is_transposed else "", *grid.part(others).column(0)]
    refuse_bad_ids(grid.part([naming], features).transposed(), cells[0], "feature")
    if others:
        notes.append(f"Read as descriptions of the features, not as samples: {listed(titles[1:])}.")
    block = body.part(columns=features).transposed()
    _refuse_text(block, cells[0], sample_ids)
    return Matrix(sample_ids, block_values(block), facts, Sheet(grid.name, titles, cells), tuple(notes))


def _globs(hints: Hints, headers: list[str], skipped: list[int]) -> list[str]:
    """Naming the column of ids as an attribute does no harm."""
    return [glob for glob in hints.globs if glob.lower() not in {headers[at].lower() for at in skipped}]


def _annotation_rows(grid: Grid, hints: Hints) -> list[int]:
    """Rows of symbols, descriptions, positions or units: text where the other rows have numbers."""
    kinds = grid.kinds[1:]
    is_number = kinds >= NUMBER
    numeric = np.flatnonzero(is_number[:, 1:].any(axis=0)) + 1
    if not numeric.size:
        return []
    numbers, texts = is_number.sum(axis=1), (kinds == TEXT).sum(axis=1)
    texts_elsewhere = (kinds[:, np.setdiff1d(np.arange(grid.shape[1]), numeric)] == TEXT).sum(axis=1)
    is_text = texts - texts_elsewhere > numbers
    names = grid.column(0)[1:]
    if not grid.is_transposed:
        # Further down, a row of text is a sample that failed or a repeated header, and is refused.
        is_text = np.logical_and.accumulate(is_text & (numbers == 0)) & (len(numeric) > 2)
    is_counter = [
        not name and _counts_up(grid.part([row], slice(1, None))) for row, name in enumerate(names[:3], 1)
    ]
    return [
        row + 1
        for row, name in enumerate(names)
        if name not in hints.samples
        and (
            is_text[row]
            or (is_annotation_header(name) and names.count(name) == 1)
            or any(is_counter[row : row + 1])
        )
    ]


def _naming_row(grid: Grid, described: list[int], hints: Hints) -> int:
    """The row of feature ids: the first, unless it only counts, or repeats names that another tells apart."""
    if not described:
        return 0
    candidates = [0, *described[:5]]
    texts = grid.part(candidates, slice(1, None)).text_rows()
    if any(known := [sum(name in hints.features for name in names) for names in texts]):
        return candidates[known.index(max(known))]
    for row, names in zip(candidates, texts, strict=True):
        is_named = (
            row == 0 or is_feature_id_header(title := grid.part([row]).column(0)[0]) or sample_id_rank(title)
        )
        if (
            is_named
            and all(names)
            and len(set(names)) == len(names)
            and not _counts_up(grid.part([row], slice(1, None)))
        ):
            return row
    return 0


def _id_column(body: Grid, headers: list[str], hints: Hints) -> tuple[int | None, list[int]]:
    """The column of sample ids, if any, and the columns that are neither features nor attributes."""
    if body.is_transposed:
        names = body.column(0)
        return (None, []) if 2 * len(set(names)) <= len(names) or _is_label(headers[0], names) else (0, [0])
    counters = [0] if sample_id_rank(headers[0]) == 1 and _counts_up(body.part(columns=[0])) else []
    edges = sorted({*range(min(len(headers), 40)), *range(max(0, len(headers) - 40), len(headers))})
    ranks = {at: sample_id_rank(headers[at]) * (headers[at] not in hints.features) for at in edges}
    ranks |= {
        at: 0
        for at in edges
        if at > len(counters) and header_key(headers[at]) not in ("id", "name") and ranks[at] == 1
    }
    first = min(len(counters), len(headers) - 1)
    if not ranks[first] and _may_be_ids(body.part(columns=[first]), headers[first], hints):
        ranks[first] = 2
    for at in sorted(edges, key=lambda at: (at in counters, -ranks[at])):
        if ranks[at] and (cells := body.column(at)) and any(cells):
            is_distinct = len(set(cells)) == len(cells) and all(cells)
            # Several samples may come from one patient; repeats under any other header are a mistake.
            if (
                is_distinct
                or (sample_id_rank(headers[at]) != 2 and 2 * len(set(cells)) > len(cells))
                or ranks[at] == 3
            ):
                is_person = sample_id_rank(headers[at]) == 2
                return at, sorted({*counters, *([] if is_person else [at])})
    return None, counters


def _is_label(header: str, cells: list[str]) -> bool:
    return is_fact_name(header) and not sample_id_rank(header) and len(set(cells)) < len(cells)


def _may_be_ids(column: Grid, header: str, hints: Hints) -> bool:
    """Whether a first column with an unfamiliar header holds ids."""
    if header in hints.features or (
        is_fact_name(header) and not header.lower().endswith(("id", "barcode", "title"))
    ):
        return False
    if (column.kinds == TEXT).any() or set(column.column(0)) & set(hints.samples):
        return True
    is_gene = shipped_resolver().is_known(header)
    return not is_gene and (
        _counts_up(column) or bool(re.search(r"(?i:(\b|_)(id|no|nr|code))\.?$|[a-z]I[Dd]$", header))
    )


def _counts_up(cells: Grid) -> bool:
    numbers = cells.numbers.ravel()
    return len(numbers) > 1 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def refuse_bad_ids(column: Grid, ids: list[str], what: str) -> None:
    if len(distinct := set(ids)) == len(ids) and "" not in distinct:
        return
    seen: dict[str, int] = {}
    for position, id_ in enumerate(ids):
        place = column.place(position, 0) if not id_ or id_ in seen else ""
        if not id_:
            raise LoadError(f"{column.name}, {place}: a {what} has no id. Give it one, or remove it.")
        if seen.setdefault(id_, position) != position:
            raise LoadError(
                f"{column.name} has a duplicate {what} id: '{id_}' is at {column.place(seen[id_], 0)} and at "
                f"{place}. Give each {what} an id of its own, or remove the repeats."
            )


def _refuse_text(block: Grid, feature_ids: list[str], sample_ids: list[str]) -> None:
    if not (is_text := block.kinds == TEXT).any():
        return
    feature, sample = (int(at) for at in np.unravel_index(is_text.argmax(), is_text.shape))
    raise LoadError(
        f"{block.name}, {block.place(feature, sample)}: '{block.part([feature], [sample]).row(0)[0][:60]}' is text "
        f"among the numbers of '{feature_ids[feature]}', in sample '{sample_ids[sample]}' (cells with text: "
        f"{is_text.sum():,}). Write a number or leave the cell empty; if this is not a marker, add "
        f"--attributes '{feature_ids[feature]}'."
    )
