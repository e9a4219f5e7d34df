"""The default method."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from panelhouse.analysis.methods.base import PathStep, Search
from panelhouse.analysis.methods.estimators import SelectorMethod
from panelhouse.analysis.vocabulary import FeatureScore, Metric, OwnClassifier

if TYPE_CHECKING:
    from panelhouse.analysis.cohort import Cohort


@dataclass(frozen=True, kw_only=True)
class Auto(SelectorMethod):
    name = "auto"
    description = "by a forward search for a linear discriminant that allows for drift between cohorts"
    selector = "PanelClassifier"
    classifier = OwnClassifier.AUTO
    metric = Metric.AUC
    feature_score = FeatureScore.WEIGHT
    ranking_measure = "Weight of evidence"
    takes_covariates = True

    max_size: int | None = 5

    def search(self, candidates: Cohort, forced: Sequence[int], seed: int) -> Search:
        found = self.fitted(candidates, forced, seed=seed)
        path = [PathStep(step.feature, step.score) for step in found.steps_]
        return Search(found.panel_, found.score_, path, found.feature_weights_, found.model_, found.model_for)
