"""The parts of a model file that are the same in every format."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from panelhouse.analysis.vocabulary import OutcomeKind, Role, ValueKind

Count = Annotated[int, Field(ge=0, lt=2**31)]


class FileRecord(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Levels(FileRecord):
    """A marker in the training samples, after correction. `sd` is pooled within the classes."""

    case_mean: float
    control_mean: float
    sd: float = Field(ge=0)
    minimum: float
    maximum: float
    n_cases: Count
    n_controls: Count


class Covariate(FileRecord):
    """`key` is the attribute that training read. `levels` are a category's; a number has a range instead."""

    name: str
    role: Role
    key: str
    levels: tuple[str, ...] = ()
    minimum: float = 0.0
    maximum: float = 0.0


class Origin(FileRecord):
    """Where the model comes from. The whole assay had `n_features`, whose top value on the scale was `largest`.

    With a time to an event, the cases had it. A number or several classes have no cases and controls.
    """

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
    value_kind: ValueKind | None = None
    outcome: OutcomeKind = OutcomeKind.TWO_CLASSES
    outcome_key: str | None = None
    n_samples: Count | None = None


class References(FileRecord):
    """The reference samples that set a model's levels: their file's name and SHA-256, and those of the model's."""

    source: str
    source_checksum: str
    n_controls: Count
    n_cases: Count
    model: str
    model_checksum: str
    release: str
