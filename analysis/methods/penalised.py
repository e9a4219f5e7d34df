"""The lasso (Tibshirani 1996) and the elastic net (Zou and Hastie 2005)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from panelhouse.analysis.errors import AnalysisError
from panelhouse.analysis.methods.base import Method, PathStep, Search
from panelhouse.analysis.vocabulary import OutcomeKind, OwnClassifier

if TYPE_CHECKING:
    from panelhouse.analysis.arrays import Columns
    from panelhouse.analysis.cohort import Cohort


@dataclass(frozen=True, kw_only=True)
class Lasso(Method):
    name = "lasso"
    description = "by the lasso (Tibshirani 1996)"
    classifier = OwnClassifier.LASSO
    outcomes = tuple(OutcomeKind)
    path_measure = "Share of the loss explained in training"
    takes_covariates = True

    def load(self) -> None:
        import_module("panelhouse.analysis.lasso.path")

    def search(self, candidates: Cohort, forced: Sequence[int], seed: int) -> Search:
        from panelhouse.analysis.lasso.model import PenalisedModel
        from panelhouse.analysis.lasso.path import walk

        l1_ratio = self._l1_ratio()
        stops = walk(candidates, forced, l1_ratio=l1_ratio, max_size=self.max_size, seed=seed)
        order = list(dict.fromkeys(column for stop in stops for column in stop.columns))

        def model_at(penalty: float) -> Any:
            return PenalisedModel(penalty=penalty, l1_ratio=l1_ratio, forced=list(range(len(forced))))

        def model_for(start: Columns) -> Any:
            """At the weakest penalty that needs no other column, or else at that where the last one entered."""
            entered = next(place for place, stop in enumerate(stops) if start[-1] in stop.columns)
            while entered + 1 < len(stops) and set(stops[entered + 1].columns) <= set(start):
                entered += 1
            return model_at(stops[entered].penalty).set_params(forced=list(range(min(len(forced), len(start)))))

        path = [PathStep(each, next(stop.explained for stop in stops if each in stop.columns)) for each in order]
        panel = [column for column in order if column in stops[-1].columns]
        return Search(panel, path=path, classifier=model_at(stops[-1].penalty), classifier_for=model_for)

    def _l1_ratio(self) -> float:
        return 1.0


@dataclass(frozen=True, kw_only=True)
class ElasticNet(Lasso):
    """`l1_ratio` is the lasso's share of the penalty, which glmnet calls alpha."""

    name = "elastic-net"
    description = "by the elastic net (Zou and Hastie 2005)"
    classifier = OwnClassifier.ELASTIC_NET

    l1_ratio: float = 0.5

    def __post_init__(self) -> None:
        if not (isinstance(self.l1_ratio, float) and 0 < self.l1_ratio < 1):
            raise AnalysisError(
                f"l1_ratio must lie between 0 and 1, such as 0.5, not {self.l1_ratio!r}. For 1, use the method lasso."
            )

    def _l1_ratio(self) -> float:
        return self.l1_ratio
