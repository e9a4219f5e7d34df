"""Format 1 of the model file, field for field, and its upgrade. It spread the steps' parameters over the markers."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from panelhouse.analysis.arrays import Floats
from panelhouse.analysis.correction import Design, Term
from panelhouse.analysis.formulas import Arcsinh, Linear, Radial
from panelhouse.analysis.locked.model import LockedClassifier, LockedModel, Marker
from panelhouse.analysis.locked.records import Covariate, FileRecord, Levels, Origin
from panelhouse.analysis.steps import Step
from panelhouse.analysis.steps.correct import Correct
from panelhouse.analysis.steps.floor import Floor
from panelhouse.analysis.steps.impute import Impute
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.vocabulary import Scale


class MarkerWithSteps(FileRecord):
    feature_id: str
    genes: tuple[str, ...]
    lowest: float
    highest: float
    floor: float
    slopes: tuple[float, ...]
    fill: float
    centre: float
    factor: float
    training: Levels


class Rule(FileRecord):
    name: str
    kind: Literal["linear", "arcsinh", "radial"]
    intercept: float
    threshold: float
    is_tie_a_case: bool
    is_log_odds: bool
    weights: tuple[float, ...] = ()
    band_weights: tuple[float, ...] = ()
    gamma: float = Field(default=0.0, ge=0)
    dual_weights: tuple[float, ...] = ()
    support_vectors: tuple[tuple[float, ...], ...] = ()


class Format1(FileRecord):
    format: Literal["panelhouse-model"]
    version: Literal[1]
    notice: str
    origin: Origin
    scale: Scale
    covariates: tuple[Covariate, ...]
    terms: tuple[Term, ...]
    markers: tuple[MarkerWithSteps, ...] = Field(min_length=1)
    classifier: Rule

    @model_validator(mode="after")
    def _is_rectangular(self) -> Self:
        if any(len(marker.slopes) != len(self.terms) for marker in self.markers):
            raise ValueError("each marker needs one slope per term")
        if any(len(vector) != len(self.markers) for vector in self.classifier.support_vectors):
            raise ValueError("the support vectors must match the markers")
        return self

    def upgraded(self) -> LockedModel:
        """The same model in the current format."""
        steps: list[Step] = [Rescale(self.scale), Floor(self._per_marker("floor"))]
        if self.covariates:
            design = Design(self.terms, {each.name: each.levels for each in self.covariates if each.levels})
            steps.append(Correct(design, self._per_marker("slopes"), intercepts=np.zeros(len(self.markers))))
        return LockedModel(
            origin=self.origin,
            calls_when_shifted=True,
            covariates=self.covariates,
            markers=tuple(Marker(**marker.model_dump(include=set(Marker.model_fields))) for marker in self.markers),
            classifier=LockedClassifier(name=self.classifier.name, formula=self._formula()),
            steps=(*steps, Impute(self._per_marker("fill"))),
        )

    def _formula(self) -> Linear | Arcsinh | Radial:
        rule = self.classifier
        shared: dict[str, Any] = rule.model_dump(include={"intercept", "threshold", "is_tie_a_case", "is_log_odds"})
        shared |= {"centres": self._per_marker("centre"), "factors": self._per_marker("factor")}
        if rule.kind == "linear":
            return Linear(**shared, weights=np.array(rule.weights))
        if rule.kind == "arcsinh":
            return Arcsinh(**shared, weights=np.array(rule.weights), band_weights=np.array(rule.band_weights))
        vectors = np.array(rule.support_vectors)
        return Radial(**shared, gamma=rule.gamma, dual_weights=np.array(rule.dual_weights), support_vectors=vectors)

    def _per_marker(self, name: str) -> Floats:
        return np.array([getattr(marker, name) for marker in self.markers], dtype=np.float64)
