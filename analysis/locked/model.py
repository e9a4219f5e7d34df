"""What a locked model holds. These classes are format 1 of the model file, field for field."""

from typing import Annotated, Final, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from panelhouse.analysis.cohort import Floats

FORMAT: Final = "panelhouse-model"
VERSION: Final = 1
NOTICE = "For research, not diagnosis."

Count = Annotated[int, Field(ge=0, lt=2**31)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Levels(_Record):
    """A marker in the training samples, after correction. `sd` is pooled within the classes."""

    case_mean: float
    control_mean: float
    sd: float = Field(ge=0)
    minimum: float
    maximum: float
    n_cases: Count
    n_controls: Count


class Marker(_Record):
    """One marker's way from a value on the model's scale to the classifier's input.

    A value outside `lowest` to `highest` is implausible. The logarithm of zero becomes `floor`, the terms are
    subtracted with `slopes`, a gap becomes `fill`, and the classifier gets `(value - centre) * factor`.
    """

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


class Covariate(_Record):
    """`key` is the attribute that training read. `levels` are a category's; a number has a range instead."""

    name: str
    role: Literal["age", "sex", "other", "batch"]
    key: str
    levels: tuple[str, ...] = ()
    minimum: float = 0.0
    maximum: float = 0.0


class Term(_Record):
    """A number, or whether a category equals `level`, minus `centre`. Where it is unknown it is `mean`."""

    covariate: str
    level: str | None
    mean: float
    centre: float


class Rule(_Record):
    """The score of inputs z is `intercept` plus, by `kind`:

    linear    sum(weights * z)
    arcsinh   sum(weights * t + band_weights * |t|), where t = asinh(z)
    radial    sum(dual_weights[i] * exp(-gamma * |z - support_vectors[i]|^2))
    """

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


class Origin(_Record):
    """Where the model comes from. The whole assay had `n_features`, whose top value on the scale was `largest`."""

    panel: str
    cohorts: tuple[str, ...]
    case_labels: tuple[str, ...]
    control_labels: tuple[str, ...]
    n_cases: Count
    n_controls: Count
    n_features: Count
    largest: float
    seed: Count
    release: str


class LockedModel(_Record):
    """Everything that a new sample passes through."""

    format: Literal["panelhouse-model"]
    version: Literal[1]
    notice: str
    origin: Origin
    scale: Literal["log2", "floor-log2", "counts", "none"]
    covariates: tuple[Covariate, ...]
    terms: tuple[Term, ...]
    markers: tuple[Marker, ...] = Field(min_length=1)
    classifier: Rule

    @property
    def feature_ids(self) -> list[str]:
        return [marker.feature_id for marker in self.markers]

    def per_marker(self, name: str) -> Floats:
        """One of the markers' fields, as an array."""
        return np.array([getattr(marker, name) for marker in self.markers], dtype=np.float64)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        rule, size = self.classifier, len(self.markers)
        levels = {covariate.name: covariate.levels or (None,) for covariate in self.covariates}
        demands = {
            "each marker must be named once": len(set(self.feature_ids)) == size,
            "each marker needs one slope per term": all(len(m.slopes) == len(self.terms) for m in self.markers),
            "each term must belong to a covariate": all(t.level in levels.get(t.covariate, ()) for t in self.terms),
            "the weights must match the markers": len(rule.weights) == size * (rule.kind != "radial"),
            "the band weights must match the markers": len(rule.band_weights) == size * (rule.kind == "arcsinh"),
            "the support vectors must match the markers and the dual weights": (
                [len(vector) for vector in rule.support_vectors] == [size] * len(rule.dual_weights)
                and bool(rule.dual_weights) == (rule.kind == "radial")
            ),
        }
        if broken := [demand for demand, is_met in demands.items() if not is_met]:
            raise ValueError(broken[0])
        return self
