"""The scikit-learn contract that the classifiers of method `auto` share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from panelhouse.analysis.arrays import Floats, column_medians, is_numeric
from panelhouse.analysis.auto.regression import Predictors
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.inputs import numbered, two_classes, validated

LARGEST_VALUE = 1e100


class GivenCovariates(ClassifierMixin, BaseEstimator):
    """Accepts gaps and any two labels, and in `fit` subjects, sites and covariates."""

    threshold_: float
    site_offsets_: dict[Any, Any]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Call samples, weighing both classes equally: a case has higher odds than the training samples had.

        Parameters
        ----------
        X
            Samples, with the columns that `fit` had.

        Returns
        -------
        numpy.ndarray
            One label for each sample.
        """
        is_case = self.decision_function(X) > self.threshold_
        return self.classes_[is_case.astype(np.intp)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags

    def _training_data(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None,
        sites: ArrayLike | None,
        covariates: ArrayLike | None,
    ) -> tuple[Floats, Predictors]:
        """The values, with each gap filled by its column's median, and the rest."""
        values, labels = validated(self, X, y=y, allow_nan=True)
        if np.isnan(values.sum()):
            values = np.where(np.isnan(values), column_medians(values), values)
        if max(values.max(), -values.min()) > LARGEST_VALUE:
            raise AnalysisError(f"X holds values beyond {LARGEST_VALUE:g}. Rescale it, or give gaps as NaN.")
        self.classes_, is_case = two_classes(labels)
        n, responses = len(values), is_case[None].astype(float)
        subjects = np.arange(n) if groups is None else numbered(groups, n, name="groups")
        site_numbers = np.zeros(n, np.intp) if sites is None else numbered(sites, n, name="sites")
        return values, Predictors(responses, 2 * subjects + is_case, site_numbers, _terms(covariates, n))

    def _site_offsets(self, sites: ArrayLike | None, predictors: Predictors, levels: Floats) -> dict[Any, float]:
        """By the name of each site, how far its score lies above that of the average site."""
        if sites is None:
            return {}
        names = np.asarray(sites)[np.unique(predictors.sites, return_index=True)[1]]
        return dict(zip(names.tolist(), (levels - levels.mean()).tolist(), strict=True))

    def _new_data(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validated(self, X, allow_nan=True)


class LogOddsClassifier(GivenCovariates):
    """Its `decision_function` is the log odds of `classes_[1]`."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Estimate probabilities, at the training share of cases.

        Parameters
        ----------
        X
            Samples, with the columns that `fit` had.

        Returns
        -------
        numpy.ndarray
            One column for each of `classes_`.
        """
        log_odds = self.decision_function(X)
        return expit(np.column_stack([-log_odds, log_odds]))


def _terms(covariates: ArrayLike | None, n_samples: int) -> Floats:
    if covariates is None:
        return np.empty((n_samples, 0))
    terms = np.asarray(covariates)
    if terms.ndim not in (1, 2) or len(terms) != n_samples or not is_numeric(terms) or not np.isfinite(terms).all():
        raise AnalysisError(f"covariates must be finite numbers, with a row for each of the {n_samples} samples.")
    return terms.reshape(n_samples, -1).astype(float) if terms.size else np.empty((n_samples, 0))
