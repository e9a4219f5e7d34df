"""The scikit-learn contract that the two classifiers of method `auto` share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.inputs import numbered, two_classes, validated

LARGEST_VALUE = 1e100


class LogOddsClassifier(ClassifierMixin, BaseEstimator):
    """Accepts gaps and any two labels. Its `decision_function` is the log odds of `classes_[1]`."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each class, in the order of `classes_`, at the training share of cases."""
        log_odds = self.decision_function(X)
        return expit(np.column_stack([-log_odds, log_odds]))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likelier class."""
        is_case = self.decision_function(X) > 0
        return self.classes_[is_case.astype(np.intp)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags

    def _training_data(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None, sites: ArrayLike | None
    ) -> tuple[Floats, Bools, Ints, Ints]:
        """The values, which samples are cases, and the numbers of their subjects and sites."""
        values, labels = validated(self, X, y=y, allow_nan=True)
        if (np.abs(values) > LARGEST_VALUE).any():
            raise AnalysisError(f"X holds values beyond {LARGEST_VALUE:g}. Rescale it, or give gaps as NaN.")
        self.classes_, is_case = two_classes(labels)
        n = len(values)
        subjects = np.arange(n) if groups is None else numbered(groups, n, name="groups")
        return values, is_case, subjects, np.zeros(n, np.intp) if sites is None else numbered(sites, n, name="sites")

    def _new_data(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validated(self, X, allow_nan=True)
