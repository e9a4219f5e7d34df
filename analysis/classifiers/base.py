"""The scikit-learn contract, written once: labels, input checks and the rule for ties."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.formulas import Linear
from panelhouse.analysis.inputs import two_classes, validated
from panelhouse.analysis.metrics.results import Scores

# An option means the same in every classifier that has it: its type, its open range, and both in words.
_COUNT = (Integral, 0, np.inf, "a whole number of at least 1")
_OPTIONS: dict[str, tuple[Any, float, float, str]] = {
    "seed": (Integral, -1, np.inf, "a whole number of at least 0"),
    "n_trees": _COUNT,
    "n_neighbours": _COUNT,
    "n_rounds": _COUNT,
    "n_epochs": _COUNT,
    "min_leaf": _COUNT,
    "cost": (Real, 0, np.inf, "a positive number"),
    "ridge": (Real, 0, np.inf, "a positive number"),
    "blend": (Real, 0, 1, "a number between 0 and 1"),
    "confidence": (Real, 0, 0.5, "a number between 0 and 0.5"),
}


class TwoClassClassifier(ClassifierMixin, BaseEstimator):
    """The later of the two labels, `classes_[1]`, is the case. It wins ties, as Weka's first class does."""

    max_features: ClassVar[float] = np.inf

    def _learn(self, values: Floats, is_case: Bools) -> None:
        raise NotImplementedError

    def _case_probability(self, values: Floats) -> Floats:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from samples by features `X`, without gaps, and labels `y` of two kinds."""
        self._check_options()
        values, labels = validated(self, X, y=y)
        self.classes_, is_case = two_classes(labels)
        if values.shape[1] > self.max_features:
            raise AnalysisError(
                f"{type(self).__name__} takes at most {self.max_features:,} features, because its work grows "
                f"with their square, and got {values.shape[1]:,}. Select a panel first."
            )
        self._learn(values, is_case)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """One column for each of `classes_`."""
        probability = self._case_probability(self._checked(X))
        return np.column_stack([1 - probability, probability])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The more probable label of each sample."""
        is_case = self.scores_in_one_pass(X).predicted_case
        return self.classes_[is_case.astype(np.intp)]

    def scores_in_one_pass(self, X: ArrayLike) -> Scores:
        """What `predict` and `predict_proba` say of the case, with its probability as the score."""
        probability = np.asarray(self._case_probability(self._checked(X)), dtype=np.float64)
        return Scores(probability, probability >= 0.5, probability)

    def _checked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validated(self, X)

    def _check_options(self) -> None:
        for option in _OPTIONS.keys() & vars(self).keys():
            kind, low, high, wanted = _OPTIONS[option]
            value = getattr(self, option)
            if not (isinstance(value, kind) and low < value < high):
                raise AnalysisError(f"{type(self).__name__}: {option} must be {wanted}, not {value!r}.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class LinearClassifier(TwoClassClassifier):
    """A classifier whose score is `X @ coef_.T + intercept_`, on the scale of its input."""

    is_log_odds: ClassVar[bool] = True

    def _set_line(self, slopes: Floats, intercept: float, centre: Floats, scale: Floats) -> None:
        """Store a line that was fitted to `(values - centre) / scale`."""
        self.coef_ = (slopes / scale)[np.newaxis]
        self.intercept_ = intercept - self.coef_ @ centre
        self.formula_ = Linear(
            centres=np.zeros_like(slopes),
            factors=np.ones_like(slopes),
            intercept=float(self.intercept_[0]),
            is_tie_a_case=True,
            is_log_odds=self.is_log_odds,
            weights=self.coef_[0],
        )

    def _score(self, values: Floats) -> Floats:
        return self.formula_.decision_function(values)

    def _case_probability(self, values: Floats) -> Floats:
        return expit(self._score(values))

    def decision_function(self, X: ArrayLike) -> Floats:
        """The log-odds of being a case; for a support vector machine, the margin."""
        return self._score(self._checked(X))
