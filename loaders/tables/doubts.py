"""Numeric columns that may be clinical facts, or the outcome itself, and not markers."""

import re

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.genes.annotation import is_control_id
from panelhouse.loaders.genes.resolver import shipped_resolver
from panelhouse.loaders.tables.cells import TEXT
from panelhouse.loaders.tables.grid import Grid
from panelhouse.loaders.tables.vocabulary import may_be_clinical

# A word or a unit, which APOE, C9orf72, P02649 and 1007_s_at lack.
_WORDY = re.compile(r"[a-z]{3}(?![A-Z\d])| [\[(]")
_SAYS_MARKER = re.compile(r"(?i)(?<![a-z])((bio)?marker|feature|probe|analyte|gene|signal)(?![a-z])")
_MANY_FEATURES = 10
_EDGE = 50
_MOST_STRAYS = 5
_MOST_LEVELS = 4
_MOST_NAMES = 5000
_COLUMNS_AT_ONCE = 100
_FIRST_ROWS = 30


def doubtful_columns(
    block: Grid, headers: list[str], features: NDArray[np.intp], is_attribute: NDArray[np.bool_]
) -> list[int]:
    """Those of `features` that are to be asked about. One that does not vary can never be selected, and is not."""
    if len(features) < 2:
        return []
    found = {
        *_standing_apart(block, headers, features, is_attribute),
        *_clinically_named(block, headers, features, is_attribute),
        *_stray_codes(block, headers, features),
    }
    return [at for at in sorted(found) if _varies(block.part(columns=[at]).numbers)[0]]


def _clinically_named(
    block: Grid, headers: list[str], features: NDArray[np.intp], is_attribute: NDArray[np.bool_]
) -> list[int]:
    """Named as a scan or a course of disease is, or after a label: `weight loss per month` beside `weight loss`."""
    attributes = np.flatnonzero(is_attribute)
    is_text = (block.part(slice(200), attributes).kinds == TEXT).any(axis=0)
    labels = [_spaced(headers[at]) for at in attributes[is_text] if len(headers[at]) > 3]
    near = features if len(features) <= _MOST_NAMES else np.concatenate([features[:_EDGE], features[-_EDGE:]])
    clinical = [at for at in near.tolist() if may_be_clinical(headers[at]) and len(headers[at].split()) <= 3]
    spaced = {at: _spaced(headers[at]) for at in near.tolist()} if labels else {}
    after_labels = [at for at, name in spaced.items() if any(label in name for label in labels)]
    # Where most columns are named so, as in a table of scans, they are what was measured.
    return [at for named in (clinical, after_labels) if 2 * len(named) <= len(near) for at in named]


def _spaced(name: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", name.lower())) + " "


def _stray_codes(block: Grid, headers: list[str], features: NDArray[np.intp]) -> list[int]:
    """A few columns of small whole numbers or of a few levels, as a coded label has, anywhere among measurements."""
    if len(features) > _MOST_NAMES or block.shape[0] < 8:
        return []
    # The first rows already show that most columns are no codes.
    top = block.part(slice(_FIRST_ROWS), features).numbers
    suspects = features[_are_whole(top) | (_count_levels(np.sort(top, axis=0)) <= _MOST_LEVELS)]
    parts = np.array_split(suspects, len(suspects) // _COLUMNS_AT_ONCE + 1)
    is_whole, is_small, has_levels = np.hstack([_signs_of_codes(block.part(slice(2000), own).numbers) for own in parts])
    few = min(_MOST_STRAYS, len(features) / 4)
    is_code = is_small | (has_levels & (has_levels.sum() <= few))
    if is_whole.sum() > few:  # Among counts, they are rare genes.
        is_code &= ~is_whole
    return [at for at in suspects[is_code].tolist() if not _is_surely_feature(headers[at])]


def _signs_of_codes(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which columns hold whole numbers, which hold small ones, and which have a few levels."""
    is_whole = _are_whole(values) & _varies(values)
    is_small = is_whole & (np.fmax.reduce(np.abs(values), axis=0) <= 4) & ((values != 0).sum(axis=0) > 2)
    return np.array([is_whole, is_small, _have_levels(values)])


def _have_levels(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which columns have a few values, each repeated. A marker that is mostly at its floor has single ones."""
    ordered = np.sort(values, axis=0)
    repeats = ordered[1:] == ordered[:-1]
    is_repeated = np.pad(repeats, ((1, 0), (0, 0))) | np.pad(repeats, ((0, 1), (0, 0)))
    n_levels = _count_levels(ordered)
    return np.asarray((n_levels > 1) & (n_levels <= _MOST_LEVELS) & (is_repeated | np.isnan(ordered)).all(axis=0))


def _count_levels(ordered: NDArray[np.float64]) -> NDArray[np.intp]:
    """How many distinct values each sorted column has."""
    return np.asarray((~np.isnan(ordered)).sum(axis=0) - (ordered[1:] == ordered[:-1]).sum(axis=0))


def _are_whole(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.asarray((np.isnan(values) | (values == np.rint(values))).all(axis=0))


def _standing_apart(
    block: Grid, headers: list[str], features: NDArray[np.intp], is_attribute: NDArray[np.bool_]
) -> list[int]:
    """Numeric columns that stand among the attributes, or at an end of the features and unlike them."""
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
    return apart


def _varies(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)


def _traits(block: Grid, headers: list[str], columns: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Which columns hold codes, hold whole numbers, are named in words, and are named without a digit."""
    values = block.part(slice(2000), columns).numbers
    n_values = (~np.isnan(values)).sum(axis=0)
    is_whole = _are_whole(values) & (n_values >= 6) & _varies(values)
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
    """In lower case, a symbol such as `grp` is more often a word."""
    is_symbol = not name.islower() and shipped_resolver().match(name, "symbol").method in ("symbol", "name")
    is_gene = is_symbol or shipped_resolver().is_exact(name)
    return is_gene or is_control_id(name) or bool(_SAYS_MARKER.search(name))
