"""Checks and preparation of the arrays that users hand to the SVM."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from panelhouse.analysis.cohort import Bools, Floats, Ints
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.svm.compiled import padded_rows
from panelhouse.analysis.svm.radial import standardise


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """Pass on the verdict of scikit-learn's input checks as an AnalysisError."""
    try:
        yield
    except ValueError as error:
        raise AnalysisError(f"The SVM cannot use this input. {error}") from error


def two_classes(y: ArrayLike) -> tuple[NDArray[Any], Bools]:
    """The two labels in sorted order, and which samples carry the second."""
    try:
        classes, codes = np.unique(y, return_inverse=True)
    except TypeError:
        raise AnalysisError("The labels have a gap, or mix text with numbers. Label every sample alike.") from None
    if len(classes) == 1:
        raise AnalysisError(f"The labels hold one class, {classes[0]}. Give both cases and controls.")
    if len(classes) > 2:
        kind = "continuous or multiclass" if classes.dtype.kind == "f" else "multiclass"
        raise AnalysisError(
            f"Only binary classification is supported. The labels are {kind}, with {len(classes)} values "
            f"({', '.join(map(str, classes[:5]))}). Keep the samples of two classes."
        )
    return classes, codes == 1


def standardised_features(values: Floats) -> tuple[Floats, Floats, Floats]:
    """Standardised features by padded samples, their means and their scales. A gap takes the median."""
    n, count = values.shape
    features = padded_rows(count, n)
    features[:, :n] = values.T
    gapped = np.flatnonzero(np.isnan(features).any(axis=1))
    if len(gapped):
        block = features[gapped, :n]
        gaps = np.isnan(block)
        block[gaps.all(axis=1)] = 0.0
        features[gapped, :n] = np.where(gaps, np.nanmedian(block, axis=1, keepdims=True), block)
    means, scales = np.empty((2, count))
    standardise(features, n, means, scales)
    features[:, n:] = 0.0
    return features, means, scales


def column_indices(columns: Iterable[int], count: int, *, name: str) -> tuple[int, ...]:
    """The columns as plain integers, each of which names a different one of `count` columns."""
    if not isinstance(columns, Iterable):
        raise AnalysisError(f"{name} must be a list of column indices, such as [0, 3], not {columns!r}.")
    indices = tuple(columns)
    for index in indices:
        if isinstance(index, bool) or not isinstance(index, Integral) or not 0 <= index < count:
            raise AnalysisError(f"{name} holds {index!r}. Give column indices from 0 to {count - 1}.")
    if len(set(indices)) < len(indices):
        raise AnalysisError(f"{name} names a column twice: {list(map(int, indices))}. Give each once.")
    return tuple(map(int, indices))


def subject_numbers(groups: ArrayLike | None, n: int) -> Ints:
    """Each sample's subject, numbered from 0. Without groups, each sample is its own."""
    if groups is None:
        return np.arange(n)
    from pandas import factorize

    names = np.asarray(groups, dtype=object)
    if names.shape != (n,):
        raise AnalysisError(f"groups has the shape {names.shape}. Give one subject for each of the {n} samples.")
    numbers = factorize(names)[0]
    if (numbers < 0).any():
        raise AnalysisError(f"groups has no subject for row {numbers.argmin()}. Give every sample one.")
    return numbers
