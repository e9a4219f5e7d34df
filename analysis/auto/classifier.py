"""Method `auto`: choose a small panel and fit its model."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.auto.estimator import LogOddsClassifier
from panelhouse.analysis.auto.model import PanelModel
from panelhouse.analysis.auto.search import inner_folds_of_classes, search
from panelhouse.analysis.blocks import LazyMatrix
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.inputs import column_indices
from panelhouse.analysis.methods.auto import LARGEST_SIZE
from panelhouse.analysis.tasks import single_threaded


@dataclass(frozen=True)
class ForwardStep:
    """The column that entered the path at one size, and the expected AUC of the panel up to it."""

    feature: int
    score: float


class PanelClassifier(LogOddsClassifier):
    """A small panel that is chosen to hold in the next cohort, with calibrated probabilities.

    A forward search for a linear discriminant in which every marker is expected to drift between cohorts. A gap
    takes its column's median.

    Parameters
    ----------
    max_size
        The most markers, up to 200.
    forced
        Columns that open the panel. They count towards `max_size`.
    seed
        Draws the folds that calibrate the probabilities. The panel and the ranking of samples do not depend on it.
    same_unit
        Whether the columns' spreads can be compared, as those of logarithms can. If not, no unit matters.

    Attributes
    ----------
    panel_
        The chosen columns, in order of entry. Neither their order in `X` nor the number of threads changes them.
    model_
        Their fitted `PanelModel`.
    steps_
        The whole path, which can go on past the panel: the `feature` and the `score` at each size.
    score_
        The AUC that the search expects of the panel. It is no validation.
    feature_weights_
        Each column's shrunken correlation with `classes_[1]`.

    Examples
    --------
    >>> from panelhouse.analysis import PanelClassifier
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(n_samples=60, n_features=30, random_state=0)  # synthetic
    >>> classifier = PanelClassifier(max_size=5).fit(X, y)
    >>> classifier.panel_, classifier.predict_proba(X[:3])
    """

    def __init__(self, max_size: int = 5, forced: Sequence[int] = (), seed: int = 0, same_unit: bool = True) -> None:
        self.max_size = max_size
        self.forced = forced
        self.seed = seed
        self.same_unit = same_unit

    @single_threaded()
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sites: ArrayLike | None = None,
        covariates: ArrayLike | None = None,
    ) -> Self:
        """Choose the panel and fit its model.

        Parameters
        ----------
        X
            Samples by features. Give intensities as logarithms, as the warehouse does.
        y
            Any two labels.
        groups
            Each sample's subject. A subject counts once in each class, and its samples share a fold.
        sites
            Each sample's batch or cohort. Classes are compared within them.
        covariates
            Samples by numbers, such as age. Effects are estimated given them, and the score leaves them out.

        Returns
        -------
        Self
            The fitted classifier.
        """
        values, predictors = self._training_data(X, y, groups, sites, covariates)
        forced = self._checked_options(values.shape[1])
        is_case = predictors.responses[0] > 0
        folds = inner_folds_of_classes(is_case, predictors.units // 2, self.seed)
        found = search(LazyMatrix.of(values), predictors, folds, self.max_size, forced, self.same_unit)
        self.steps_ = tuple(map(ForwardStep, found.path.markers.tolist(), found.expected_aucs()))
        self.panel_, self.score_ = found.panel, self.steps_[found.path.size - 1].score
        self.feature_weights_, self._trust = found.evidence(), found.path.trust[0]
        self.model_ = PanelModel(**found.model_for(self.panel_).get_params())
        self.model_.fit(values[:, self.panel_], self.classes_[is_case.astype(np.intp)], groups, sites, covariates)
        self.threshold_ = self.model_.threshold_
        return self

    def model_for(self, columns: Sequence[int]) -> PanelModel:
        """Make a model of other columns, with what the search learned of them.

        Parameters
        ----------
        columns
            Column indices, such as a start of the path in `steps_`.

        Returns
        -------
        PanelModel
            It is not fitted.
        """
        return PanelModel(**self.model_.get_params() | {"trust": self._trust[columns].tolist()})

    def decision_function(self, X: ArrayLike) -> Floats:
        """Score samples.

        Parameters
        ----------
        X
            Samples, with the columns that `fit` had.

        Returns
        -------
        numpy.ndarray
            The log odds of `classes_[1]`.
        """
        values = self._new_data(X)
        return self.model_.decision_function(values[:, self.panel_])

    def _checked_options(self, n_features: int) -> tuple[int, ...]:
        """The forced columns."""
        forced = column_indices(self.forced, n_features, name="forced")
        limits = {"max_size": (max(1, len(forced)), LARGEST_SIZE), "seed": (0, 2**31 - 1)}
        for name, (low, high) in limits.items():
            value = getattr(self, name)
            if not (isinstance(value, Integral) and low <= int(value) <= high):
                raise AnalysisError(f"{name} must be a whole number from {low} to {high}, not {value!r}.")
        return forced
