"""Which features are candidates. It decides what a search sees, and so leaves no parameter in a model."""

import numpy as np

from panelhouse.analysis.arrays import Bools, Texts
from panelhouse.analysis.cohort import Cohort, Samples
from panelhouse.analysis.steps.base import CORRECTED, Recipe
from panelhouse.analysis.steps.scale import zero_counts
from panelhouse.analysis.vocabulary import Normalisation, OutcomeKind, Scale, SetAside

MAX_MISSING_OF_ALL = 0.2
_GROUPS: dict[str, str] = {
    OutcomeKind.NUMBER: "each half by the outcome",
    OutcomeKind.TIME_TO_EVENT: "each group (the earliest events, and the rest)",
}


def described(reason: str, train: Cohort, recipe: Recipe) -> str:
    """A `SetAside` in words."""
    if reason == SetAside.CONSTANT:
        return "constant"
    if recipe.max_missing is None:
        return f"missing in over {MAX_MISSING_OF_ALL:.0%} of samples"
    group = _GROUPS.get(train.outcome.name, "each class")
    return f"missing in over {100 * recipe.max_missing:.3g}% of the samples of {group}"


def sentence(train: Cohort, recipe: Recipe) -> str:
    """For the methods text."""
    return f"Features that were constant or {described(SetAside.SPARSE, train, recipe)} were set aside."


def set_aside_reasons(train: Samples, recipe: Recipe = CORRECTED) -> Texts:
    """A `SetAside` for each feature that cannot be a candidate; empty where it can.

    The outcome is read only if the recipe has a `max_missing`.
    """
    reasons = [SetAside.SPARSE.value, SetAside.CONSTANT.value]
    return np.select([_is_sparse(train, recipe), is_constant(train, recipe)], reasons, "")


def is_usable(train: Samples, recipe: Recipe = CORRECTED) -> Bools:
    """Which features are not set aside."""
    return np.asarray(set_aside_reasons(train, recipe) == "")


def is_constant(train: Samples, recipe: Recipe) -> Bools:
    """Which features have a single value or, under size factors, no read."""
    values = train.values
    has_one_value = np.fmin.reduce(values, axis=0) == np.fmax.reduce(values, axis=0)
    if recipe.normalise != Normalisation.SIZE_FACTORS or train.scale != Scale.COUNTS or train.library_sizes is None:
        return np.asarray(has_one_value)
    has_reads = (values > zero_counts(train.library_sizes)[:, None] + 1e-9).any(axis=0)
    return np.asarray(has_one_value | ~has_reads)


def _is_sparse(train: Samples, recipe: Recipe) -> Bools:
    is_gap = np.isnan(train.values)
    if recipe.max_missing is None:
        return np.asarray(is_gap.sum(axis=0) > MAX_MISSING_OF_ALL * len(train) + 1e-9)
    assert isinstance(train, Cohort)
    groups, by_feature = train.outcome.groups, is_gap.T
    sizes = np.bincount(groups)
    shares = [
        np.count_nonzero(by_feature & (groups == group), axis=1) / sizes[group] for group in np.flatnonzero(sizes)
    ]
    least = np.min(shares, axis=0)
    return np.asarray((least > recipe.max_missing + 1e-9) | (least == 1))
