"""Where a table, with its samples in rows, keeps the ids of its samples and features."""

import re
from collections.abc import Collection

import numpy as np

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.genes.columns import header_key, header_kinds
from panelhouse.loaders.genes.resolver import shipped_resolver
from panelhouse.loaders.tables.cells import NUMBER, TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.vocabulary import (
    IdHeader,
    edge_positions,
    id_header,
    is_annotation_header,
    is_fact_name,
    is_feature_id_header,
    is_unnamed,
    stem_of,
)

_ENDS_IN_ID = re.compile(r"(?i:(\b|_)(id|no|nr|code|barcode|title))\.?$|[a-z]I[Dd]$")


def counts_up(cells: Grid) -> bool:
    """Whether the cells only number their rows."""
    numbers = cells.numbers.ravel()
    return len(numbers) > 1 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def with_ids_first(grid: Grid) -> Grid:
    """Some software writes row numbers before the ids, and some writes the feature ids after the values."""
    headers, body = grid.row(0), grid.part(slice(1, None))
    if (start := _row_number_columns(body, headers)) > 0:
        return grid.part(columns=slice(start, None))
    if id_header(headers[0]) or is_feature_id_header(headers[0]) or (body.part(columns=[0]).kinds == TEXT).any():
        return grid
    for at in edge_positions(len(headers)):
        if is_feature_id_header(headers[at]):
            column = body.part(columns=[at])
            is_entrez = "entrez" in header_kinds(headers[at]) and are_whole(column)
            if is_entrez or _are_distinct_words(column):
                return grid.part(columns=[at, *range(at), *range(at + 1, len(headers))])
    return grid


def _row_number_columns(body: Grid, headers: list[str]) -> int:
    """How many columns before the ids only number the rows. Each round trip through R or pandas adds one."""
    count = 0
    while count < min(len(headers) - 2, 5) and is_unnamed(headers[count]) and are_whole(body.part(columns=[count])):
        count += 1
    if not count or id_header(headers[count]) == IdHeader.SAMPLE:
        return count
    numbers = body.part(columns=[0])
    # After filtering or sorting they no longer count up, but they stay smaller than an array's probe ids.
    is_index = counts_up(numbers) or (is_feature_id_header(headers[count]) and numbers.numbers.max() < 100_000)
    return count if is_index and _are_distinct_words(body.part(columns=[count])) else 0


def lacks_feature_ids(grid: Grid, samples: Collection[str]) -> bool:
    """Whether the first row, where the features' ids belong, is a sample like the rows below it."""
    first, *others = grid.part(slice(50)).column(0)
    if (grid.part([0], slice(1, None)).kinds == TEXT).any() or id_header(first) or is_annotation_header(first):
        return False
    stem = stem_of(first)
    return first in samples or ("9" in stem and stem in map(stem_of, others))


def refuse_values_as_ids(column: Grid, header: str) -> None:
    """Without feature ids, the first sample would give its values as such. A spectrum's axis is in order."""
    numbers = column.numbers.ravel()
    if np.isnan(numbers).all() or are_whole(column) or (column.kinds == TEXT).any():
        return
    steps = np.diff(numbers)
    if not (id_header(header) or is_annotation_header(header) or (steps > 0).all() or (steps < 0).all()):
        raise LoadError(
            f"{column.name} has no feature ids: its first column, '{header}', holds values. "
            "Put a column of distinct ids first, under a header such as feature_id."
        )


def below_banners(grid: Grid) -> Grid:
    """The grid from its row of distinct names on, if the rows above only group them, as an assay's panels do."""
    for row in range(min(grid.shape[0] - 2, 3)):
        if not are_labels(grid.row(row)[1:]):
            return grid.part(slice(row, None)) if (grid.part([row], slice(1, None)).kinds <= TEXT).all() else grid
    return grid


def feature_id_row(grid: Grid, described: list[int], known: Collection[str]) -> int:
    """The first row, unless it only counts, or repeats names that one of the `described` rows tells apart."""
    if not described:
        return 0
    rows = [0, *described[:5]]
    top = grid.part(rows, slice(1, None))
    overlaps = [sum(name in known for name in cells) for cells in top.text_rows()] if known else []
    if any(overlaps):
        return rows[overlaps.index(max(overlaps))]
    for at, title in enumerate(grid.part(rows).column(0)):
        is_named = not at or is_feature_id_header(title) or id_header(title)
        if is_named and _are_distinct(top.row(at)) and not counts_up(top.part([at])):
            return rows[at]
    return 0


