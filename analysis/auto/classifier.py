"""Method `auto`: choose a small panel and fit its model."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.auto.calibration import calibrate
from panelhouse.analysis.auto.design import Design
from panelhouse.analysis.auto.estimator import LogOddsClassifier
from panelhouse.analysis.auto.markers import Markers
from panelhouse.analysis.auto.model import PanelModel
from panelhouse.analysis.auto.search import expected_auc, search, smallest_good_size
from panelhouse.analysis.auto.terms import Shapes
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.inputs import column_indices
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.splits import stratified_folds

FOLDS = 5
LARGEST_SIZE = 200


@dataclass(frozen=True)
class SearchStep:
    """The column that entered the path at one size, and the expected AUC of the panel up to it."""

    feature: int
    score: float
    is_banded: bool


class PanelClassifier(LogOddsClassifier):
    """The smallest panel that is as good as one of `max_size` markers, with calibrated probabilities.

    A forward search for a shrunken linear discriminant, on effects moderated by empirical Bayes. The columns
    `forced` open the panel and count towards `max_size`. `seed` draws the folds that calibrate the
    probabilities; the panel and the ranking of samples do not depend on it. A gap takes its column's median.

    After `fit`, `panel_` lists the chosen columns in order and `model_` is their `PanelModel`. `steps_` is the
    whole path, which can go on past the panel. `score_` is the AUC that the search expects of the panel; it is
    no validation. `feature_weights_` is each column's shrunken correlation with `classes_[1]`.
    """

    def __init__(self, max_size: int = 5, forced: Sequence[int] = (), seed: int = 0) -> None:
        self.max_size = max_size
        self.forced = forced
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, sites: ArrayLike | None = None) -> Self:
        """Choose the panel and fit its model.

        The samples of one of `groups` (a subject) count once per class and share a fold. Classes are compared
        within `sites` (batches or cohorts), and markers whose effect differs between sites are marked down.
        """
        values, is_case, subjects, site_numbers = self._training_data(X, y, groups, sites)
        forced = self._checked_options(values.shape[1])
        markers, design = Markers.learn(values), Design.of(is_case, subjects, site_numbers)
        shapes = Shapes.of(markers.scaled)
        path = search(shapes, markers.standing, design, self.max_size, forced)
        separations = path.separations()
        size = smallest_good_size(separations, len(forced))

        # Scores of held-out samples, with the search repeated, show how much of the separation is chance.
        scores = np.zeros(len(values))
        for is_train in _training_folds(is_case, subjects, self.seed):
            fold = search(shapes, markers.standing, Design.of(is_case, subjects, site_numbers, is_train), size, forced)
            scores[~is_train] = fold.discriminant.standard_score(fold.weights(len(fold.markers)))[0][~is_train]

        is_banded = (path.terms.bend != 0).tolist()
        self.steps_ = tuple(map(SearchStep, path.markers.tolist(), expected_auc(separations).tolist(), is_banded))
        self.panel_, self.score_ = path.markers[:size], self.steps_[size - 1].score
        self.feature_weights_ = path.evidence
        self.model_ = PanelModel(
            trust=path.trust[:size].tolist(), is_banded=is_banded[:size], calibration=calibrate(scores, design)
        ).fit(values[:, self.panel_], self.classes_[is_case.astype(np.intp)], groups, sites)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The log odds of `classes_[1]`."""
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


def _training_folds(is_case: Bools, subjects: Ints, seed: int) -> Bools:
    """Folds by samples. With under three subjects in a class there are none, so the score earns no confidence."""
    names = subjects.astype(str)
    cohort = Cohort("X", names, names[:0], np.empty((len(names), 0)), TwoClasses(is_case), subjects=names)
    if min(cohort.count_subjects()) < 3:
        return np.empty((0, len(names)), dtype=bool)
    return stratified_folds(cohort, folds=FOLDS, repeats=1, seed=seed).is_train
