"""The SVM with e1071's defaults as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.formulas import Radial, radial_kernel
from panelhouse.analysis.inputs import two_classes, validated
from panelhouse.analysis.svm.inputs import standardised_features
from panelhouse.analysis.svm.solver import solve


class RadialSVM(ClassifierMixin, BaseEstimator):
    """The classifier of Long et al. 2016: radial kernel, cost 1, gamma 1 / features, standardised features.

    With z = (x - mean_) / scale_, the decision value, above zero for `classes_[1]`, is
    `intercept_ + sum(dual_coef_[i] * exp(-gamma_ * |z - support_vectors_[i]|^2))`.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Standardise on these samples, with the n - 1 deviation, and fit."""
        values, labels = validated(self, X, y=y)
        self.classes_, is_case = two_classes(labels)
        features, self.mean_, self.scale_ = standardised_features(values)
        samples = features[:, : len(values)].T
        self.gamma_ = 1.0 / len(features)
        solution = solve(radial_kernel(samples, samples, self.gamma_), is_case)
        self.support_ = np.flatnonzero(solution.dual_coef)
        self.support_vectors_ = samples[self.support_]
        self.dual_coef_ = solution.dual_coef[self.support_]
        self.intercept_ = solution.intercept
        self.formula_ = Radial(
            centres=self.mean_,
            factors=1 / self.scale_,
            intercept=float(self.intercept_),
            gamma=self.gamma_,
            dual_weights=self.dual_coef_,
            support_vectors=self.support_vectors_,
        )
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """One decision value per sample."""
        check_is_fitted(self)
        return self.formula_.decision_function(validated(self, X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """One label per sample."""
        is_case = self.decision_function(X) > 0
        return self.classes_[is_case.astype(np.intp)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
