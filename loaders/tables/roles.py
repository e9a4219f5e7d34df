"""Which columns of a table, with its samples in rows, are features, and which are attributes."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.tables.cells import BELOW, EMPTY, NUMBER, TEXT, count
from panelhouse.loaders.tables.doubts import doubtful_columns
from panelhouse.loaders.tables.globs import named_by, says_none
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.sheets import Sheet
from panelhouse.loaders.tables.vocabulary import fact_names
from panelhouse.loaders.tables.workbook import cell_text

# A column of these is a marker with faults to correct, however few of its cells are plain numbers.
_MEASUREMENT = re.compile(
    r"(?i)[-+]?\d+([.,]\d+)?(e[-+]?\d+)? ?"
    r"([%*]|[fpnu\u00b5\u03bcm]?(g|mol|i?u) ?/ ?[mdu\u00b5\u03bc]?l|[pnu\u00b5\u03bc]m)?"
    r"|[<>\u2264\u2265].*|.*\b(l?lo[dq]|uloq|oor|bdl|blq)\b.*|n\.?d\.?"
    r"|undetermined|undetect.*|(not|below|above) (detect|quantif|limit|range).*|no data|failed|n/?a|nan"
)
_MOST_ATTRIBUTES = 200


@dataclass(frozen=True)
class Roles:
    """Positions of columns, and what was decided about them."""

    features: NDArray[np.intp]
    attributes: NDArray[np.intp]
    notes: tuple[str, ...]


def assign_roles(block: Grid, headers: list[str], request: Request) -> Roles:
    """`block` has the cells under `headers`. Numbers that may be either are refused, or noted if nothing is asked."""
    kinds = block.kinds
    texts, numbers = count(kinds == TEXT, axis=0), count(kinds >= NUMBER, axis=0)
    is_chosen = named_by("--attributes", request.attributes, headers, block.name)
    is_marker = named_by("--markers", request.markers, headers, block.name) & ~is_chosen
    is_known = _are_among(headers, request.features)
    is_named = _are_among(headers, fact_names(headers)) & ~is_known
    specific = [glob for glob in request.markers if glob != "*" and not glob.startswith("!")]
    is_named &= ~named_by("--markers", specific, headers, block.name)
    is_text = (texts > numbers) & ~is_known
    for column in np.flatnonzero(is_text & ~is_named & ~is_chosen).tolist():
        is_text[column] = not is_measured(block.part(columns=[column]))
    is_attribute = is_named | is_chosen | is_text
    if not (numbers[~is_attribute].any() or (kinds[:, ~is_attribute] == BELOW).any()):
        is_attribute = ~is_known  # In a sample sheet, a column of gaps is no feature.
    is_blank = (kinds.max(axis=0) == EMPTY) & _are_among(headers, {""})
    is_feature = ~is_attribute & ~is_blank
    notes = []
    if numeric := [headers[at] for at in np.flatnonzero(is_named & ~is_chosen & (numbers > texts))]:
        notes.append(f"Kept as attributes by their names, so never candidate markers: {listed(numeric)}.")
    if request.markers:
        others = np.flatnonzero(is_feature & ~is_marker)
        is_feature &= is_marker
        is_attribute[others] = len(others) <= _MOST_ATTRIBUTES
        if others.size:
            fate = "kept as attributes" if len(others) <= _MOST_ATTRIBUTES else "left out"
            notes.append(f"Not named as markers, so {fate}: {listed([headers[at] for at in others], 5)}.")
    features = np.flatnonzero(is_feature)
    doubts = [] if request.markers else doubtful_columns(block, headers, features, is_attribute)
    if names := [headers[at] for at in doubts if not is_known[at]]:
        if request.ask and not says_none(request.attributes):
            if nameless := [at for at in doubts if not headers[at]]:
                place = block.place(0, nameless[0])
                raise LoadError(f"{block.name} has numbers without a name, from {place} on. Name or remove them.")
            raise LoadError(
                f"{block.name} has numbers that may be clinical facts and not markers: {listed(names)}. Name "
                f"each one that is not a marker with --attributes, as in --attributes '{names[0]}'. If the "
                "rest are markers, add --attributes none."
            )
        notes.append(f"Taken as markers, though they stand apart (see --attributes): {listed(names)}.")
    return Roles(features, np.flatnonzero(is_attribute), tuple(notes))


def _are_among(headers: list[str], names: Collection[str]) -> NDArray[np.bool_]:
    if not names:
        return np.zeros(len(headers), bool)
    return np.fromiter(map(names.__contains__, headers), bool, len(headers))


def is_measured(column: Grid) -> bool:
    """Whether a column that is mostly text holds measurements all the same, with a word for those that failed."""
    words = set(compress(column.column(0), column.kinds.ravel() == TEXT))
    return all(map(_MEASUREMENT.fullmatch, words)) or (len(words) == 1 and (column.numbers % 1 > 0).sum() > 1)


def with_named_roles(matrix: Matrix, request: Request) -> Matrix:
    """Where a format says itself what the features are: those that --markers names, without those of --attributes."""
    ids, name = matrix.feature_ids, matrix.annotation.name
    if not (request.attributes or request.markers):
        return matrix
    is_fact = named_by("--attributes", request.attributes, [*ids, *matrix.facts], name)[: len(ids)]
    is_named = named_by("--markers", request.markers or ["*"], ids, name)
    cells = [
        [cell_text(value) if np.isfinite(value) else "" for value in row] for row in matrix.values[is_fact].tolist()
    ]
    moved = Sheet(name, list(compress(ids, is_fact)), cells).facts(matrix.sample_ids)
    kept = replace(matrix.with_features(np.flatnonzero(is_named & ~is_fact).tolist()), facts=matrix.facts | moved)
    left_out = int((~is_named & ~is_fact).sum())
    return kept.noting(f"Features that --markers does not name, left out: {left_out:,}.") if left_out else kept