def sample_id_column(
    body: Grid, headers: list[str], *, samples: Collection[str], features: Collection[str]
) -> tuple[int | None, list[int]]:
    """The column of sample ids, if any, and the columns that are neither features nor attributes."""
    if body.is_transposed:
        return _header_of_samples(body, headers)
    counter = [0] if id_header(headers[0]) == IdHeader.PLAIN and counts_up(body.part(columns=[0])) else []
    first = min(len(counter), len(headers) - 1)
    ranks = {at: id_header(headers[at]) for at in edge_positions(len(headers)) if headers[at] not in features}
    if ranks.get(first) == IdHeader.NONE and _may_be_ids(body.part(columns=[first]), headers[first], samples):
        ranks[first] = IdHeader.PLAIN
    for at in sorted(ranks, key=lambda at: (at in counter, -ranks[at])):
        is_chance = ranks[at] == IdHeader.PLAIN and at > first and header_key(headers[at]) not in ("id", "name")
        if not ranks[at] or is_chance or not any(cells := body.column(at)):
            continue
        # Several samples may come from one person, and a label repeats. Other repeats are mistakes, refused later.
        if ranks[at] == IdHeader.PERSON:
            if _are_distinct(cells):
                return at, counter
        elif not are_labels(cells) or (ranks[at] == IdHeader.SAMPLE and not _has_other_ids(body, ranks, counter)):
            return at, sorted({*counter, at})
    return None, counter


def _has_other_ids(body: Grid, ranks: dict[int, IdHeader], counter: list[int]) -> bool:
    """Then a `Sample` or `Array` that repeats is the kind of specimen or of chip."""
    return any(
        rank and at not in counter and _are_distinct_words(body.part(columns=[at])) for at, rank in ranks.items()
    )


def refuse_bad_ids(column: Grid, ids: list[str], what: str, *, may_repeat: bool = False) -> None:
    """Every sample or feature needs an id, and a sample needs one of its own."""
    if _are_distinct(ids):
        return
    seen: dict[str, int] = {}
    for position, id_ in enumerate(ids):
        if not id_:
            place = column.place(position, 0)
            raise LoadError(f"{column.name}, {place}: a {what} has no id. Give it one, or remove it.")
        if seen.setdefault(id_, position) != position and not may_repeat:
            raise LoadError(
                f"{column.name} has a duplicate {what} id: '{id_}' is at {column.place(seen[id_], 0)} and at "
                f"{column.place(position, 0)}. Give each {what} an id of its own, or remove the repeats. "
                "If each row holds one value, name its columns with --long SAMPLE,FEATURE,VALUE."
            )


def _header_of_samples(body: Grid, headers: list[str]) -> tuple[int | None, list[int]]:
    """The file's header row; or, if that holds labels, a row of ids among the attributes."""
    cells = body.column(0)
    is_fact = is_fact_name(headers[0]) and not id_header(headers[0])
    if not are_labels(cells) and not (is_fact and not _are_distinct(cells)):
        return 0, [0]
    for at in edge_positions(len(headers))[1:]:
        is_near = at < 4 and (id_header(headers[at]) or is_feature_id_header(headers[at]))
        if (is_near or id_header(headers[at]) == IdHeader.SAMPLE) and _are_distinct_words(body.part(columns=[at])):
            return at, [at]
    return None, []


def _may_be_ids(column: Grid, header: str, samples: Collection[str]) -> bool:
    """Whether a first column with an unfamiliar header holds ids."""
    if _ENDS_IN_ID.search(header):
        return True
    if is_fact_name(header):
        return False
    if (column.kinds == TEXT).sum() > (column.kinds >= NUMBER).sum() or set(column.column(0)) <= set(samples):
        return True
    return counts_up(column) and not shipped_resolver().is_known(header)


def _are_distinct(cells: list[str]) -> bool:
    distinct = set(cells)
    return len(distinct) == len(cells) and "" not in distinct


def are_whole(column: Grid) -> bool:
    numbers = column.numbers
    return bool(numbers.size and (numbers == np.rint(numbers)).all())


def _are_distinct_words(column: Grid) -> bool:
    return bool((column.kinds == TEXT).any()) and _are_distinct(column.column(0))


def are_labels(cells: list[str]) -> bool:
    """Whether a few names repeat."""
    return 2 * len(set(cells)) <= len(cells) > 2
