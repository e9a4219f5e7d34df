"""The two searches of Long et al. (2016)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from panelhouse.analysis.methods.base import PathStep, Search
from panelhouse.analysis.methods.estimators import SelectorMethod
from panelhouse.analysis.vocabulary import FeatureScore, Metric

if TYPE_CHECKING:
    from panelhouse.analysis.cohort import Cohort


@dataclass(frozen=True, kw_only=True)
class _SVMSearch(SelectorMethod):
    metric = Metric.ACCURACY
    feature_score = FeatureScore.LOOCV_ACCURACY
    path_measure = "Leave-one-out accuracy"
    ranking_measure = "Leave-one-out accuracy alone"

    def search(self, candidates: Cohort, forced: Sequence[int], seed: int) -> Search:
        found = self.fitted(candidates, forced)
        path = [PathStep(step.feature, step.score, step.hinge_loss, step.ties) for step in found.steps_]
        return Search(found.panel_, found.score_, path, found.feature_scores_)


@dataclass(frozen=True, kw_only=True)
class SVMForward(_SVMSearch):
    name = "svmfs"
    description = "by forward selection on the leave-one-out accuracy of an SVM (Long et al. 2016)"
    selector = "SVMForwardSelector"

    score_features: bool = True

    def for_folds(self) -> Self:
        return replace(self, score_features=False)


@dataclass(frozen=True, kw_only=True)
class SVMTopForward(_SVMSearch):
    name = "svmtfs"
    description = "by adding top-ranked features while an SVM's leave-one-out accuracy rose (Long et al. 2016)"
    selector = "SVMTopForwardSelector"
