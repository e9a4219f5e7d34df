"""Which columns of a table, with its samples in rows, are features, and which are attributes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError
from panelhouse.loaders.tables.cells import EMPTY, NUMBER, TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.vocabulary import is_fact_name

# What assay software writes for a measurement out of range.
_CENSORED = re.compile(r"(?i)[<>\u2264\u2265].*|.*\b(l?lo[dq]|uloq|oor|bdl|blq)\b.*|n\.?d\.?|undetermined")
# A plain word, or a name with a unit, unlike APOE, P02649 and 1007_s_at.
_WORDY = re.compile(r"([A-Za-z][-_])?[A-Za-z][a-z]{2,}([-_ ]?\w+)*?|.* [\[(].*")
_MANY_FEATURES = 10


@dataclass(frozen=True)
class Roles:
    """Positions of columns, and what was decided about them."""

    features: NDArray[np.intp]
    attributes: NDArray[np.intp]
    notes: tuple[str, ...]


def is_match(text: str, glob: str) -> bool:
    """Whether a glob fits, in any case. Its brackets, as in `tau [ng/L]`, may be meant literally."""
    pattern = " ".join(glob.lower().split())
    return fnmatchcase(text.lower(), pattern) or fnmatchcase(text.lower(), pattern.replace("[", "[[]"))


def assign_roles(
    block: Grid, headers: list[str], *, globs: Sequence[str], known: Collection[str], ask: bool
) -> Roles:
    """`block` has the cells under `headers`. `globs` name attributes, and `known` names are features.

    With `ask`, numbers that may be either are refused; without it they are features.
    """
    kinds = block.kinds
    texts, numbers = (kinds == TEXT).sum(axis=0), (kinds >= NUMBER).sum(axis=0)
    is_known = np.array([header in known for header in headers], bool)
    is_named = np.array([is_fact_name(header) for header in headers], bool) & ~is_known
    is_chosen = named_by(block.name, headers, globs)
    is_text = (texts > numbers) & ~is_known
    for column in np.flatnonzero(is_text & ~is_named & ~is_chosen):
        cells = set(block.column(column)) - {""}
        is_text[column] = not all(
            _CENSORED.fullmatch(cell) or re.match(r"[-+.]?\d[\d.,]*$", cell) for cell in cells
        )
        is_text[column] &= not all(re.fullmatch(r"[-+$\u20ac]?[\d.,]+ ?[%*]?", cell) for cell in cells)
    is_attribute = is_named | is_chosen | is_text
    if not numbers[~is_attribute].any():  # In a sample sheet, a column of gaps is no feature.
        is_attribute = ~is_known
    is_blank = (kinds == EMPTY).all(axis=0) & np.array([not header for header in headers], bool)
    features = np.flatnonzero(~is_attribute & ~is_blank)
    notes = []
    if numeric := [headers[at] for at in np.flatnonzero(is_named & ~is_chosen & (numbers > texts))]:
        notes.append(f"Kept as attributes by their names, so never candidate markers: {listed(numeric)}.")
    if doubts := [
        headers[at] for at in _doubtful(block, headers, features, is_attribute) if not is_known[at]
    ]:
        if ask:
            raise LoadError(
                f"{block.name} has numbers that may be clinical facts and not markers: {listed(doubts)}. Name "
                f"each column that is not a marker with --attributes, as in --attributes '{doubts[0]}'. If all "
                f"are markers, name any other, as in --attributes '{_an_attribute(headers, is_attribute)}'."
            )
        notes.append(f"Taken as markers, though they stand apart (see --attributes): {listed(doubts)}.")
    return Roles(features, np.flatnonzero(is_attribute), tuple(notes))


def listed(names: Sequence[str], most: int = 12) -> str:
    """Some names, for a message."""
    shown = ", ".join(f"'{name[:60]}'" for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def _an_attribute(headers: list[str], is_attribute: NDArray[np.bool_]) -> str:
    return headers[is_attribute.argmax()] if is_attribute.any() else "sample_id"


def named_by(name: str, headers: list[str], globs: Sequence[str]) -> NDArray[np.bool_]:
    is_chosen = np.zeros(len(headers), bool)
    for glob in globs:
        found = [at for at, header in enumerate(headers) if is_match(header.rstrip(": "), glob.rstrip(": "))]
        if not found and glob != "sample_id":
            near = get_close_matches(glob, headers[:500] + headers[500:][-500:], cutoff=0.5) or headers
            raise LoadError(f"--attributes '{glob}' matches nothing in {name}. It has {listed(near)}.")
        is_chosen[found] = True
    return is_chosen


def _doubtful(
    block: Grid, headers: list[str], features: NDArray[np.intp], is_attribute: NDArray[np.bool_]
) -> list[int]:
    """Numeric columns that stand among the attributes, or at an end of the features and unlike them."""
    if len(features) < 2:
        return []
    runs = np.split(features, np.flatnonzero(np.diff(np.cumsum(is_attribute)[features])) + 1)
    main = max(runs, key=len)
    apart = [int(at) for run in runs if run is not main and len(run) < max(len(main) / 4, 4) for at in run]
    if len(main) > 1000:  # A fact-like name in the midst of thousands of genes splits no table in two.
        apart = [at for run in runs if len(run) < 50 for at in run.tolist()]
    typical = main[np.linspace(0, len(main) - 1, min(len(main), 200), dtype=int)]

    def traits(columns: NDArray[np.intp]) -> NDArray[np.bool_]:
        values = block.part(slice(2000), columns).numbers
        is_gap = np.isnan(values)
        is_whole = (is_gap | (values == np.rint(values))).all(axis=0) & ((~is_gap).sum(axis=0) >= 6)
        is_whole &= np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)
        is_whole &= (is_gap | (np.abs(values) < 1000)).all(axis=0)  # Rounding makes larger ones whole.
        is_code = is_whole & (is_gap | (np.abs(values) <= 4)).all(axis=0)
        return np.array([is_code, is_whole, [bool(_WORDY.fullmatch(headers[at][:40])) for at in columns]])

    # A trait is telling where the middle of the block lacks it. In a short panel only a code is.
    middle = traits(typical[len(typical) // 4 : len(typical) - len(typical) // 4])
    is_telling = middle.mean(axis=1) <= [0.05, 0.02, 0.02]
    if len(main) < _MANY_FEATURES:
        is_telling = np.array([not traits(main)[0].all(), False, False])
    for edge in (main[: _MANY_FEATURES * 3], main[::-1][: _MANY_FEATURES * 3]):
        is_odd = traits(edge)[is_telling].any(axis=0)
        apart += edge[np.logical_and.accumulate(is_odd)].tolist()
    return sorted(set(apart))
