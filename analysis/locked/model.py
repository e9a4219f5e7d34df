"""What a locked model holds. These classes are the current format of the model file, field for field."""

from typing import Annotated, Any, Final, Literal, Self

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator, TypeAdapter, model_validator

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.formulas import Arcsinh, Linear, Radial
from panelhouse.analysis.locked.records import Covariate, FileRecord, Levels, Origin, References
from panelhouse.analysis.models.model import Model
from panelhouse.analysis.models.shift import Distribution
from panelhouse.analysis.steps import STEPS, Step
from panelhouse.analysis.steps.correct import Correct
from panelhouse.analysis.steps.impute import Impute
from panelhouse.analysis.steps.pipeline import Pipeline
from panelhouse.analysis.steps.scale import Rescale
from panelhouse.analysis.vocabulary import Scale

FORMAT: Final = "panelhouse-model"
VERSION: Final = 2
NOTICE = "For research, not diagnosis."


def _read_step(written: Any) -> Step:
    if isinstance(written, Step):
        return written
    if not isinstance(written, dict) or not isinstance(written.get("step"), str):
        raise ValueError("it must have the name of a step under `step`")
    parameters = {key: value for key, value in written.items() if key != "step"}
    return TypeAdapter(STEPS.named(written["step"])).validate_python(parameters)


def _write_step(step: Step) -> dict[str, Any]:
    return {"step": step.name} | TypeAdapter(type(step)).dump_python(step, mode="json")


class Marker(FileRecord):
    """A value outside `lowest` to `highest`, after the steps for the whole assay, is implausible.

    With `may_be_blank`, most of a training class had no value for it.
    """

    feature_id: str
    genes: tuple[str, ...]
    lowest: float
    highest: float
    training: Levels
    may_be_blank: bool = False


class AssayFeatures(FileRecord):
    """Every feature of the training cohort, each with its genes."""

    feature_ids: tuple[str, ...]
    genes: tuple[tuple[str, ...], ...]


class LockedClassifier(FileRecord):
    """`cut` is the rule that gave the formula its threshold, if one was asked for."""

    name: str
    cut: str | None = None
    formula: Annotated[Linear | Arcsinh | Radial, Field(discriminator="kind")]


class LockedModel(FileRecord):
    """Everything that a new sample passes through. It has an `assay` only if a step needs one.

    A file of format 1 promises its calls for ever, so it `calls_when_shifted`.
    """

    format: Literal["panelhouse-model"] = FORMAT
    version: Literal[2] = VERSION
    notice: str = NOTICE
    origin: Origin
    calibration: References | None = None
    covariates: tuple[Covariate, ...]
    markers: tuple[Marker, ...] = Field(min_length=1)
    classifier: LockedClassifier
    steps: tuple[Annotated[Step, PlainValidator(_read_step), PlainSerializer(_write_step)], ...] = Field(min_length=2)
    assay: AssayFeatures | None = None
    calls_when_shifted: bool = False

    @property
    def may_be_blank(self) -> Bools:
        return np.array([marker.may_be_blank for marker in self.markers])

    @property
    def feature_ids(self) -> list[str]:
        """Of the markers."""
        return [marker.feature_id for marker in self.markers]

    @property
    def reads(self) -> AssayFeatures:
        """The columns of the samples that `model` takes."""
        return self.assay or AssayFeatures(
            feature_ids=tuple(self.feature_ids), genes=tuple(m.genes for m in self.markers)
        )

    @property
    def scale(self) -> Scale:
        assert isinstance(self.steps[0], Rescale)
        return self.steps[0].scale

    @property
    def model(self) -> Model:
        """It takes values that are on the model's scale already."""
        place = {feature: column for column, feature in enumerate(self.reads.feature_ids)}
        pipeline = Pipeline(
            tuple(step for step in self.steps[1:] if step.needs_whole_assay),
            np.array([place[feature] for feature in self.feature_ids]),
            tuple(step for step in self.steps[1:] if not step.needs_whole_assay),
        )
        return Model(pipeline, self.classifier.formula)

    @property
    def training(self) -> Distribution:
        """The markers in the training samples, before their gaps were filled."""
        levels = {name: np.array([getattr(m.training, name) for m in self.markers]) for name in Levels.model_fields}
        return Distribution(**levels)

    @property
    def limits(self) -> tuple[Floats, Floats]:
        """The least and the greatest plausible value of each marker."""
        return np.array([m.lowest for m in self.markers]), np.array([m.highest for m in self.markers])

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        size, reads = len(self.markers), self.reads
        levels = {covariate.name: covariate.levels or (None,) for covariate in self.covariates}
        terms = [term for step in self.steps if isinstance(step, Correct) for term in step.design.terms]
        demands = {
            "each marker must be named once": len(set(self.feature_ids)) == size,
            "the steps must begin with scale and end with impute": (
                isinstance(self.steps[0], Rescale) and isinstance(self.steps[-1], Impute)
            ),
            "the assay must have each marker, and genes for each feature": (
                set(self.feature_ids) <= set(reads.feature_ids) and len(reads.genes) == len(reads.feature_ids)
            ),
            "each step's parameters must match the features": all(
                step.fits(len(reads.feature_ids) if step.needs_whole_assay else size) for step in self.steps
            ),
            "each term must belong to a covariate": all(t.level in levels.get(t.covariate, ()) for t in terms),
            "the classifier's weights must match the markers": self.classifier.formula.fits(size),
        }
        for demand, is_met in demands.items():
            if not is_met:
                raise ValueError(demand)
        return self
