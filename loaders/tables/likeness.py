"""Checking a decided layout against the values: samples resemble one another."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from panelhouse.loaders.errors import LoadError, listed
from panelhouse.loaders.tables.matrix import Matrix
from panelhouse.loaders.tables.request import Request
from panelhouse.loaders.tables.units import is_unit, parallel_sets, quantity_sets
from panelhouse.loaders.tables.vocabulary import shape_of, stem_of

Floats = NDArray[np.float64]

_FEATURES, _FEW_FEATURES = 500, 8
_MOST_SUSPECTS, _LONGEST_RUN = 20, 2000
_HUGE = 1e100  # Beyond it, squares overflow.
_FOLD, _DEVIATIONS = 4.0, 6.0


def refuse_unlike_columns(matrix: Matrix, request: Request) -> None:
    """Ask about columns that are named unlike the samples and whose values bear that out."""
    if not request.ask or request.columns:
        return
    names, values = matrix.sample_ids, _some(matrix.values)
    if not len(values):
        return
    if len(names) > 1 and all(map(is_unit, names)):
        raise LoadError(
            f"{matrix.annotation.name} seems to be one sample in several units, {listed(names)}. Choose one, as in "
            f"--columns '{names[0]}'."
        )
    _refuse_second_units(matrix.annotation.name, names, values)
    suspects = [at for at in _oddly_named(names) if names[at] not in request.samples]
    reasons = dict(_unlike(values, suspects)) | dict.fromkeys(_summaries(values, suspects), "sums up other columns")
    if reasons:
        found = "; ".join(f"'{names[at]}' {reason}" for at, reason in sorted(reasons.items()))
        leave_out = " ".join(f"--columns '!{names[at]}'" for at in sorted(reasons))
        raise LoadError(
            f"{matrix.annotation.name} has columns that may be no samples: {found}. To leave them out, give "
            f"{leave_out}. If they are samples, give --columns '*'."
        )


def without_summary_rows(matrix: Matrix, request: Request) -> Matrix:
    """The matrix without the rows that are named unlike the samples and are the mean or sum of some of them."""
    names = matrix.sample_ids
    suspects = [at for at in _oddly_named(names) if names[at] not in request.samples]
    if not (found := _summaries(_some(matrix.values), suspects)):
        return matrix
    kept = matrix.with_samples([at for at in range(len(names)) if at not in found])
    return kept.noting(f"Rows that sum up other rows, left out: {listed([names[at] for at in found])}.")


def lead_of_columns_as_features(numbers: Floats) -> float:
    """How much more of the variance in rank lies between columns than between rows, from -1 to 1.

    Features differ in level far more than samples do.
    """
    ranks = np.full(numbers.shape, np.nan)
    is_known = np.isfinite(numbers)
    ranks[is_known] = _ranks(numbers[is_known])
    ranks = ranks[is_known.any(axis=1)][:, is_known.any(axis=0)]
    if min(ranks.shape) < 6 or not (total := np.nanvar(ranks)):
        return 0.0
    height, width = len(ranks), len(ranks.T)
    between_columns = np.nanmean(ranks, axis=0).var() / total - 1 / height
    between_rows = np.nanmean(ranks, axis=1).var() / total - 1 / width
    return float(between_columns - between_rows)


def _some(values: Floats) -> Floats:
    chosen = values[:: len(values) // _FEATURES + 1]
    return np.where((chosen > -_HUGE) & (chosen < _HUGE), chosen, np.nan)


def _oddly_named(names: Sequence[str]) -> list[int]:
    """Names that are no member of a series. Where there is no series, only the two at each end are suspect."""
    stems = list(map(stem_of, names))
    stem_counts = Counter(stems)
    shape_of_stem = {stem: shape_of(stem) for stem in stem_counts}
    shapes = [shape_of_stem[stem] for stem in stems]
    shape_counts = Counter(shapes)
    odd = [
        at
        for at, (stem, shape) in enumerate(zip(stems, shapes, strict=True))
        if stem_counts[stem] == 1 and ("9" not in shape or 5 * shape_counts[shape] <= len(names))
    ]
    if len(odd) > min(_MOST_SUSPECTS, len(names) - 3):
        return sorted({*odd[:2], *odd[-2:]}) if len(names) > 7 else []
    return odd


def _summaries(values: Floats, suspects: list[int]) -> list[int]:
    """The suspects that are, but for rounding, the mean or sum of a run of the other samples."""
    others = np.setdiff1d(np.arange(values.shape[1]), suspects)[:_LONGEST_RUN]
    if not suspects or len(others) < 2:
        return []
    complete = values[np.flatnonzero(values[:, others].std(axis=1) > 0)[:40]]  # With a gap, the spread is NaN.
    if len(complete) < 3:
        return []
    sums = np.cumsum(np.column_stack([np.zeros(len(complete)), complete[:, others]]), axis=1)
    tolerance = 0.02 * complete[:, others].std(axis=1)
    starts, ends = np.triu_indices(len(others) + 1, 2)
    found = []
    for at in suspects:
        for divisors in (ends - starts, np.ones(len(starts))):
            runs = np.arange(len(starts))
            for row in range(len(complete)):
                summary = (sums[row, ends[runs]] - sums[row, starts[runs]]) / divisors[runs]
                runs = runs[np.abs(summary - complete[row, at]) <= tolerance[row]]
            # Few features agree with one of very many runs by chance.
            if runs.size and len(starts) * 0.05 ** len(complete) < 0.01:
                found.append(at)
                break
    return found


def _unlike(values: Floats, suspects: list[int]) -> Iterator[tuple[int, str]]:
    if len(values) < _FEW_FEATURES or not suspects:
        return
    others = np.setdiff1d(np.arange(values.shape[1]), suspects)[:200]
    levels = _levels(values)
    usual = _median(levels[others])
    limit = max(np.log(_FOLD), _DEVIATIONS * 1.48 * _median(np.abs(levels[others] - usual)))
    profile = _median(values[:, others], axis=1)
    agreement = _median(np.array([_correlation(values[:, at], profile) for at in others]))
    for at in suspects:
        if abs(levels[at] - usual) > limit:
            yield at, f"has values near {np.exp(levels[at]):.3g} where the samples' are near {np.exp(usual):.3g}"
        elif len(values) >= 30 and agreement > 0.8 and _correlation(values[:, at], profile) < 0.35:
            yield at, "does not rise and fall with the samples"


def _refuse_second_units(file: str, names: Sequence[str], values: Floats) -> None:
    """Two columns for each sample are two visits or replicates if their values are alike and no name says otherwise."""
    named = quantity_sets(names)
    sets = named or parallel_sets(names)
    if len(sets) < 2 or (len(values) < _FEW_FEATURES and not named):
        return
    levels = _levels(values)
    is_whole = (np.isnan(values) | (values % 1 == 0)).all(axis=0)
    (first_glob, first), *rest = sets.items()
    for glob, columns in rest:
        ratios = levels[columns] - levels[first]
        is_shifted = (ratios > np.log(_FOLD)).all() or (ratios < -np.log(_FOLD)).all()
        if named or is_shifted or (is_whole[first] != is_whole[columns]).all():
            raise LoadError(
                f"{file} seems to have each sample more than once, in different units: '{names[first[0]]}' and "
                f"'{names[columns[0]]}'. Choose with --columns '{first_glob}' or --columns '{glob}'. If all are "
                "samples, give --columns '*'."
            )


def _levels(values: Floats) -> Floats:
    """The logarithm of each column's usual size."""
    return np.log(_median(np.where(values != 0, np.abs(values), np.nan), axis=0))


def _median(values: Floats, axis: int | None = None) -> Floats:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Of gaps alone it is a gap.
        return np.asarray(np.nanmedian(values, axis=axis))


def _ranks(values: Floats) -> Floats:
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, side="right")) / 2


def _correlation(one: Floats, other: Floats) -> float:
    """Spearman's, or NaN. scipy.stats takes longer to import than most tables take to load."""
    is_known = ~np.isnan(one + other)
    one, other = _ranks(one[is_known]), _ranks(other[is_known])
    return float(np.corrcoef(one, other)[0, 1]) if len(one) > 2 and np.ptp(one) and np.ptp(other) else np.nan
