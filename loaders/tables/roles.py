"""Which columns of a table, with its samples in rows, are features, and which are attributes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.genes.annotation import is_control_id
from panelhouse.loaders.genes.resolver import shipped_resolver
from panelhouse.loaders.tables.cells import EMPTY, NUMBER, TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.vocabulary import is_fact_name

# A column of these is a marker with faults to correct, however few of its cells are plain numbers.
_MEASUREMENT = re.compile(
    r"(?i)[-+]?\d+([.,]\d+)?(e[-+]?\d+)? ?[%*]?|[<>\u2264\u2265].*|.*\b(l?lo[dq]|uloq|oor|bdl|blq)\b.*|n\.?d\.?"
    r"|undetermined|undetect.*|(not|below|above) (detect|quantif|limit|range).*|no data|failed|n/?a|nan"
)
# A word or a unit, which APOE, C9orf72, P02649 and 1007_s_at lack.
_WORDY = re.compile(r"[a-z]{3}(?![A-Z\d])| [\[(]")
_SAYS_MARKER = re.compile(r"(?i)(?<![a-z])((bio)?marker|feature|probe|analyte|gene|signal)(?![a-z])")
_MANY_FEATURES = 10
_EDGE = 50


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


def assign_roles(block: Grid, headers: list[str], *, globs: Sequence[str], known: Collection[str], ask: bool) -> Roles:
    """`block` has the cells under `headers`. `globs` name attributes, and `known` names are features.

    With `ask`, numbers that may be either are refused; without it they are features.
    """
    kinds = block.kinds
    texts, numbers = (kinds == TEXT).sum(axis=0), (kinds >= NUMBER).sum(axis=0)
    is_known = np.array([header in known for header in headers], bool)
    is_named = np.array([is_fact_name(header) for header in headers], bool) & ~is_known
    is_chosen = named_by(block.name, headers, globs)
    is_text = (texts > numbers) & ~is_known
    for column in np.flatnonzero(is_text & ~is_named & ~is_chosen).tolist():
        is_text[column] = not is_measured(block.part(columns=[column]))
    is_attribute = is_named | is_chosen | is_text
    if not numbers[~is_attribute].any():  # In a sample sheet, a column of gaps is no feature.
        is_attribute = ~is_known
    is_blank = (kinds == EMPTY).all(axis=0) & np.array([not header for header in headers], bool)
    features = np.flatnonzero(~is_attribute & ~is_blank)
    notes = []
    if numeric := [headers[at] for at in np.flatnonzero(is_named & ~is_chosen & (numbers > texts))]:
        notes.append(f"Kept as attributes by their names, so never candidate markers: {listed(numeric)}.")
    if doubts := [headers[at] for at in _doubtful(block, headers, features, is_attribute) if not is_known[at]]:
        if ask:
            raise LoadError(
                f"{block.name} has numbers that may be clinical facts and not markers: {listed(doubts)}. Name "
                f"each one that is not a marker with --attributes, as in --attributes '{doubts[0]}'. If all "
                "are markers, give --attributes none."
            )
        notes.append(f"Taken as markers, though they stand apart (see --attributes): {listed(doubts)}.")
    return Roles(features, np.flatnonzero(is_attribute), tuple(notes))


def is_measured(column: Grid) -> bool:
    """Whether a column that is mostly text holds measurements all the same, with a word for those that failed."""
    words = set(compress(column.column(0), column.kinds.ravel() == TEXT))
    return all(map(_MEASUREMENT.fullmatch, words)) or (len(words) == 1 and (column.numbers % 1 > 0).sum() > 1)


def named_by(name: str, headers: list[str], globs: Sequence[str]) -> NDArray[np.bool_]:
    """Which headers the globs of --attributes name."""
    is_chosen = np.zeros(len(headers), bool)
    for glob in globs:
        found = [at for at, header in enumerate(headers) if is_match(header.rstrip(": "), glob.rstrip(": "))]
        if not found and glob.lower() != "none":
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
    few = min(max(len(main) / 4, 4), _EDGE)
    apart = [int(at) for run in runs if run is not main and len(run) < few for at in run]
    # A trait is telling where the middle of the features lacks it. In a short panel only a code is.
    if len(main) < _MANY_FEATURES:
        middle = main
        is_telling = np.array([not _traits(block, headers, main)[0].all(), False, False, False])
    else:
        middle = np.linspace(len(main) // 4, len(main) * 3 // 4, min(len(main) // 2, 100), dtype=int)
        is_telling = _traits(block, headers, main[middle]).mean(axis=1) <= 0.02
    are_genes = not block.is_transposed and np.mean([shipped_resolver().is_known(headers[at]) for at in middle]) > 0.7
    for edge in (main[:_EDGE], main[::-1][:_EDGE]):
        traits = _traits(block, headers, edge)
        # A gene's symbol vouches for its column; but whole numbers under APOE are as often its risk alleles.
        is_odd = traits[is_telling].any(axis=0) & [not _is_surely_feature(headers[at]) for at in edge]
        is_odd |= traits[:2][is_telling[:2]].any(axis=0) & [headers[at].upper() == "APOE" for at in edge]
        for at, odd in zip(edge.tolist(), is_odd, strict=True):
            if not (odd or (are_genes and _is_no_gene(headers[at]))):
                break
            apart.append(at)
    # A column that does not vary can never be selected, so its role does not matter.
    return [at for at in sorted(set(apart)) if _varies(block.part(columns=[at]).numbers)[0]]


def _varies(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)


def _traits(block: Grid, headers: list[str], columns: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Which columns hold codes, hold whole numbers, are named in words, and are named without a digit."""
    values = block.part(slice(2000), columns).numbers
    is_gap = np.isnan(values)
    is_whole = (is_gap | (values == np.rint(values))).all(axis=0) & ((~is_gap).sum(axis=0) >= 6)
    is_whole &= _varies(values)
    largest = np.fmax.reduce(np.abs(values), axis=0)
    return np.array(
        [
            is_whole & (largest <= 4),
            is_whole & (largest < 1000),  # Larger measurements are often rounded to whole numbers.
            [bool(_WORDY.search(headers[at])) for at in columns],
            [not re.search(r"\d", headers[at]) for at in columns],
        ]
    )


def _is_no_gene(name: str) -> bool:
    """Clones and retired genes, which may not resolve either, have a number in their names."""
    is_lettered = not re.search(r"\d", name) and not _is_surely_feature(name)
    return is_lettered and shipped_resolver().match(name, "any").method == "unresolved"


def _is_surely_feature(name: str) -> bool:
    is_gene = shipped_resolver().match(name, "symbol").method in ("symbol", "name")
    return is_gene or is_control_id(name) or bool(_SAYS_MARKER.search(name))
