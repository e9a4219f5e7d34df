"""Checks of the arrays that users hand to the selectors and classifiers."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.errors import AnalysisError


@contextmanager
def refusing_bad_input(user: str) -> Iterator[None]:
    """Pass on the verdict of scikit-learn's input checks as an AnalysisError."""
    try:
        yield
    except ValueError as error:
        raise AnalysisError(f"{user} cannot use this input. {error}") from error


def validated(estimator: Any, X: ArrayLike, *, allow_nan: bool = False, **given: Any) -> Any:
    """scikit-learn's `validate_data`: the values and labels if `y` is given, else new values for a fitted estimator."""
    # Its checks cost more than a small fit, and an estimate makes thousands from arrays that would pass them unchanged.
    if _is_plain(X) and not hasattr(estimator, "feature_names_in_"):
        if "y" not in given and X.shape[1] == estimator.n_features_in_:
            return np.array(X, order="C")
        y = given.get("y")
        if type(y) is np.ndarray and y.dtype.kind in "bi" and y.shape == X.shape[:1]:
            estimator.n_features_in_ = X.shape[1]
            return np.array(X, order="C"), y
    from sklearn.utils.validation import validate_data

    options = {"dtype": np.float64, "order": "C", "force_writeable": True, "reset": "y" in given}
    with refusing_bad_input(type(estimator).__name__):
        return validate_data(estimator, X, ensure_all_finite="allow-nan" if allow_nan else True, **options, **given)


def _is_plain(X: ArrayLike) -> TypeGuard[Floats]:
    is_small = type(X) is np.ndarray and X.ndim == 2 and X.dtype == np.float64 and 0 < X.size <= 100_000
    return is_small and bool(np.isfinite(X).all())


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


def numbered(names: ArrayLike, n_samples: int, *, name: str) -> Ints:
    """Each sample's subject or site, numbered from 0."""
    from pandas import factorize

    column = np.asarray(names, dtype=object)
    if column.shape != (n_samples,):
        raise AnalysisError(f"{name} has the shape {column.shape}. Give one name for each of the {n_samples} samples.")
    numbers = factorize(column)[0]
    if (numbers < 0).any():
        raise AnalysisError(f"{name} has no name for row {numbers.argmin()}. Give every sample one.")
    return numbers
