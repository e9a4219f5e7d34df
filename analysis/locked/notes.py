"""What scoring new samples has to say."""

from dataclasses import dataclass

from panelhouse.analysis.notes import Note
from panelhouse.analysis.vocabulary import ValueKind


@dataclass(frozen=True)
class OtherKind(Note):
    value_kind: ValueKind
    trained_on: ValueKind


@dataclass(frozen=True)
class LevelsShifted(Note):
    """`with_gaps` are the markers that some samples lack."""

    markers: tuple[str, ...]
    with_gaps: tuple[str, ...] = ()
    are_calls_withheld: bool = True


@dataclass(frozen=True)
class CallWithheld(Note):
    """The sample has a score, but levels have shifted, or else gaps have shifted the scores."""

    is_by_gaps: bool = False


@dataclass(frozen=True)
class GapsShiftScores(Note):
    """These `markers` have more or fewer gaps than in training. Only a model of two classes `has_threshold`."""

    markers: tuple[str, ...]
    has_threshold: bool = True


@dataclass(frozen=True)
class MayBeLogarithms(Note):
    """The markers are too low as they are, and would fit if the file held their logarithms."""


@dataclass(frozen=True)
class NotScored(Note):
    """Without `implausible` markers, the sample has no value at all."""

    implausible: tuple[str, ...]


@dataclass(frozen=True)
class Imputed(Note):
    markers: tuple[str, ...]


@dataclass(frozen=True)
class FarOutside(Note):
    markers: tuple[str, ...]


@dataclass(frozen=True)
class LacksCovariate(Note):
    """With a `level`, the sample has one that training never saw."""

    covariate: str
    level: str | None = None


@dataclass(frozen=True)
class CovariateOutside(Note):
    covariate: str
    value: float


@dataclass(frozen=True)
class Uncalibrated(Note):
    """`LevelsShifted` for an outcome without cases. On a single sample it names no `markers`."""

    markers: tuple[str, ...] = ()
    is_by_gaps: bool = False
