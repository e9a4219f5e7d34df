"""Method `auto`: choose a small panel and fit its model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score

from panelhouse.analysis.auto.model import LogOddsClassifier, PanelModel
from panelhouse.analysis.cohort import Floats


@dataclass(frozen=True)
class Step:
    """The column that entered the path at one size, and the search's AUC of the panel up to it."""

    feature: int
    score: float


class PanelClassifier(LogOddsClassifier):
    """At most `max_size` markers, starting with the columns `forced`, and their `PanelModel`."""

    def __init__(self, max_size: int = 5, forced: Sequence[int] = (), seed: int = 0) -> None:
        self.max_size = max_size
        self.forced = forced
        self.seed = seed

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, sites: ArrayLike | None = None
    ) -> Self:
        """Choose the panel and fit its model. `groups` are subjects and `sites` are batches or cohorts."""
        values, is_case = self._training_data(X, y)
        centred = np.nan_to_num(values - np.ma.masked_invalid(values).mean(axis=0).filled(0.0))
        self.feature_weights_ = (
            (is_case - is_case.mean()) @ centred / (np.linalg.norm(centred, axis=0) + 1e-12)
        )
        ranking = np.argsort(-np.abs(self.feature_weights_))[: self.max_size].tolist()
        panel = list(dict.fromkeys([*self.forced, *ranking]))[: self.max_size]
        steps = []
        for size, feature in enumerate(panel, 1):
            terms = values[:, panel[:size]]
            self.model_ = PanelModel().fit(terms, is_case, groups, sites)
            steps.append(Step(feature, float(roc_auc_score(is_case, self.model_.decision_function(terms)))))
        self.panel_, self.steps_, self.score_ = np.array(panel), tuple(steps), steps[-1].score
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The log odds of `classes_[1]`."""
        values = self._new_data(X)
        return self.model_.decision_function(values[:, self.panel_])
