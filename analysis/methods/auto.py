"""The default method."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from numbers import Integral
from typing import TYPE_CHECKING, Self

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.methods.base import Method, PathStep, Search
from panelhouse.analysis.vocabulary import FeatureScore, Metric, OutcomeKind, OwnClassifier, Scale

if TYPE_CHECKING:
    from panelhouse.analysis.auto.search import Found
    from panelhouse.analysis.cohort import Cohort
    from panelhouse.analysis.steps.candidates import Candidates

LARGEST_SIZE = 200
_BEYOND_TARGETED = 1000
"""Fewer features that came as they are may each have a unit, or a transformation, of their own."""


@dataclass(frozen=True, kw_only=True)
class Auto(Method):
    name = "auto"
    description = "by a forward search for a linear discriminant that allows for drift between cohorts"
    classifier = OwnClassifier.AUTO
    metric = Metric.AUC
    feature_score = FeatureScore.WEIGHT
    ranking_measure = "Weight of evidence"
    outcomes = tuple(OutcomeKind)
    takes_covariates = True
    least_values_for_threads = 80_000

    max_size: int = 5

    def __post_init__(self) -> None:
        if not (isinstance(self.max_size, Integral) and self.max_size <= LARGEST_SIZE):
            raise AnalysisError(f"max_size must be a whole number from 1 to {LARGEST_SIZE}, not {self.max_size!r}.")

    def load(self) -> None:
        import_module("panelhouse.analysis.auto.search")

    def for_folds(self) -> Self:
        return _InFolds(max_size=self.max_size) if type(self) is Auto else self  # type: ignore[return-value]

    def search(self, candidates: Cohort, forced: Sequence[int], seed: int) -> Search:
        from panelhouse.analysis.steps.candidates import Candidates

        return self._described(Candidates.of(candidates), forced, seed)

    def search_blockwise(self, candidates: Candidates, forced: Sequence[int], seed: int) -> Search:
        if type(self).search is not Auto.search:  # a subclass with a search of its own
            return super().search_blockwise(candidates, forced, seed)
        return self._described(candidates, forced, seed)

    def _described(self, candidates: Candidates, forced: Sequence[int], seed: int) -> Search:
        """A step's score is the expected AUC or, for other outcomes, the expected correlation with their responses."""
        found, has_two_classes = self._found(candidates, forced, seed), candidates.facts.has_two_classes
        scores = found.expected_aucs() if has_two_classes else found.expected_correlations()
        path = list(map(PathStep, found.path.markers.tolist(), scores))
        score = scores[found.path.size - 1] if has_two_classes else None
        return Search(found.panel, score, path, found.evidence(), found.model_for(found.panel), found.model_for)

    def _found(self, candidates: Candidates, forced: Sequence[int], seed: int) -> Found:
        from panelhouse.analysis.auto.search import search_cohort

        train = candidates.facts
        is_as_given = train.scale == Scale.NONE and not train.is_normalised
        same_unit = not is_as_given or len(candidates) >= _BEYOND_TARGETED
        return search_cohort(train, candidates.matrix, self.max_size, forced, seed, same_unit)


@dataclass(frozen=True, kw_only=True)
class _InFolds(Auto):
    def search_blockwise(self, candidates: Candidates, forced: Sequence[int], seed: int) -> Search:
        found = self._found(candidates, forced, seed)
        path = [PathStep(marker, math.nan) for marker in found.path.markers.tolist()]
        return Search(found.panel, path=path, classifier=found.model_for(found.panel), classifier_for=found.model_for)
