"""The default method."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from panelhouse.analysis.methods.base import PathStep, Search
from panelhouse.analysis.methods.estimators import SelectorMethod
from panelhouse.analysis.vocabulary import FeatureScore, Metric, OutcomeKind, OwnClassifier, Scale

if TYPE_CHECKING:
    from panelhouse.analysis.cohort import Cohort

_BEYOND_TARGETED = 1000
"""Fewer features that came as they are may each have a unit, or a transformation, of their own."""


@dataclass(frozen=True, kw_only=True)
class Auto(SelectorMethod):
    name = "auto"
    description = "by a forward search for a linear discriminant that allows for drift between cohorts"
    selector = "PanelClassifier"
    classifier = OwnClassifier.AUTO
    metric = Metric.AUC
    feature_score = FeatureScore.WEIGHT
    ranking_measure = "Weight of evidence"
    outcomes = tuple(OutcomeKind)
    takes_covariates = True

    max_size: int | None = 5

    def load(self) -> None:
        super().load()
        import_module("panelhouse.analysis.auto.outcomes")

    def search(self, candidates: Cohort, forced: Sequence[int], seed: int) -> Search:
        is_as_given = candidates.scale == Scale.NONE and not candidates.is_normalised
        same_unit = not is_as_given or len(candidates.feature_ids) >= _BEYOND_TARGETED
        if not candidates.has_two_classes:
            from panelhouse.analysis.auto.outcomes import search_outcome

            return search_outcome(candidates, self.max_size, forced, seed, same_unit)
        found = self.fitted(candidates, forced, seed=seed, same_unit=same_unit)
        path = [PathStep(step.feature, step.score) for step in found.steps_]
        return Search(found.panel_, found.score_, path, found.feature_weights_, found.model_, found.model_for)
