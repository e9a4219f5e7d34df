"""The final model of method `auto`, for a fixed panel."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from panelhouse.analysis.cohort import Bools, Floats
from panelhouse.analysis.errors import AnalysisError


class LogOddsClassifier(ClassifierMixin, BaseEstimator):
    """A two-class estimator that accepts gaps and whose `decision_function` is the log odds of `classes_[1]`."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[Floats, Bools]:
        values, labels = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) != 2:
            raise AnalysisError(
                f"Only binary classification is supported, and the labels hold {len(self.classes_)} class(es). "
                "Give cases and controls."
            )
        return values, labels == self.classes_[1]

    def _new_data(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each class, in the order of `classes_`."""
        log_odds = self.decision_function(X)
        return expit(np.column_stack([-log_odds, log_odds]))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likelier class."""
        is_case = self.decision_function(X) > 0
        return self.classes_[is_case.astype(int)]


class PanelModel(LogOddsClassifier):
    """A shrunken linear discriminant on robustly scaled markers.

    The whole fitted state is `fill_`, `center_`, `scale_`, `coef_`, `band_coef_` (one number per marker) and
    `intercept_`. With a gap in marker x replaced by `fill_`:

        t = asinh((x - center_) / scale_)
        log odds = intercept_ + sum(coef_ * t + band_coef_ * abs(t))
    """

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, sites: ArrayLike | None = None
    ) -> Self:
        """Learn the scaling and the weights. `groups` are subjects and `sites` are batches or cohorts."""
        values, is_case = self._training_data(X, y)
        self.fill_ = self.center_ = np.ma.median(np.ma.masked_invalid(values), axis=0).filled(0.0)
        spread = np.where(np.isnan(values), self.fill_, values).std(axis=0)
        self.scale_ = 2 * np.where(spread > 0, spread, 1.0)
        terms = self._terms(values)
        case, control = terms[is_case].mean(axis=0), terms[~is_case].mean(axis=0)
        residuals = terms - np.where(is_case[:, None], case, control)
        covariance = residuals.T @ residuals / len(terms)
        self.coef_ = np.linalg.solve(covariance + np.diag(np.diag(covariance) / 2 + 1e-3), case - control)
        self.band_coef_ = np.zeros_like(self.coef_)
        self.intercept_ = float(np.log(is_case.sum() / (~is_case).sum()) - self.coef_ @ (case + control) / 2)
        return self

    def _terms(self, values: Floats) -> Floats:
        return np.arcsinh((np.where(np.isnan(values), self.fill_, values) - self.center_) / self.scale_)

    def decision_function(self, X: ArrayLike) -> Floats:
        """The log odds of `classes_[1]`."""
        terms = self._terms(self._new_data(X))
        return self.intercept_ + terms @ self.coef_ + np.abs(terms) @ self.band_coef_
